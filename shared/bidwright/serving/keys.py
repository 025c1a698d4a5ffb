"""API keys. Settings hold only their hashes."""

import hashlib
import re
import secrets
from dataclasses import dataclass

from bidwright.schemas.errors import InvalidInput

SCOPES = ("score", "record", "train")

_NAME = r"[A-Za-z0-9_.-]{1,64}"
_SCOPE = f"(?:{'|'.join(SCOPES)})"
_ENTRY = re.compile(rf"({_NAME}):({_SCOPE}(?:\+{_SCOPE})*):([0-9a-f]{{64}})")


@dataclass(frozen=True)
class Key:
    name: str
    scopes: frozenset[str]


def new_key(name: str, scopes: tuple[str, ...]) -> tuple[str, str]:
    """A secret for the caller, and its entry for `BIDWRIGHT_API_KEYS`."""
    if not re.fullmatch(_NAME, name):
        raise InvalidInput.at("name", "A key's name is up to 64 letters, digits, '.', '-' and '_'.")
    secret = f"bw_{secrets.token_urlsafe(32)}"
    return secret, f"{name}:{'+'.join(scopes)}:{digest(secret.encode())}"


def digest(secret: bytes) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret).hexdigest()


def parse_keys(setting: str) -> dict[str, Key]:
    """The keys by digest. Entries are separated by commas or white space."""
    keys = {}
    for place, entry in enumerate(setting.replace(",", " ").split(), start=1):
        if not (match := _ENTRY.fullmatch(entry)):
            # The entry is not quoted: it may be a secret pasted by mistake.
            message = f"Entry {place} is not NAME:SCOPES:HASH, as `bidwright keys new` prints it."
            raise InvalidInput.at("BIDWRIGHT_API_KEYS", message)
        keys[match[3]] = Key(match[1], frozenset(match[2].split("+")))
    return keys
