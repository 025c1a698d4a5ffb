"""Repeats the services' recorded answers, so that a gateway in front of it shows its own cost alone."""

import json
import os
from pathlib import Path

ANSWERS = {path: text.encode() for path, text in json.loads(Path(os.environ["ANSWERS"]).read_bytes()).items()}


async def app(scope, receive, send):
    while (await receive()).get("more_body"):
        pass
    body = ANSWERS.get(scope["path"], b"{}")
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})
