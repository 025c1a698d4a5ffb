"""`bidwright ARGUMENTS`, with a clock round each layer of an estimate. On leaving it prints their median µs as JSON."""

import json
import statistics
from collections import defaultdict
from time import perf_counter

from bidwright.cli.main import main
from bidwright.duration.service import DurationService
from bidwright.serving.pipeline import Pipeline
from bidwright.serving.routes import JsonRoute
from bidwright.serving.sessions import Session

seconds = defaultdict(list)


def timed(layer, function):
    def run(*arguments):
        started = perf_counter()
        result = function(*arguments)
        seconds[layer].append(perf_counter() - started)
        return result

    return run


async def timed_request(*arguments, answer=Pipeline.__call__):
    started = perf_counter()
    await answer(*arguments)
    seconds["request"].append(perf_counter() - started)


Pipeline.__call__ = timed_request
JsonRoute._parse = timed("parse", JsonRoute._parse)
DurationService.estimates_as_replies = timed("estimate", DurationService.estimates_as_replies)
Session.run = timed("graph", Session.run)
try:
    main()
finally:
    print(json.dumps({layer: statistics.median(each) * 1e6 for layer, each in seconds.items()}), flush=True)
