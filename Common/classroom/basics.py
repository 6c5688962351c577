"""The few things that every other module needs."""

from __future__ import annotations

import hashlib
import io
import os
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MEGABYTE = 1024 * 1024


class Refusal(Exception):
    """The command cannot go on. The message says why, and what to do."""


def decode(data: bytes) -> str:
    """Text without its byte-order mark, with plain line ends and with bad bytes replaced."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()


def read_text(file: Path) -> str:
    return decode(file.read_bytes())


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def write_whole(file: Path, data: bytes) -> None:
    """Whenever this is interrupted, the file is either as it was or complete."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid.uuid4().hex}.draft")
    draft.write_bytes(data)
    os.replace(draft, file)


def printable(text: str) -> str:
    """Keeps a stranger's text from steering a terminal."""
    return "".join(c if c.isprintable() or c.isspace() and c != "\r" else "\ufffd" for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
