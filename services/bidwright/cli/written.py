"""Remembers what commands wrote, so that a command can tell its own earlier result from a person's work.

A CSV file has no room for a mark, and a mark would outlive a person's edits. So the note is kept apart, in the
user's state folder: for each path, a digest of the command and of what it wrote there.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path


def remember(path: Path, command: str) -> None:
    note = _note_on(path)
    with suppress(OSError):  # with no home to write in, replacing the file will just need --force
        note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        note.write_bytes(_digest(path, command))


def is_unchanged_result(path: Path, command: str) -> bool:
    try:
        return _note_on(path).read_bytes() == _digest(path, command)
    except OSError:
        return False


def _note_on(path: Path) -> Path:
    return user_state_path("bidwright") / "written" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _digest(path: Path, command: str) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(command.encode())).digest()
