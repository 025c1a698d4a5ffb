"""What speaks for and against each delivery method. The rules are the rows of delivery.csv.

A row applies when its question has one of its answers. Its cell for a method is blank, or one of:

    gain         a reason to leave design-bid-build, enough by itself
    modest gain  two of them make a real gain
    for, against a reason that counts once the method is in the running
    last resort  against, and out of the running while any other method is in it
    fails        against, and out of the running, though the project itself may suit the method
    bars         the method cannot be used
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from bidwright.schemas.selector import METHODS, Method, SizeThresholds
from bidwright.selector.questionnaire import Answers, as_choice

REAL_GAIN = 2
_GAINS = {"gain": REAL_GAIN, "modest gain": 1}
# Whether the job is large enough and not already designed. Either can bar both CM/GC and design-build.
_ELIGIBILITY = ("budget_usd", "design_freedom")


class Rule(NamedTuple):
    """One row of delivery.csv."""

    reason: str
    cited: str
    """The reason, followed by its source."""
    cells: list[tuple[int, str]]
    """Those that are not blank, each with its method's place in METHODS."""


@dataclass(slots=True)
class Case:
    """The reasons that apply to one method, each with its source."""

    method: Method
    pros: list[str]
    cons: list[str]
    bars: list[str]
    gains: list[str]
    failures: list[str]
    """These two are without their sources, for a sentence to quote."""
    gain: int = 0
    is_last_resort: bool = False

    @property
    def balance(self) -> int:
        """The number of reasons for, less the number against."""
        return len(self.pros) - len(self.cons)

    def can_gain(self, answers: Answers) -> bool:
        """Whether it has a real gain, or would if the blanks were answered in its favour."""
        if self.gain >= REAL_GAIN:
            return True
        unknown = (most for question, most in _MOST_GAIN[self.method].items() if answers.get(question) is None)
        return self.gain + sum(unknown) >= REAL_GAIN

    def deciding_blanks(self, answers: Answers) -> list[str]:
        """The unanswered questions on which it depends whether there is a reason to choose it."""
        if self.method == "design-bid-build":
            return []
        deciding = _ELIGIBILITY if self.gain >= REAL_GAIN else (*_MOST_GAIN[self.method], *_ELIGIBILITY)
        return [question for question in deciding if answers.get(question) is None]

    def blanks_between(self, rival: "Case", answers: Answers) -> list[str]:
        """The unanswered questions that could count for or against only one of the two methods."""
        differing = (row["question"] for row in TABLE if row[self.method] != row[rival.method])
        return [question for question in differing if question in _RULES and answers.get(question) is None]


def _index(rows: list[dict[str, str]]) -> dict[str, dict[Any, list[Rule]]]:
    """The rules of delivery.csv, by question and answer."""
    index: dict[str, dict[Any, list[Rule]]] = {}
    for row in rows:
        cells = [(place, row[method]) for place, method in enumerate(METHODS) if row[method]]
        rule = Rule(row["reason"], f"{row['reason']} [{row['source']}]", cells)
        for answer in row["answers"].split():
            index.setdefault(row["question"], {}).setdefault(as_choice(answer), []).append(rule)
    return index


TABLE = list(csv.DictReader(files(__package__).joinpath("delivery.csv").read_text(encoding="utf-8").splitlines()))
_RULES = _index(TABLE)
_SIZE_RULES = _RULES.pop("size")
_MOST_GAIN = {
    method: dict(sorted((row["question"], _GAINS[row[method]]) for row in TABLE if row[method] in _GAINS))
    for method in METHODS
}


def make_cases(answers: Answers, thresholds: SizeThresholds) -> list[Case]:
    """Apply the rules to a project's answers. Returns the case for each method, in the order of METHODS."""
    rules: list[Rule] = []
    for question, by_answer in _RULES.items():
        rules += by_answer.get(answers.get(question), ())
    for size, threshold in _sizes(answers.get("budget_usd"), thresholds):
        rules += _size_rules(size, threshold)
    cases = [Case(method, [], [], [], [], []) for method in METHODS]
    for reason, cited, cells in rules:
        for place, cell in cells:
            case = cases[place]
            if cell == "for":
                case.pros.append(cited)
            elif cell == "against":
                case.cons.append(cited)
            elif cell == "last resort":
                case.cons.append(cited)
                case.is_last_resort = True
            elif cell == "fails":
                case.cons.append(cited)
                case.failures.append(reason)
            elif cell == "bars":
                case.bars.append(cited)
            else:
                case.pros.append(cited)
                case.gains.append(reason)
                case.gain += _GAINS[cell]
    return cases


def _sizes(budget: Any, thresholds: SizeThresholds) -> Iterator[tuple[str, float]]:
    """Each size class that the budget falls in, with the threshold that puts it there."""
    if budget is None:
        return
    if budget < thresholds.design_build_min_usd:
        yield "under-design-build-minimum", thresholds.design_build_min_usd
    if budget < thresholds.cm_gc_min_usd:
        yield "under-cm-gc-minimum", thresholds.cm_gc_min_usd
    if budget < thresholds.small_below_usd:
        yield "small", thresholds.small_below_usd
    elif budget > thresholds.large_above_usd:
        yield "large", thresholds.large_above_usd


@lru_cache
def _size_rules(size: str, threshold: float) -> list[Rule]:
    """The rules for a size class, with the threshold written into their reasons."""
    return [rule._replace(cited=rule.cited.format(threshold=f"${threshold:,.0f}")) for rule in _SIZE_RULES[size]]
