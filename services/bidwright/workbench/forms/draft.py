"""A request in the making: JSON that may be incomplete or wrong, so that nothing typed is lost."""

import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from pydantic_core import from_json, to_json

from bidwright.workbench.forms.document import Document as Draft
from bidwright.workbench.forms.document import Json, Step

__all__ = ["Draft", "Json", "Step"]

_MB = 2**20


def shrink(content: Json) -> str:
    """Packed and compressed, since a browser gives a site only about 5 MB for all its projects."""
    data = to_json(content)
    small = zlib.compress(data, 1)
    return _letters(small if len(data) <= _room_for(small) else zlib.compress(data, 0))


def expand(text: str) -> Json:
    small = urlsafe_b64decode(text + "==")
    try:
        content = from_json(zlib.decompressobj().decompress(small, _room_for(small)), allow_inf_nan=False)
    except zlib.error as error:
        raise ValueError(error) from None
    if not isinstance(content, dict):
        raise ValueError("A draft is an object.")
    return content


def _room_for(small: bytes) -> int:
    """So that a small request cannot unpack to fill the memory."""
    return min(max(2 * _MB, 20 * len(small)), 48 * _MB)


def _letters(data: bytes) -> str:
    return urlsafe_b64encode(data).decode().rstrip("=")


def new_key() -> str:
    return secrets.token_hex(6)
