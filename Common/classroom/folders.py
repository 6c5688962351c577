"""Lists the files that a student sent, in folders and zips alike. Nothing is ever unpacked to disk."""

from __future__ import annotations

import contextlib
import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from .basics import MEGABYTE

MOST_FILES = 20_000
LARGEST_ZIP = 100 * MEGABYTE
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2")

_ZIPS_WITHIN_ZIPS = 1
_ZIP_ENTRY = b"PK\x01\x02"
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class SentFile:
    path: PurePosixPath  # with any zip as one of its folders
    open: Callable[[], IO[bytes]]

    def read(self, most: int) -> bytes:
        try:
            with self.open() as file:
                data = file.read(most + 1)
        except _DAMAGE as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Unreadable(f"{self.path} cannot be read: {cause}") from error
        if len(data) > most:
            raise Unreadable(f"{self.path} is over the limit of {most // MEGABYTE} MB")
        return data


def is_clutter(name: str) -> bool:
    """What editors, archivers and builds leave behind. This takes in `..` too."""
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "CMakeFiles", "intermediate")


def as_text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


class Listing(contextlib.ExitStack):
    """The files under some paths, which can be read until this is closed."""

    def __init__(self, places: list[Path]) -> None:
        super().__init__()
        self.files: list[SentFile] = []
        self.problems: list[str] = []
        self._zip_bytes_left = LARGEST_ZIP
        for place in places:
            self._add_all(self._on_disk(place, PurePosixPath(as_text(place.name))), depth=0)
        if len(self.files) > MOST_FILES:
            self.files, self.problems = [], [f"there are more than {MOST_FILES:,} files"]

    def _add_all(self, files: Iterator[SentFile], depth: int) -> None:
        for file in files:
            if len(self.files) > MOST_FILES:
                return
            self.files.append(file)
            suffix = file.path.suffix.lower()
            if suffix == ".zip" and depth <= _ZIPS_WITHIN_ZIPS:
                self._add_all(self._in_zip(file), depth + 1)
            elif suffix == ".zip":
                self.problems.append(f"{file.path} is inside too many other zips")
            elif suffix in OTHER_ARCHIVES:
                self.problems.append(f"{file.path} was not opened: send a zip or a folder")

    def _on_disk(self, top: Path, name: PurePosixPath) -> Iterator[SentFile]:
        waiting = [(top, name)]
        while waiting:
            place, path = waiting.pop()
            try:
                if place != top and place.is_symlink():  # it might lead to the teacher's solution
                    self.problems.append(f"{path} is a link, and was not followed")
                elif place.is_file():
                    yield SentFile(path, partial(_open_file, place))
                elif place.is_dir():
                    names = sorted(os.listdir(place), reverse=True)
                    waiting += [(place / n, path / as_text(n)) for n in names if not is_clutter(n)]
            except OSError as error:
                self.problems.append(f"{path} cannot be read: {error.strerror}")

    def _in_zip(self, file: SentFile) -> Iterator[SentFile]:
        try:
            data = file.read(LARGEST_ZIP)
            self._zip_bytes_left -= len(data)
            if self._zip_bytes_left < 0:
                raise Unreadable(f"the zips come to over {LARGEST_ZIP // MEGABYTE} MB")
            if data.count(_ZIP_ENTRY) > MOST_FILES:  # before zipfile makes an object of each
                raise Unreadable(f"{file.path} holds more than {MOST_FILES:,} files")
            archive = self.enter_context(zipfile.ZipFile(io.BytesIO(data)))
        except Unreadable as error:
            self.problems.append(str(error))
            return
        except _DAMAGE:
            self.problems.append(f"{file.path} is damaged, or is not a zip")
            return
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            name = member.filename.replace("\\", "/")
            parts = PurePosixPath(name.lstrip("/")).parts
            is_file = not name.endswith("/") and not stat.S_ISLNK(member.external_attr >> 16)
            if is_file and parts and not any(map(is_clutter, parts)):
                yield SentFile(file.path.joinpath(*parts), partial(_open_member, archive, member))


def _open_file(place: Path) -> IO[bytes]:
    return place.open("rb")


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise ValueError("it needs a password")
    # With the other methods, zipfile cannot stop unpacking at a limit.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zip it again with the usual method, Deflate")
    return archive.open(member)
