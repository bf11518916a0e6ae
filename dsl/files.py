"""Reading text files, plain or gzipped, and saving files. Every fault names the file."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fcg import FcgError, GrammarError, InputError

MAX_BYTES = 128 << 20
MAX_LINE = 16 << 20  # characters


def ending(path: Path) -> str:
    """The ending that tells the format, with or without `.gz` after it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_in(path: Path, *endings: str) -> list[Path]:
    """A file, or the files of these formats under a folder."""
    if not os.path.isdir(path):
        return [path]
    if found := sorted(p for p in path.rglob("*") if ending(p) in endings and p.is_file()):
        return found
    raise InputError(f"{path}: there is no {' or '.join(endings)} file here")


@contextmanager
def open_bytes(path: Path, fault: type[FcgError] = InputError) -> Iterator[io.BufferedReader]:
    """Unzips a file whose name ends in .gz. If it cannot be read, that is raised as a `fault`."""
    if "\0" in str(path):
        raise fault(f"{str(path)!r} is not the name of a file")
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            if file.peek(2).startswith(b"\x1f\x8b"):
                raise fault(f"{path}: this is gzipped, so its name must end in .gz")
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise fault(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def read_text(
    path: Path,
    encoding: str = "utf-8",
    fault: type[FcgError] = GrammarError,
    max_bytes: int | None = MAX_BYTES,
) -> str:
    """A file's whole text, in which every line ends in `\\n`."""
    with open_bytes(path, fault) as file:
        content = file.read(-1 if max_bytes is None else max_bytes + 1)
    if max_bytes is not None and len(content) > max_bytes:
        raise fault(f"{path}: such a file may hold at most {max_bytes >> 20} MB")
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except LookupError:
        raise fault(f"{encoding} is not a known encoding") from None
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            line = error.object.count(b"\n", 0, error.start) + 1
            where = f":{line}"
        raise fault(
            f"{path}{where}: this is not {encoding} text; name its encoding with --encoding,"
            " such as latin-1 or utf-16"
        ) from None


def lines(path: Path) -> Iterator[str]:
    """Streams a UTF-8 file of any size."""
    with open_bytes(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        number = 1
        try:
            while line := text.readline(MAX_LINE + 1):
                if len(line) > MAX_LINE:
                    raise InputError(f"{path}:{number}: a line may hold {MAX_LINE >> 20} MB")
                yield line
                number += 1
        except UnicodeDecodeError as error:
            # Text is decoded a block at a time, so the fault may be some lines further on.
            number += error.object.count(b"\n", 0, error.start)
            raise InputError(f"{path}:{number}: this is not UTF-8 text") from None


def save(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Writes beside the file, then renames: a kill or a full disk never leaves half of it."""
    import safer  # A Prolog host that only reads grammars need not have it.

    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise FcgError(f"{path}: cannot save: it is not a plain file")
        file: Any
        with safer.open(target, "wb", temp_file=draft) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise FcgError(f"{path}: cannot save: {error.strerror}") from None
