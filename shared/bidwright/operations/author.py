"""Who is making a change, so that the ledger can say so without every function passing a name along."""

import getpass
from contextlib import suppress
from contextvars import ContextVar

author: ContextVar[str] = ContextVar("author")
"""Set for each request, to the name of its key. It is empty on a server that has no keys."""


def current_author() -> str | None:
    """The author of this request or, in a command, the user who is logged in. None if nobody is known."""
    with suppress(LookupError):
        return author.get() or None
    with suppress(KeyError, OSError):  # A container's user may have no name.
        return getpass.getuser()
    return None
