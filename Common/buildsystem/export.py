"""usage: export.py OUT SAMPLE...

Writes each source file of a sample into OUT with the project's headers pasted in, so that the
command at its head builds it anywhere. Several samples get a folder each.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LOCAL_INCLUDE = re.compile(r'^#include "([^"]+)".*\n', re.MULTILINE)


def banner(text: str) -> str:
    return f"// ==== {text} ".ljust(100, "=") + "\n"


def with_headers_pasted(file: Path, pasted: set[Path]) -> str:
    def paste(include: re.Match[str]) -> str:
        places = [folder / include[1] for folder in (file.parent, ROOT / "Common")]
        header = next((place.resolve() for place in places if place.is_file()), None)
        if header is None:  # such as the embedded module, which the build command makes
            return include[0]
        if header in pasted:
            return ""
        pasted.add(header)
        text = with_headers_pasted(header, pasted).replace("#pragma once\n", "")
        return banner(header.name) + text + banner(f"end of {header.name}")

    return LOCAL_INCLUDE.sub(paste, file.read_text(encoding="utf-8-sig"))


def exported_files(sample: str, out: Path) -> dict[Path, bytes]:
    folder = ROOT / "Samples" / sample
    notice = "\n" + "".join(
        f"// {line}".rstrip() + "\n" for line in (ROOT / "LICENSE").read_text().splitlines()
    )
    return {
        out / source.name: (
            with_headers_pasted(source, set()).replace(" -I../../Common", "") + notice
        ).encode()
        for source in sorted([*folder.glob("*.cu"), *folder.glob("*.cpp")])
    }


def main(out: str, *samples: str) -> None:
    if not out:
        sys.exit("error: say where: make export SAMPLE=104 OUT=dir")
    files: dict[Path, bytes] = {}
    for sample in samples:
        files |= exported_files(sample, Path(out).expanduser() / (sample if samples[1:] else ""))
    for path, text in files.items():
        if path.exists() and path.read_bytes() != text:
            sys.exit(f"error: {path} exists, and would be overwritten. Nothing was written.")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
        print(f"wrote {path}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}")
