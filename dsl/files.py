"""Reading text files, and saving them so that a crash leaves the earlier file whole."""

from __future__ import annotations

import os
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


def read_text(path: Path, encoding: str = "utf-8") -> str:
    try:
        with path.open(encoding=encoding) as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise GrammarError(f"{path}: {error.strerror}") from None
    except LookupError:
        raise GrammarError(f"{encoding} is not a known encoding") from None
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            line = error.object.count(b"\n", 0, error.start) + 1
            where = f":{line}"
        raise GrammarError(
            f"{path}{where}: this is not {encoding} text; name its encoding with --encoding,"
            " such as latin-1 or utf-16"
        ) from None
    except ValueError as error:
        raise GrammarError(f"{path!r}: {error}") from None
    if len(text) > MAX_BYTES:
        raise GrammarError(f"{path}: a grammar file may hold at most {MAX_BYTES >> 20} MB")
    return text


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
