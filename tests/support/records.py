"""Puts projects into a store's ledger without a service."""

from functools import partial

from bidwright.duration.ledger import batches
from bidwright.duration.ledger.projects import RecordedProject
from bidwright.selector.records import SentProject, add_batch
from bidwright.store.ledger import Ledger


def _as_sent(book, project_id):
    """A rule for the tests of the store: a project is the last flat content that was sent."""
    sent = book.statements(project_id)
    return SentProject(sent[-1][1], "finished") if sent else SentProject(None, None)


class _AnyLedger(Ledger):
    """Needs no model of its name."""

    def change(self, change, ids=None):
        with self._database.writing() as connection:
            return self.change_within(connection, change, ids)


def ledger(store, name):
    return _AnyLedger(store.database, name, SentProject.of if name == "selector" else _as_sent)


def recording(store, name, projects):
    """For the `record` of `Registry.add`."""
    return partial(ledger(store, name).change_within, change=partial(add_batch, projects=projects), ids=projects)


def put(store, name, projects):
    return ledger(store, name).change(partial(add_batch, projects=projects), projects)


def register(store, name, bundle, projects):
    """Store a duration model with the projects that it learned from."""
    add = partial(batches.add_batch, projects={each.id: batches.as_sent(each) for each in projects}, edit_of=None)
    record = partial(Ledger(store.database, name, RecordedProject.of).change_within, change=add)
    return store.registry.add(name, bundle, record=record)


def put_unchecked(service, name, project):
    """Record a project that today's checks would refuse, as an earlier release may have."""
    sent = {project["id"]: batches.flatten(project)}
    service.ledger(name).change(partial(batches.add_batch, projects=sent, edit_of=None))


def counts(receipt):
    """The counts in a receipt's JSON."""
    return {name: receipt[name] for name in ("added", "corrected", "unchanged", "reported") if name in receipt}
