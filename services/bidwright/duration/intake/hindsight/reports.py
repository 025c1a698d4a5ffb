"""What changes from one report on a project to the next was not known at its start."""

import numpy as np

from bidwright.duration.intake.draft import Draft
from bidwright.duration.intake.identifiers import successive_reports
from bidwright.duration.intake.profiles import MOST, Profile, share


def changes_between_reports(draft: Draft, column: Profile) -> str | None:
    """The first report's value is the one that is used, so an occasional correction does no harm."""
    day, names = draft.one("reported_on"), draft.having("id")
    if not (day and names):
        return None
    earlier, later, projects = successive_reports(names, day)
    changed = np.abs(column.values[later] - column.values[earlier]) > 0
    if share(changed) > 1 - MOST or len(np.unique(projects[changed])) > len(np.unique(projects)) / 2:
        return "It changes between reports on one project."
    return None
