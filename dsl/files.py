"""Reading text files, and saving them so that a crash leaves the earlier file whole."""

from __future__ import annotations

import gzip
import io
import os
import zlib
from pathlib import Path

from fcg import FcgError, GrammarError

MAX_BYTES = 128 << 20
SHIPPED = Path(__file__).parent.parent / "grammars"


def shipped() -> list[str]:
    """The names of the grammars that come with the package."""
    return sorted(path.stem for path in SHIPPED.glob("*.cxn"))


def locate(grammar: str | os.PathLike[str]) -> Path:
    """The file for a path or, given a bare name, a shipped grammar."""
    if isinstance(grammar, str) and grammar.lower() in shipped():
        return SHIPPED / f"{grammar.lower()}.cxn"
    path = Path(grammar)
    if not os.path.exists(path) and not path.suffix and len(path.parts) == 1:
        names = ", ".join(shipped())
        raise GrammarError(f"{path}: no such file, and the shipped grammars are {names}")
    return path


def split_reference(reference: str) -> tuple[list[str], str | None]:
    """`FILE,FILE#NAME` as its files, and the grammar that it picks from them."""
    if os.path.exists(reference):
        return [reference], None
    files, mark, choice = reference.rpartition("#")
    if not mark or not files or "/" in choice or Path(choice).suffix:
        files, choice = reference, ""
    parts = [files] if os.path.exists(files) else files.split(",")
    return parts if all(parts) else [files], choice or None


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
