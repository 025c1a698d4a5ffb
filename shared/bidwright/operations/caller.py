"""Who is calling a shared server, and what they may do with which models."""

from contextvars import ContextVar
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bidwright.operations.wording import say
from bidwright.schemas.errors import Forbidden

EVERY_MODEL = "*"


@dataclass(frozen=True)
class Grant:
    """Some scopes, on the models whose names match any of some patterns."""

    scopes: frozenset[str]
    models: tuple[str, ...] = (EVERY_MODEL,)

    def covers(self, model: str) -> bool:
        return EVERY_MODEL in self.models or any(fnmatchcase(model, pattern) for pattern in self.models)


@dataclass(frozen=True)
class Caller:
    """A key, or a person with a grant for each of their groups. One grant's scopes never reach another's models."""

    name: str
    grants: tuple[Grant, ...]

    def may(self, scope: str | None, model: str | None = None) -> bool:
        """Whether one grant has both the scope and the model. None stands for any."""
        for grant in self.grants:
            if (scope is None or scope in grant.scopes) and (model is None or grant.covers(model)):
                return True
        return False

    def require(self, scope: str | None, model: str | None = None) -> None:
        """Refuse unless `may`. The answer is the same whether or not the model exists."""
        if self.may(scope, model):
            return
        if model is None or not self.may(scope):
            raise Forbidden(say("key_lacks_scope", name=self.name, scope=scope))
        patterns = ", ".join(each for grant in self.grants if scope in (None, *grant.scopes) for each in grant.models)
        raise Forbidden(say("key_lacks_model", name=self.name, models=patterns))


caller: ContextVar[Caller | None] = ContextVar("caller", default=None)
"""Set for each request. It is None in a command and on one's own machine, where everything is allowed."""


def may(scope: str | None, model: str) -> bool:
    """Whether the caller of this request may use the model in this way."""
    return (asking := caller.get()) is None or asking.may(scope, model)


def require(scope: str | None, model: str) -> None:
    """Refuse this request unless its caller may use the model in this way."""
    if asking := caller.get():
        asking.require(scope, model)
