"""Everything that an operator can set, as `BIDWRIGHT_*` variables."""

import os
import re
from ipaddress import ip_network
from typing import Annotated, Self
from urllib.parse import quote

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, HttpUrl, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bidwright.operations.wording import say
from bidwright.schemas.errors import FieldError, InvalidInput, pydantic_fault, suggestion


def _url(text: str) -> str:
    return str(HttpUrl(text)).rstrip("/")


def _issuer(text: str) -> str:
    if text and not re.match(r"https://|http://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(/|$)", text):
        raise ValueError(say("issuer_needs_tls"))
    return text


def _networks(text: str) -> str:
    for entry in text.split(",") if text not in ("", "*") else ():
        ip_network(entry.strip())
    return text


def _prefix(text: str) -> str:
    if not re.fullmatch(r"(/[A-Za-z0-9._~-]+)*/?", text):
        raise ValueError(say("root_path_invalid"))
    return text.rstrip("/")


ServiceUrl = Annotated[str, AfterValidator(_url)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BIDWRIGHT_", env_ignore_empty=True, allow_inf_nan=False)

    database_url: str | None = Field(None, repr=False)
    api_keys: str = Field("", repr=False)
    oidc_issuer: Annotated[str, AfterValidator(_issuer)] = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = Field("", repr=False)
    oidc_groups: str = ""
    session_hours: float = Field(10, gt=0, le=720)

    selector_url: ServiceUrl = "http://127.0.0.1:8001"
    contractor_bfpm_url: ServiceUrl = "http://127.0.0.1:8002"
    duration_url: ServiceUrl = "http://127.0.0.1:8003"
    workbench_url: ServiceUrl = "http://127.0.0.1:8005"
    deadline_seconds: float = Field(15, gt=0)
    pool_size: int = Field(100, gt=0)
    workbench: bool = True

    max_body_bytes: int = Field(48 * 2**20, gt=0)
    max_requests: int = Field(2048, gt=0)
    max_queued: int = Field(64, gt=0)

    root_path: Annotated[str, AfterValidator(_prefix)] = ""
    trusted_proxies: Annotated[str, AfterValidator(_networks)] = ""
    drain_seconds: int = Field(0, ge=0)
    log_requests: bool = True

    @classmethod
    def from_environment(cls) -> Self:
        """Read the settings, and report each invalid one under its variable's name."""
        try:
            settings = cls()
        except ValidationError as error:
            faults = [FieldError.at(f"BIDWRIGHT_{e['loc'][0]}".upper(), pydantic_fault(e)) for e in error.errors()]
            raise InvalidInput.of(faults) from None
        single_sign_on = {name.upper(): value for name, value in settings if name.startswith("oidc_")}
        if any(single_sign_on.values()) and (unset := [name for name, value in single_sign_on.items() if not value]):
            raise InvalidInput.of([FieldError.at(f"BIDWRIGHT_{name}", say("oidc_incomplete")) for name in unset])
        return settings

    @property
    def database(self) -> str:
        """The database's URL. By default it is a SQLite file in the user's data folder."""
        return self.database_url or f"sqlite:///{quote(str(user_data_path('bidwright', appauthor=False)))}/bidwright.db"


def unknown_variables() -> list[str]:
    """A warning for each `BIDWRIGHT_*` variable that is not a setting."""
    known = [name.upper() for name in Settings.model_fields]
    given = (name.upper().removeprefix("BIDWRIGHT_") for name in os.environ if name.upper().startswith("BIDWRIGHT_"))
    unknown = (name for name in given if name not in (*known, "API_KEY"))
    return [say("unknown_setting", name=name, hint=suggestion(name, known)) for name in unknown]
