"""Puts a table's open questions to the person at the terminal, and reads it again with each answer."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import click

from bidwright.cli.terminal import show_view
from bidwright.duration.intake.read import TrainingTable, read_training_table
from bidwright.duration.intake.statuses import LEFT_OUT
from bidwright.duration.views.training_data import proposal_view, question_text
from bidwright.duration.wording import say
from bidwright.presentation.figures import plain
from bidwright.schemas.column_map import ColumnQuestion, MappedColumn
from bidwright.schemas.errors import InvalidInput
from bidwright.tables.sheet import Sheet

_NONE = "none of them"
_ORDERS = {"day/month/year": "dmy", "month/day/year": "mdy", "year/month/day": "ymd"}


class _Unanswered(click.ClickException):
    """There are questions, and nobody to ask. It lists them, with the commands that answer them."""

    exit_code = 3

    def __init__(self, questions: Sequence[ColumnQuestion], file: Path) -> None:
        words = [each for each in click.get_current_context().meta["arguments"] if each != "--yes"]
        again, needed = shlex.join(["bidwright", *words]), [_option(each) for each in questions if not each.proposed]
        lines = [
            "Nothing was trained, since a person must first confirm how the table is read.",
            *(f"  {number}. {question_text(each)}" for number, each in enumerate(questions, 1)),
            "To answer what has no proposal, and accept the rest:" if needed else "To accept what is proposed:",
            f"  {' '.join([again, *needed])} --yes",
        ]
        if any(each.about == "status" and not each.proposed for each in questions):
            lines.append("A MEANING is finished, running, cancelled or not-started.")
        if any(each.about != "as_of" for each in questions) and "--columns" not in words:
            lines += [
                "To change the map, write it, edit it, and train with it:",
                f"  bidwright duration columns {shlex.quote(str(file))} --out map.xlsx",
                f"  {again} --columns map.xlsx",
            ]
        if any(each.about == "as_of" and each.proposed for each in questions):
            lines.append("To give the day on which the table was true, add: --as-of YYYY-MM-DD")
        super().__init__(plain("\n".join(lines)))


def _option(question: ColumnQuestion) -> str:
    """The option that answers a question which has no proposal."""
    if question.about == "status":
        return f"--status {shlex.quote(f'{question.word}=MEANING')}"
    return "--as-of YYYY-MM-DD" if question.about == "as_of" else "--target COLUMN"


class Interview:
    """Holds a table as it is read with the answers so far. `options` are those of `read_training_table`.

    With `yes`, or with a map, what is proposed counts as the answer.
    """

    def __init__(self, sheets: Sequence[Sheet], options: dict[str, Any], *, yes: bool) -> None:
        self._sheets, self._options = sheets, options
        self._can_ask, self._accepts = sys.stdin.isatty() and not yes, yes or bool(options["column_map"])
        self._answers: dict[str, MappedColumn] = {}
        self._asked: set[object] = set()
        self._table = self._read()

    def confirm(self, file: Path, *, as_json: bool) -> TrainingTable:
        """Show how the table is read, and settle its questions. Returns it only if it can be trained on."""
        self._show(as_json)
        if self._can_ask and self._ask_open_questions():
            self._show(as_json)
        if questions := self._open_questions():
            if set(self._table.proposal.refusals) - {each.text for each in questions}:
                self._table.require_trainable()  # no answer would help
            raise _Unanswered(questions, file)
        self._table.require_trainable()
        return self._table

    def _open_questions(self) -> list[ColumnQuestion]:
        questions = self._table.proposal.questions
        return [each for each in questions if _topic(each) not in self._asked and not (self._accepts and each.proposed)]

    def _show(self, as_json: bool) -> None:
        """Print the proposal without its questions and refusals, which are put apart from it."""
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            show_view(proposal_view(self._table.proposal.model_copy(update={"questions": [], "refusals": []})))

    def _ask_open_questions(self) -> bool:
        """Ask until no question is left. Returns whether any answer differed from the proposal."""
        changed = False
        while questions := self._open_questions():
            self._asked.add(_topic(question := questions[0]))
            reply = _ask(question)
            self._note(question, reply)
            if reply != question.proposed:
                self._table, changed = self._read(), True
        return changed

    def _read(self) -> TrainingTable:
        """Read the table. Nothing can be proposed until the order of its dates is known, so that is asked first."""
        try:
            return read_training_table(self._sheets, answers=list(self._answers.values()), **self._options)
        except InvalidInput as refusal:
            doubt = next((each for each in refusal.errors if each.code == "date_order_unclear"), None)
            if not (doubt and self._can_ask):
                raise
        click.echo(plain(f"{doubt.field}: {doubt.message}"), err=True)
        order: Any = _ORDERS[_choose(list(_ORDERS), None)]
        for sheet in self._sheets:
            sheet.options = replace(sheet.options, date_order=order)
        return self._read()

    def _note(self, question: ColumnQuestion, reply: Any) -> None:
        """Keep an answer for the next reading of the table."""
        if question.about == "as_of":
            self._options["as_of"] = date.fromisoformat(reply)
        elif reply == _NONE:
            self._table.require_trainable()
            raise InvalidInput.at("file", say("outcome_column_needed", role=question.role))
        elif question.about == "outcome":
            self._answers[reply] = MappedColumn.model_validate({"name": reply, "role": question.role})
        elif question.about == "role":
            self._answers[str(question.column)] = MappedColumn(name=str(question.column), role=reply)
        elif reply != LEFT_OUT:
            self._options["statuses"] |= {question.word: reply}


def _topic(question: ColumnQuestion) -> object:
    """What identifies a question from one reading to the next, though its text may change."""
    return question.about, question.role, question.column, question.word


def _ask(question: ColumnQuestion) -> str:
    click.echo(plain(f"\n{question.text}"), err=True)
    if question.about == "as_of":
        return str(click.prompt("Day", question.proposed, value_proc=_past_day, err=True))
    if question.about == "outcome":
        return _choose([*question.options, _NONE], question.proposed)
    return _choose(question.options, question.proposed)


def _choose(options: list[str], proposed: str | None) -> str:
    for number, option in enumerate(options, 1):
        click.echo(plain(f"  {number}. {option}"), err=True)
    default = options.index(proposed) + 1 if proposed in options else None
    return options[int(click.prompt("Answer", default, type=click.IntRange(1, len(options)), err=True)) - 1]


def _past_day(typed: str) -> str:
    day = click.DateTime(["%Y-%m-%d"])(typed).date()
    if day > date.today():
        raise click.BadParameter(f"{day} is after today.")
    return str(day)
