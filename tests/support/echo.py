"""A small service on the real app factory, for testing what all four apps share."""

import threading

from bidwright.schemas.base import ModelRef, Schema
from bidwright.schemas.errors import InvalidInput
from bidwright.serving.api import Api
from bidwright.serving.exchange import json_reply

PATH = "/v1/duration/estimate"


class Question(Schema):
    x: float
    hold: bool = False
    note: str = ""


class Answer(Schema):
    x: float
    model: ModelRef


class Echo:
    def __init__(self, settings, **options):
        self.release = threading.Event()
        self.batches = []
        self.app = Api("duration", settings, **options)
        self.app.json_post(PATH, self.answer, slow=lambda question: question.hold, together=self.answer_together)

    def answer(self, question: Question) -> Answer:
        if question.hold:
            self.release.wait(30)
        if question.x < 0:
            raise InvalidInput.at("x", "Must not be negative.")
        if question.note == "crash on my sealed bid":
            raise KeyError(question.note)
        return Answer(x=question.x, model=ModelRef(name="echo", version=3))

    def answer_together(self, questions):
        self.batches.append(len(questions))
        return [json_reply(self.answer(question)) for question in questions]
