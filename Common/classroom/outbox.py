"""The folder that grading writes to. It replaces only what it wrote itself and nobody has edited."""

from __future__ import annotations

import fcntl
import hashlib
import json
from pathlib import Path

from .basics import Refusal, write_whole
from .results import SavedResults


class Outbox:
    def __init__(self, folder: Path, names: list[str]) -> None:
        """Refuses now, and not after the grading, if one of `names` is somebody else's file."""
        if folder.exists() and not folder.is_dir():
            raise Refusal(f"OUT must be a folder, and {folder} is a file")
        self._folder = folder
        self._ledger = folder / "saved/written.json"
        self._written: dict[str, list[str]] = (
            json.loads(self._ledger.read_bytes()) if self._ledger.exists() else {}
        )
        self._refuse_to_replace(names)
        self.saved = SavedResults(folder / "saved")
        self.saved.folder.mkdir(parents=True, exist_ok=True)
        self._lock = open(self.saved.folder / "lock", "a")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            self.close()
            raise Refusal(f"another make grade is writing to {folder}") from error

    def close(self) -> None:
        self._lock.close()

    def write(self, files: dict[str, bytes]) -> None:
        """Also removes the pages of students who are no longer there."""
        self._refuse_to_replace(list(files))
        stale = [name for name in self._written if name not in files and self._is_ours(name)]
        # Until all is written, a file may be the old one or the new, and both are ours.
        new = {name: [_fingerprint(data)] for name, data in files.items()}
        both = {name: self._written.get(name, []) + new.get(name, []) for name in [*files, *stale]}
        write_whole(self._ledger, json.dumps(both).encode())
        for name, data in files.items():
            write_whole(self._folder / name, data)
        for name in stale:
            (self._folder / name).unlink()
        write_whole(self._ledger, json.dumps(new).encode())

    def _is_ours(self, name: str) -> bool:
        file = self._folder / name
        return file.is_file() and _fingerprint(file.read_bytes()) in self._written.get(name, [])

    def _refuse_to_replace(self, names: list[str]) -> None:
        for name in names:
            if (self._folder / name).exists() and not self._is_ours(name):
                raise Refusal(
                    f"{self._folder / name} was edited, or not written by make grade, and will not "
                    "be replaced. Rename it, or give another OUT"
                )


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
