"""Reading text files, and saving them so that a crash leaves the earlier file whole."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fcg import FcgError, GrammarError, InputError

MAX_BYTES = 128 << 20


def read_text(
    path: Path,
    encoding: str = "utf-8",
    fault: type[FcgError] = GrammarError,
    max_bytes: int | None = MAX_BYTES,
) -> str:
    """A file's text, unzipped if its name ends in .gz. What goes wrong is raised as a `fault`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(-1 if max_bytes is None else max_bytes + 1)
        if max_bytes is not None and len(content) > max_bytes:
            raise fault(f"{path}: such a file may hold at most {max_bytes >> 20} MB")
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except (OSError, EOFError, zlib.error) as error:
        raise fault(f"{path}: {getattr(error, 'strerror', None) or error}") from None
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
    except ValueError as error:
        raise fault(f"{path!r}: {error}") from None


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


def files_in(path: Path, *endings: str) -> list[Path]:
    """A file, or the files of these formats under a folder."""
    if not path.is_dir():
        return [path]
    if found := sorted(p for p in path.rglob("*") if ending(p) in endings and p.is_file()):
        return found
    raise InputError(f"{path}: there is no {' or '.join(endings)} file here")


def save(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Writes beside the file, then renames: a kill or a full disk never leaves half of it."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise FcgError(f"{path}: cannot save: it is not a plain file")
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FcgError(f"{path}: cannot save: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
