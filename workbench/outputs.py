"""The folder that `fcg play` or `fcg learn` writes.

Each file is written whole, and a summary comes last. So after a kill every file that is there can
be used, and a folder that has its summary is complete.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dsl
from fcg import InputError
from games.experiment import Progress

FORMAT = 1
PLAN, SUMMARY = "experiment.json", "summary.json"


def _is_draft(path: Path) -> bool:
    """Whether a kill has left this behind in the middle of `dsl.save`."""
    return path.name.startswith(".") and path.suffix == ".tmp"


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, RecursionError) as error:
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
        """Makes the folder, and keeps other processes out of it.

        If the work ends with nothing to show, the folder is left as it was found.
        """
        existed, planned = self.folder.exists(), (self.folder / PLAN).exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._locked():
            try:
                yield
            except Exception:  # after Ctrl-C the plan stays, so that --resume works
                if not planned and [path.name for path in self.folder.iterdir()] == [PLAN]:
                    (self.folder / PLAN).unlink()
                raise
            finally:
                if not existed and not any(self.folder.iterdir()):
                    self.folder.rmdir()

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
                raise InputError(f"another process is writing to {self.folder}") from None
            yield
        finally:
            os.close(handle)

    def write(self, name: str, content: dict[str, Any]) -> None:
        text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False)
        self.save(name, text + "\n")

    def save(self, name: str, text: str | bytes) -> None:
        """The folder may be a stranger's, with a link where a file of ours is to go."""
        path = self.folder / name
        if not Path(os.path.realpath(path)).is_relative_to(self.folder.resolve()):
            raise InputError(f"{path} leads out of its folder by a link, so it is not written")
        dsl.save(path, text)

    def run(self, index: int) -> Path:
        return self.folder / f"run-{index}"

    def summary(self, index: int) -> dict[str, Any] | None:
        """A run's summary, if it is finished."""
        return _read(self.run(index) / SUMMARY)

    def record(self, index: int, finished: Progress) -> None:
        (folder := self.run(index)).mkdir(exist_ok=True)
        for name, text in finished.files.items():
            self.save(f"{folder.name}/{name}", text)
        self.write(f"{folder.name}/{SUMMARY}", finished.summary)
        for path in filter(_is_draft, list(folder.iterdir())):
            path.unlink()
