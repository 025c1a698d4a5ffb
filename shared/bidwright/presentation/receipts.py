"""What became of a batch of recorded projects, for either decision that learns."""

from bidwright.presentation.blocks import View, findings
from bidwright.schemas.records import Receipt


def receipt(result: Receipt) -> View:
    counts = [f"{result.added:,} added", f"{result.corrected:,} corrected", f"{result.unchanged:,} unchanged"]
    if result.reported:
        counts.append(f"{result.reported:,} with a new progress report")
    if result.withdrawn:
        counts.append(f"{result.withdrawn:,} left out as withdrawn")
    return View("Receipt", [f"Recorded: {', '.join(counts)}.", findings(result.findings or (), "What to know")])
