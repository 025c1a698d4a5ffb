"""What a column's name says about when its value is known."""

from bidwright.duration.catalogue import DESIGN_IDS
from bidwright.duration.intake.kinds import SIZES, words
from bidwright.duration.intake.table import Column

_PLANNED = {"planned", "plan", "target", "contract", "contractual", "contracted", "estimated", "estimate", "est"}
_PLANNED |= {"scheduled", "original", "baseline", "expected", "initial", "forecast", "promised", "agreed", "due"}
_PLANNED |= {"geplant", "geplante", "geplantes", "soll", "prévu", "prévue", "previsto", "prevista", "deadline"}
_PLANNED_PHRASES = ("預", "预", "予定", "計畫", "计划", "المخطط")
_HISTORY = {"previous", "prior", "past", "historical", "history", "risk", "allowance"}
_EARLIER = {"design", "tender", "bid", "award", "permit", "planning", "procurement", "start"}
_ENDS = {"end", "ended", "finish", "finished", "completion", "completed", "complete", "handover", "closeout"}
TIME = {"day", "days", "week", "weeks", "month", "months", "quarters", "year", "years", "time", "duration", "date"}
_TRACKED = TIME | {"cost", "price", "budget", "schedule", "amount", "value", "sum", "account", "contract"}
_CHANGES = {"growth", "variance", "variation", "deviation", "final", "revised", "extension", "extensions", "increase"}
_HINDSIGHT = {"actual", "overrun", "overruns", "delay", "delays", "delayed", "slip", "slippage", "late", "elapsed"}
_HINDSIGHT |= {"outturn", "eot", "verzug", "nachträge", "mehrkosten", "retard", "retraso", "atraso", "sobrecosto"}
_PHRASES = {"change order", "variation order", "liquidated damages", "實際", "实际", "竣工", "完工", "逾期"}
_PHRASES |= {"展延", "延誤", "延误", "結算", "结算", "決算", "决算", "تأخير", "الفعلي"}
_PLAIN_DURATION = TIME | {"construction", "project", "total", "build", "in", "calendar", "working", "band", "log"}
FORESEEN = _PLANNED | SIZES | {"start"}
RATES = {"per", "rate", "ratio", "pct", "percent", "daily", "weekly", "monthly"}


def hindsight_in_name(column: Column) -> str | None:
    name = set(words(column.field.id))
    if column.field.id in DESIGN_IDS or name & _HISTORY:
        return None
    is_foreseen = name & (_PLANNED | _EARLIER)
    if name & _ENDS and (column.field.kind == "date" or name & TIME) and not is_foreseen:
        return "Its name says that it tells when the project ended."
    if name == {"band"} or ("duration" in name and name <= _PLAIN_DURATION):
        return "Its name says that it is the duration itself."
    is_outcome = name & _HINDSIGHT or (name & _CHANGES and name & (_TRACKED | _ENDS))
    has_phrase = any(phrase in " ".join(words(column.field.id)) for phrase in _PHRASES)
    is_hindsight = is_outcome or has_phrase or {"on", "time"} <= name
    if is_hindsight and not name & _EARLIER and not any(phrase in column.field.id for phrase in _PLANNED_PHRASES):
        return "Its name says that it is known only in hindsight."
    return None


def is_planned(name: str) -> bool:
    return bool(_PLANNED.intersection(words(name))) or any(phrase in name for phrase in _PLANNED_PHRASES)
