"""Puts a table's open questions to the person at the terminal, and reads it again with each answer."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path
from typing import Any

import click

from bidwright.cli.terminal import show_view
from bidwright.duration.intake.read import TrainingTable, read_training_table
from bidwright.duration.views.training_data import proposal_view, question_text
from bidwright.duration.wording import say
from bidwright.presentation.figures import plain
from bidwright.schemas.column_map import ColumnQuestion, MappedColumn, Proposal
from bidwright.schemas.duration import START_DATE
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.sheet import Sheet

# Of the movement in estimates: a leak would hold far more.
_HEAVY_PCT, _MOST_ASKED = 10, 3
_NONE = "none of them"


class _Unanswered(click.ClickException):
    """There are questions, and nobody to ask. It lists them, with the commands that answer them."""

    exit_code = 3

    def __init__(self, proposal: Proposal, file: Path) -> None:
        context = click.get_current_context()
        again, path = shlex.join(["bidwright", *context.meta["arguments"]]), shlex.quote(str(file))
        lines = [
            "Nothing was trained, since a person must first confirm how the table is read.",
            *(f"  {number}. {question_text(each)}" for number, each in enumerate(proposal.questions, 1)),
            "To accept what is proposed:",
            f"  {again} --yes",
        ]
        if any(each.about != "as_of" for each in proposal.questions):
            lines += [
                "To change it, write the map, edit it, and train with it:",
                f"  bidwright duration columns {path} --out map.xlsx",
                f"  {again} --columns map.xlsx",
            ]
        if any(each.about == "as_of" for each in proposal.questions):
            lines.append("To give the day on which the table was true, add: --as-of YYYY-MM-DD")
        super().__init__(plain("\n".join(lines)))


class Interview:
    """Holds a table as it is read with the answers so far. `options` are those of `read_training_table`."""

    def __init__(self, sheets: Sequence[Sheet], options: dict[str, Any]) -> None:
        self._sheets, self._options = sheets, options
        self._answers: dict[str, MappedColumn] = {}
        self._asked: set[object] = set()
        self.table = self._read()

    def confirm(self, file: Path, *, as_json: bool, yes: bool) -> bool:
        """Show how the table is read, and settle its questions. Returns whether a person was asked."""
        self._show(as_json)
        is_asking = bool(self.table.proposal.questions) and not yes
        if is_asking and not sys.stdin.isatty():
            self.table.require_trainable()
            raise _Unanswered(self.table.proposal, file)
        if is_asking and self._ask_open_questions():
            self._show(as_json)
        self.table.require_trainable()
        return is_asking

    def _show(self, as_json: bool) -> None:
        """Print the proposal without its questions and refusals, which are put apart from it."""
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            show_view(proposal_view(self.table.proposal.model_copy(update={"questions": [], "refusals": []})))

    def _ask_open_questions(self) -> bool:
        """Ask until no question is left. Returns whether any answer differed from the proposal."""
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
        """Ask whether the inputs that move estimates most were known at the start. Returns whether any was dropped."""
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
        """Keep an answer for the next reading of the table."""
        if question.about == "as_of":
            self._options["as_of"] = date.fromisoformat(reply)
        elif reply == _NONE:
            self.table.require_trainable()
            raise InvalidInput.at("file", say("outcome_column_needed", role=question.role))
        elif question.about == "outcome":
            self._answers[reply] = MappedColumn.model_validate({"name": reply, "role": question.role})
        elif question.about == "role":
            self._answers[str(question.column)] = MappedColumn(name=str(question.column), role=reply)
        else:
            column = next(each for each in self.table.proposal.columns if each.name == question.column)
            entry = self._answers.setdefault(column.name, MappedColumn(name=column.name, role=column.role))
            entry.statuses = (entry.statuses or {}) | {question.word or "": reply}


def _topic(question: ColumnQuestion) -> object:
    """What identifies a question from one reading to the next, though its text may change."""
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
