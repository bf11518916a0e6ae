"""From a keystroke to its diagnostics, through `fcg lsp` and its pipes.

    python -m benchmarks.keystrokes [CASE...]

Each case types a text into a grammar, one character at a time, so that most states are unfinished.
It waits for the diagnostics of each. The server's CPU time is read from /proc, so this needs Linux.
"""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import dsl
from benchmarks.editor import Editor
from benchmarks.engine import lexicon
from benchmarks.timing import NP_PP, percentile, table
from dsl.loading.paths import SHIPPED

SIZE = 10_000
PHRASE = '(def-phrase owl :features ((cat n) (args (?x))) :meaning ((owl ?x)) :form ("owl"))\n'

Case = tuple[Path, str, str]  # a file, the text before which to type, and what to type


def clevr(folder: Path) -> Case:
    shutil.copy(SHIPPED / "clevr.cxn", folder)
    shutil.copytree(SHIPPED / "clevr", folder / "clevr")
    return folder / "clevr" / "noun-phrases.cxn", "(def-phrase pp-cxn", PHRASE


def calls(folder: Path) -> Case:
    (path := folder / "calls.cxn").write_text(NP_PP.read_text("utf-8") + lexicon(SIZE))
    return path, "(noun w5000)", PHRASE


def written(folder: Path) -> Case:
    dsl.dump(dsl.load(calls(folder)[0]), path := folder / "written.cxn")
    return path, "(def-fcg-cxn w5000-cxn", PHRASE


def babel(folder: Path) -> Case:
    (path := folder / "babel.lisp").write_text(dsl.dumps_lisp(dsl.load(calls(folder)[0])))
    return path, "(def-fcg-cxn w5000-cxn", PHRASE


def template(folder: Path) -> Case:
    path = calls(folder)[0]
    return path, "(args (?x)) (left ?w) (right ?w))\n   <-", "(number singular) (person third) "


CASES: dict[Callable[[Path], Case], str] = {
    clevr: "`clevr`, in an included file",
    calls: "10,000 calls of a template",
    written: "10,000 constructions written out",
    babel: "The same as a Babel file",
    template: "In the template of 10,000 calls",
}


def row(case: Callable[[Path], Case]) -> list[object]:
    def cpu() -> float:
        threads = Path(f"/proc/{editor.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6

    with TemporaryDirectory() as folder:
        path, anchor, typed = case(Path(folder).resolve())
        text, editor = path.read_text("utf-8"), Editor(folder=Path(folder))
        before = text[: text.rindex(anchor)].split("\n")
        start = cpu()
        editor.open(path)
        opening, walls, cpus = cpu() - start, [], []
        for i, character in enumerate(typed):
            at = {"line": len(before) - 1, "character": len(before[-1]) + i}
            start, clock = cpu(), perf_counter()
            marks = editor.change(path, character, {"start": at, "end": at})
            walls.append((perf_counter() - clock) * 1e3)
            cpus.append(cpu() - start)
            is_open = typed[: i + 1].count("(") > typed[: i + 1].count(")")
            assert any("never closed" in mark["message"] for mark in marks) == is_open, marks
        editor.quit()
    figures = [percentile(times, share) for times in (cpus, walls) for share in (0.5, 1)]
    return [CASES[case], opening / 1e3, len(typed), *figures]


if __name__ == "__main__":
    header = ["Typing in", "Opening, CPU s", "Keystrokes", "CPU, median ms", "worst"]
    chosen = [case for case in CASES if case.__name__ in sys.argv[1:] or not sys.argv[1:]]
    table([*header, "Wall, median ms", "worst"], map(row, chosen))
