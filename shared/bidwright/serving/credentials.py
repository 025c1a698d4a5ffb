"""What proves who a caller is: an API key, or a pass that the workbench signs for a person who has signed in.

Settings hold only the keys' hashes. A pass never reaches a browser, and is good for a few minutes.
"""

import hashlib
import re
import secrets
from collections.abc import Collection, Sequence

from itsdangerous import BadData, URLSafeTimedSerializer

from bidwright.operations.caller import EVERY_MODEL, Caller, Grant
from bidwright.operations.wording import say
from bidwright.schemas.errors import InvalidInput
from bidwright.serving.settings import Settings

SCOPES = ("score", "record", "train")
EVERYONE = "*"
PASS_SECONDS = 300

_NAME = r"[A-Za-z0-9_.-]{1,64}"
_PATTERN = r"[a-z0-9_*-]{1,64}"
_SCOPE = f"(?:{'|'.join(SCOPES)})"
_SCOPES = rf"(?P<scopes>{_SCOPE}(?:\+{_SCOPE})*)"
_MODELS = rf"(?::(?P<models>{_PATTERN}(?:\+{_PATTERN})*))?"
_KEY = re.compile(rf"(?P<name>{_NAME}):{_SCOPES}:(?P<digest>[0-9a-f]{{64}}){_MODELS}")
_GROUP = re.compile(rf"\s*(?P<name>\S.*?)\s*=\s*{_SCOPES}{_MODELS}\s*")


def new_key(name: str, scopes: Sequence[str], models: Sequence[str] = ()) -> tuple[str, str]:
    """Make a key. Returns the secret for the caller, and its entry for `BIDWRIGHT_API_KEYS`."""
    if not re.fullmatch(_NAME, name):
        raise InvalidInput.at("name", say("key_name_invalid"))
    if not all(re.fullmatch(_PATTERN, each) for each in models):
        raise InvalidInput.at("model", say("model_pattern_invalid"))
    secret = f"bw_{secrets.token_urlsafe(32)}"
    return secret, ":".join(filter(None, [name, "+".join(scopes), digest(secret.encode()), "+".join(models)]))


def digest(secret: bytes) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret).hexdigest()


class Credentials:
    """The keys and the groups that the settings name."""

    def __init__(self, settings: Settings) -> None:
        self.keys = _parse_keys(settings.api_keys)
        self.groups = _parse_groups(settings.oidc_groups) if settings.oidc_issuer else []
        self.are_set = bool(self.keys or self.groups)
        # Whoever runs the provider knows this secret, and could sign in under any name without it.
        self._passes = URLSafeTimedSerializer(
            settings.oidc_client_secret, "bidwright.pass", signer_kwargs={"digest_method": hashlib.sha256}
        )

    def holder(self, key: bytes) -> Caller | None:
        return self.keys.get(digest(key))

    def identify(self, secret: bytes) -> Caller | None:
        """The holder of a key or of a pass; None if it is neither."""
        if (holder := self.holder(secret)) or not self.groups:
            return holder
        try:
            return self.person(*self._passes.loads(secret, PASS_SECONDS))
        except BadData:
            return None

    def person(self, name: str, groups: Collection[str]) -> Caller | None:
        """A person with the grants of their groups; None if they have none."""
        grants = tuple(grant for group, grant in self.groups if group == EVERYONE or group in groups)
        return Caller(name, grants) if grants else None

    def new_pass(self, name: str, groups: Collection[str]) -> bytes:
        return self._passes.dumps([name, [group for group, _ in self.groups if group in groups]]).encode()


def _parse_keys(setting: str) -> dict[str, Caller]:
    """The holders of keys, by digest. Entries are separated by commas or white space."""
    keys = {}
    for place, entry in enumerate(setting.replace(",", " ").split(), start=1):
        if not (match := _KEY.fullmatch(entry)):
            # The entry is not quoted: it may be a secret pasted by mistake.
            raise InvalidInput.at("BIDWRIGHT_API_KEYS", say("key_entry_invalid", place=place))
        keys[match["digest"]] = Caller(match["name"], (_grant(match),))
    return keys


def _parse_groups(setting: str) -> list[tuple[str, Grant]]:
    groups = []
    for place, entry in enumerate(re.split(r"[,\n]+", setting.strip(", \n")), start=1):
        if not (match := _GROUP.fullmatch(entry)):
            raise InvalidInput.at("BIDWRIGHT_OIDC_GROUPS", say("group_entry_invalid", place=place))
        groups.append((match["name"], _grant(match)))
    return groups


def _grant(entry: re.Match[str]) -> Grant:
    return Grant(frozenset(entry["scopes"].split("+")), tuple((entry["models"] or EVERY_MODEL).split("+")))
