"""The folder of an experiment. Each file is written whole, and a run's summary comes last."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import click

import dsl
import fcg
import games
import irl
from fcg import InputError
from games.experiment import Progress

FORMAT = 1
PLAN, SUMMARY, CHECKPOINT = "experiment.json", "summary.json", "checkpoint.pickle"


@cache
def _stamp() -> bytes:
    """A pickle holds objects, which only the code that made them can be trusted to go on with."""
    folders = [Path(str(package.__file__)).parent for package in (fcg, irl, games)]
    sources = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


def _is_draft(path: Path) -> bool:
    """Whether a kill has left this behind in the middle of `dsl.save`."""
    return path.name.startswith(".") and path.suffix == ".tmp"


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError as error:
        raise InputError(f"{path}: this is not JSON: {error}") from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise InputError(f"{path}: this version of Holophrase did not write it")
    return content


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def plan(self) -> dict[str, Any] | None:
        return _read(self.folder / PLAN)

    def check_unused(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file, and --out needs a new or empty folder")
        if self.folder.exists() and not all(map(_is_draft, self.folder.iterdir())):
            unfinished = (self.folder / PLAN).exists() and not (self.folder / SUMMARY).exists()
            advice = ", or finish its experiment with --resume" if unfinished else ""
            raise InputError(f"{self.folder} is not empty: choose another --out{advice}")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps other processes out. If nothing comes of the experiment, it leaves no trace."""
        existed = self.folder.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._locked():
            try:
                yield
            except Exception:
                if [path.name for path in self.folder.iterdir()] == [PLAN]:
                    (self.folder / PLAN).unlink()
                    if not existed:
                        self.folder.rmdir()
                raise

    @contextmanager
    def _locked(self) -> Iterator[None]:
        if sys.platform == "win32":
            yield
            return
        import fcntl

        handle = os.open(self.folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another process is playing in {self.folder}") from None
            yield
        finally:
            os.close(handle)

    def write(self, name: str, content: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False)
        dsl.save(self.folder / name, text + "\n")

    def run(self, index: int) -> Path:
        return self.folder / f"run-{index}"

    def summary(self, index: int) -> dict[str, Any] | None:
        """A run's summary, if it is finished."""
        return _read(self.run(index) / SUMMARY)

    def checkpoint(self, index: int) -> bytes | None:
        """The state of an unfinished run, unless it was other code that saved it."""
        path = self.run(index) / CHECKPOINT
        if not path.exists():
            return None
        if not (content := path.read_bytes()).startswith(_stamp()):
            click.echo(f"{path} is from another Holophrase, so its run starts again.", err=True)
            return None
        return content.removeprefix(_stamp())

    def record(self, index: int, progress: Progress) -> None:
        (folder := self.run(index)).mkdir(exist_ok=True)
        if progress.state:
            dsl.save(folder / CHECKPOINT, _stamp() + progress.state)
            return
        for name, text in progress.files.items():
            dsl.save(folder / name, text)
        self.write(f"{folder.name}/{SUMMARY}", progress.summary)
        for path in [folder / CHECKPOINT, *filter(_is_draft, folder.iterdir())]:
            path.unlink(missing_ok=True)
