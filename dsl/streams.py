"""Finding data files, plain or gzipped, and reading them a line at a time."""

from __future__ import annotations

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fcg import InputError


def lines(path: Path) -> Iterator[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except UnicodeError:
        raise InputError(f"{path}: this is not UTF-8 text") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def ending(path: Path) -> str:
    """The ending that tells the format, with or without `.gz` after it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def having(path: Path, *endings: str) -> list[Path]:
    """A file, or the files of these formats under a folder."""
    if not path.is_dir():
        return [path]
    if found := sorted(p for p in path.rglob("*") if ending(p) in endings and p.is_file()):
        return found
    raise InputError(f"{path}: there is no {' or '.join(endings)} file here")
