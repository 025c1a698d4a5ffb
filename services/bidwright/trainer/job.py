"""One training, as a process: python -m bidwright.trainer.job CLAIM

It reports on standard output, a JSON object a line: its progress, or the problem that stopped it.
"""

import json
import logging
import os
import signal
import sys

from bidwright.operations.author import author
from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError
from bidwright.schemas.trainings import Report, TrainingResult
from bidwright.serving.models import seed_starters
from bidwright.serving.monitoring import configure_logs
from bidwright.serving.settings import Settings
from bidwright.serving.supervisor import wait_for_parent_to_leave, when
from bidwright.store.store import Store
from bidwright.store.trainings import Job


def run(store: Store, claim: str, report: Report) -> None:
    """Run the training that this claim holds.

    The model, its records, its promotion and the job's end are stored together, or not at all.
    """
    job = store.trainings.job(claim)
    author.set(job.author or "")
    # Beforehand, since the first write below takes the database's lock until the end.
    for package in ("bidwright.selector", "bidwright.duration"):
        seed_starters(store, package)
    store.database.pin_generation()
    if job.is_first:
        store.registry.pin_as_new(job.options.name)
    with store.database.one_transaction():
        train = _train_selector if job.options.name == "selector" else _train_duration
        store.trainings.finish(claim, train(store, job, report))


def _train_selector(store: Store, job: Job, report: Report) -> TrainingResult:
    from bidwright.selector.train import train

    trained = train(store, promote=job.options.promote, report=report)
    return TrainingResult(version=trained.promotion.version, promotion=trained.promotion, card=trained.card)


def _train_duration(store: Store, job: Job, report: Report) -> TrainingResult:
    """Train a duration model on the uploaded file or, with none, again on its records."""
    from bidwright.duration import workflows
    from bidwright.duration.service import DurationService
    from bidwright.duration.sheets.column_map import read_map
    from bidwright.duration.views.training_data import left_out_text
    from bidwright.tables.options import ReadOptions
    from bidwright.tables.reader import read_uploads

    options = job.options
    if not job.file:
        promotion = workflows.retrain(store, options.name, promote=options.promote, report=report)
        card = DurationService(store).card(options.name, promotion.version)
        return TrainingResult(version=promotion.version, promotion=promotion, card=card)
    report("Reading the file", 0)
    sheets = read_uploads([job.file], ReadOptions(options.date_order, options.decimal, options.encoding, options.sheet))
    column_map = read_map(*job.columns) if job.columns else None
    trained = workflows.train(store, options.name, sheets, column_map, as_of=options.as_of, report=report)
    notes = [*map(left_out_text, trained.proposal.left_out), *trained.proposal.notes]
    return TrainingResult(version=trained.card.version, card=trained.card, notes=notes)


def main() -> None:
    configure_logs("trainer")
    # The trainer decides when a job stops, and then puts it back. If the trainer dies, so does this.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    when(wait_for_parent_to_leave, lambda: os._exit(1))
    # Whatever a library prints goes to the log, and not among the reports.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1, encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def report(step: str, share: float) -> None:
        print(json.dumps({"step": step, "progress": round(min(share, 0.99), 2)}), file=reports)

    try:
        run(Store.open(Settings.from_environment().database), sys.argv[1], report)
    except BidwrightError as error:
        print(error.problem().model_dump_json(), file=reports)
    except Exception:
        logging.getLogger("bidwright.trainer").exception("A training met an error of ours.")
        fault = BidwrightError(say("internal_error.training"))
        print(fault.problem().model_dump_json(), file=reports)


if __name__ == "__main__":
    main()
