"""Puts a table's open questions to the person at the terminal, and reads it again with each answer."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import click

from bidwright.duration.intake.read import TrainingTable, read_training_table
from bidwright.presentation.figures import plain
from bidwright.schemas.column_map import ColumnQuestion, MappedColumn
from bidwright.schemas.duration import START_DATE
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.sheet import Sheet

# Of the movement in estimates: a leak would hold far more.
_HEAVY_PCT, _MOST_ASKED = 10, 3
_NONE = "none of them"


class Interview:
    def __init__(self, sheets: Sequence[Sheet], options: dict[str, Any]) -> None:
        self._sheets, self._options = sheets, options
        self._answers: dict[str, MappedColumn] = {}
        self._asked: set[object] = set()
        self.table = self._read()

    def ask_open_questions(self) -> bool:
        """Whether any answer differed from the proposal."""
        changed = False
        while question := next(
            (each for each in self.table.proposal.questions if _topic(each) not in self._asked), None
        ):
            self._asked.add(_topic(question))
            reply = _ask(question)
            self._note(question, reply)
            if reply != question.proposed:
                self.table, changed = self._read(), True
        return changed

    def doubts_heaviest(self, factors: Sequence[dict[str, Any]]) -> bool:
        """Ask whether the inputs that move estimates most were known at the start. Any that was not is left out."""
        headers = {each.input_id: each.name for each in self.table.proposal.columns}
        heaviest = [each for each in factors if each["share_pct"] >= _HEAVY_PCT and each["input"] != START_DATE]
        doubted = False
        for factor in heaviest[:_MOST_ASKED]:
            name = headers[factor["input"]]
            if name in self._answers:
                continue
            weight = f"'{name}' makes {factor['share_pct']:.0f}% of the movement in estimates."
            if click.confirm(plain(f"\n{weight} Was it really known before the start?"), default=True, err=True):
                self._answers[name] = next(each for each in self.table.proposal.columns if each.name == name)
            else:
                self._answers[name], doubted = MappedColumn(name=name, role="hindsight"), True
        if doubted:
            self.table = self._read()
        return doubted

    def _read(self) -> TrainingTable:
        return read_training_table(self._sheets, answers=list(self._answers.values()), **self._options)

    def _note(self, question: ColumnQuestion, reply: Any) -> None:
        if question.about == "as_of":
            self._options["as_of"] = date.fromisoformat(reply)
        elif reply == _NONE:
            self.table.require_trainable()
            raise InvalidInput.at("file", f"Training needs each project's actual {question.role}. Add that column.")
        elif question.about == "outcome":
            self._answers[reply] = MappedColumn.model_validate({"name": reply, "role": question.role})
        elif question.about == "role":
            self._answers[str(question.column)] = MappedColumn(name=str(question.column), role=reply)
        else:
            column = next(each for each in self.table.proposal.columns if each.name == question.column)
            entry = self._answers.setdefault(column.name, MappedColumn(name=column.name, role=column.role))
            entry.statuses = (entry.statuses or {}) | {question.word or "": reply}


def _topic(question: ColumnQuestion) -> object:
    return question.about, question.role, question.column, question.word


def _ask(question: ColumnQuestion) -> str:
    click.echo(plain(f"\n{question.text}"), err=True)
    if question.about == "as_of":
        return str(click.prompt("Day", question.proposed, value_proc=_past_day, err=True))
    options = [*question.options, *[_NONE] * (question.about == "outcome")]
    for number, option in enumerate(options, 1):
        click.echo(plain(f"  {number}. {option}"), err=True)
    default = options.index(question.proposed) + 1 if question.proposed in options else len(options)
    return options[int(click.prompt("Answer", default, type=click.IntRange(1, len(options)), err=True)) - 1]


def _past_day(typed: str) -> str:
    day = click.DateTime(["%Y-%m-%d"])(typed).date()
    if day > date.today():
        raise click.BadParameter(f"{day} is after today.")
    return str(day)
