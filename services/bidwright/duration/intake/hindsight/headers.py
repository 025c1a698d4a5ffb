"""What a header says about when its values were known."""

from bidwright.duration.intake import vocabulary
from bidwright.duration.intake.profiles import Profile

_MOST_LIGHTS = 4


def by_header(column: Profile) -> str | None:
    is_tracked = column.says("money", "schedule", "contract", "end")
    is_outcome = column.says("actual", "hindsight") or (column.says("change") and is_tracked)
    if is_outcome and not column.says("history", "early") and not (column.says("actual") and column.says("start")):
        return "Its header names something that is known only once work has begun."
    if column.says("remarks") and column.form == "label":
        return "Remarks are mostly written during the work, or after it."
    return None


def doubt_by_header(column: Profile) -> str | None:
    if column.says("current"):
        return "Its header names a present value, which may have changed since the start."
    if column.says("duration") and not (is_plan(column) or column.says("early", "history", "rate")):
        return "Its header names a duration, and no plan."
    if (
        column.form == "label"
        and 1 < column.distinct <= _MOST_LIGHTS
        and all(map(vocabulary.is_light, column.label_counts))
    ):
        return "It is a traffic light."
    return None


def is_plan(column: Profile) -> bool:
    if column.form == "date":
        is_named = column.says("planned", "forecast") or (column.says("contract") and not column.says("award"))
    else:
        is_named = column.says("planned", "forecast", "contract", "award") or {"early", "money"} <= column.hints
    return is_named and not column.says("actual", "current")


def is_size(column: Profile) -> bool:
    return column.says("size", "money") and not column.says("rate")
