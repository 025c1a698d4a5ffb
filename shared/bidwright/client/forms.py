"""The body of a request that carries a file."""

from collections.abc import Mapping

import httpx


def encode_form(fields: Mapping[str, object], **files: tuple[str, bytes] | None) -> tuple[bytes, bytes]:
    """The body, and its media type. A file is its name and content. What is None is left out."""
    data = {name: str(value) for name, value in fields.items() if value is not None}
    request = httpx.Request("POST", "/", data=data, files={name: file for name, file in files.items() if file})
    return request.read(), request.headers.get("content-type", "").encode()
