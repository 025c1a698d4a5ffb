"""How figures and codes are written for a reader. Each function is a filter in the templates."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal

from bidwright.schemas.base import DAYS_PER_MONTH
from bidwright.schemas.rounding import places_to_tell_apart, rounded


def number(value: float | None, places: int = 0, signed: bool = False) -> str:
    if value is None:
        return "–"
    shown = rounded(value, places) or Decimal(0)
    return format(shown, f"{'+' if signed and shown else ''},.{places}f").replace("-", "−")


def amount(value: float | str | None, places: int = 2) -> str:
    """With no more decimals than it has: 1,234.5. Text is left as it is."""
    return value if isinstance(value, str) else number(value, places).rstrip("0").removesuffix(".")


def share(value: float, places: int = 0) -> str:
    return f"{number(100 * value, places)}%"


def chance(probability: float) -> str:
    """A model is never certain, so rounding must not make it look so."""
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else share(probability)


def months(days: float) -> str:
    return number(days / DAYS_PER_MONTH, 1)


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentence(text: str) -> str:
    """The first letter alone is raised, which spares abbreviations."""
    return text[:1].upper() + text[1:]


def words(code: object) -> str:
    return str(code).replace("_", " ").replace("-", " ")


def preference(ratio: float, first: str, second: str) -> str:
    """A comparison told from the side that matters more, since nobody thinks in 0.11 times."""
    more, times = (first, ratio) if ratio > 1 else (second, 1 / ratio)
    return "both equally" if amount(times, 1) == "1" else f"{more}, {amount(times, 1)} times as much"


def in_unit(name: str, unit: str | None) -> str:
    return f"{name}, {unit}" if unit else name


def column(rows: Iterable[Mapping[str, float]], *names: str) -> list[float]:
    """Jinja's own `map` would take a bidder's name for an attribute, and split it at each dot."""
    return [row[name] for row in rows for name in names if name in row]


def places_apart(values: list[float | None], least: int = 1) -> int:
    """The fewest decimals at which bids that differ are seen to differ."""
    return places_to_tell_apart((round(value, 6) for value in values if value is not None), least)


_OF_FIGURES = (number, amount, share, chance, months, day, counted, preference, column, places_apart)
FILTERS = {each.__name__: each for each in (*_OF_FIGURES, sentence, words, in_unit)}
