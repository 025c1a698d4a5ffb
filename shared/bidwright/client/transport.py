"""Sends the client's requests, tries again where that is safe, and turns each failure into an error of ours."""

import random
import re
import time
from collections.abc import Mapping

import httpx
from pydantic import HttpUrl, ValidationError

from bidwright.operations.wording import say
from bidwright.schemas.errors import BidwrightError, DeadlineExceeded, InvalidInput, Unavailable, from_response

JSON = b"application/json"
FIRST_PAUSE_SECONDS = 0.2
LONGEST_PAUSE_SECONDS = 5


class Transport:
    def __init__(self, url: str, key: str | None, timeout: float, retries: int) -> None:
        try:
            is_local = HttpUrl(url).host in ("127.0.0.1", "localhost", "[::1]")
        except ValidationError:
            raise InvalidInput.at("url", say("client_url_invalid")) from None
        if key and not re.fullmatch(r"\s*[!-~]+\s*", key):
            raise InvalidInput.at("key", say("client_key_invalid"))
        headers = {"authorization": f"Bearer {key.strip()}"} if key else {}
        # A proxy named in the environment cannot reach this machine's loopback, and should not see the key.
        self._http = httpx.Client(base_url=url, headers=headers, timeout=timeout, trust_env=not is_local)
        self._retries = max(retries, 0)

    def close(self) -> None:
        self._http.close()

    def send(
        self, method: str, target: str, body: bytes | None = None, media_type: bytes = JSON, *, writes: bool
    ) -> bytes:
        """Send a request, and return the body of its answer. One that `writes` is retried only if it never left."""
        for attempt in range(self._retries + 1):
            pause = FIRST_PAUSE_SECONDS * 2**attempt
            failure: BidwrightError
            try:
                response = self._http.request(method, target, content=body, headers={b"content-type": media_type})
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
                failure, again = Unavailable(say("server_unreachable", url=self._http.base_url, cause=error)), True
            except httpx.TimeoutException:
                failure, again = DeadlineExceeded(say("server_too_slow")), False
            except httpx.HTTPError as error:
                failure, again = Unavailable(say("connection_failed", cause=error)), not writes
            else:
                if response.is_success:
                    return response.content
                failure = from_response(response.status_code, response.content)
                again = response.status_code in (502, 503) and not writes
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause = int(asked)
            if not again or attempt == self._retries:
                break
            # At random, so that callers who were refused together do not all return together.
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.5))
        raise failure


def encode_form(fields: Mapping[str, object], **files: tuple[str, bytes] | None) -> tuple[bytes, bytes]:
    """Encode a form, and return its body and media type. A file is its name and content. What is None is left out."""
    data = {name: str(value) for name, value in fields.items() if value is not None}
    request = httpx.Request("POST", "/", data=data, files={name: file for name, file in files.items() if file})
    return request.read(), request.headers.get("content-type", "").encode()
