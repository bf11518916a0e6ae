"""Every feature through each interface, at a usual size and at ten times that.

    python -m benchmarks.width [FEATURE...]

Figures are CPU seconds. The command and the REPL are whole processes, start-up included.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dsl
import games
from benchmarks.engine import lexicon
from benchmarks.timing import NP_PP, clevr_data, table, timed
from dsl.checking.checker import check
from fcg import Grammar
from games.clevr import WORLD, make_scene, read_questions
from irl import Composer, Goal
from workbench import report
from workbench.games import elicitation
from workbench.pages.trace import trace_page

# A child's peak memory starts from its parent's, so the command is started from a small process.
MEASURE = """
import resource, subprocess, sys
command = [sys.executable, "-m", "workbench", *sys.argv[1:]]
status = subprocess.call(command, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Case(NamedTuple):
    size: str
    api: Callable[[], Any] | None = None
    command: list[Any] | None = None
    lines: list[str] | None = None  # the command's standard input
    repl: list[Any] | None = None  # the grammar, then what is typed


def process(arguments: list[Any], lines: list[str] | None) -> tuple[float, int]:
    """CPU seconds, and peak megabytes."""
    command = [sys.executable, "-c", MEASURE, *map(str, arguments)]
    done = subprocess.run(command, input="\n".join(lines or ()), capture_output=True, text=True)
    status, seconds, kilobytes = done.stdout.split()
    assert int(status) < 2 and "Traceback" not in done.stderr, done.stderr
    return float(seconds), int(kilobytes) >> 10


def spelled_out(folder: Path, size: int) -> tuple[Path, Grammar]:
    grammar = dsl.loads(NP_PP.read_text("utf-8") + lexicon(size))
    dsl.dump(grammar, path := folder / "large.cxn")
    return path, grammar


def loading(folder: Path, scale: int) -> Case:
    path, grammar = spelled_out(folder, 1000 * scale)
    size = f"{len(grammar):,} constructions"
    return Case(size, lambda: dsl.load(path), ["comprehend", path, "the w1"], None, [path])


def writing(folder: Path, scale: int) -> Case:
    path, grammar = spelled_out(folder, 1000 * scale)
    command, typed = ["convert", path, folder / "a.cxn"], f":save {folder / 'b.cxn'}"
    size = f"{len(grammar):,} constructions"
    return Case(size, lambda: dsl.dump(grammar, folder / "c.cxn"), command, None, [path, typed])


def checking(folder: Path, scale: int) -> Case:
    path, grammar = spelled_out(folder, 1000 * scale)
    size = f"{len(grammar):,} constructions"
    return Case(size, lambda: check(path), ["check", path], None, [path, ":check"])


def defining(folder: Path, scale: int) -> Case:
    path, grammar = spelled_out(folder, 1000 * scale)
    typed = [f'(def-phrase n{i} :meaning ((n{i} ?x)) :form ("n{i}"))' for i in range(100)]
    size = f"100 more on {len(grammar):,} constructions"
    return Case(
        size, lambda: [grammar.add(c) for t in typed for c in dsl.loads(t)], repl=[path, *typed]
    )


def questions(count: int) -> list[str]:
    found = read_questions(clevr_data() / "val_questions_more.json.gz", labels=False)
    return Random(9).sample([question.text for question in found], count)


def _lines(grammar: str | Path, command: str, lines: list[str], what: str) -> Case:
    loaded = dsl.load(grammar)
    function = getattr(loaded, command)
    size = f"{len(lines):,} {what}"
    return Case(
        size,
        lambda: sum(map(bool, map(function, lines))),
        [command, grammar],
        lines,
        [grammar, *lines],
    )


def comprehending(folder: Path, scale: int) -> Case:
    return _lines("clevr", "comprehend", questions(500 * scale), "CLEVR questions")


def formulating(folder: Path, scale: int) -> Case:
    grammar = dsl.load("clevr")
    meanings = [str(grammar.comprehend(text).meaning) for text in questions(500 * scale)]
    return _lines("clevr", "formulate", meanings, "CLEVR meanings")


def asking(folder: Path, scale: int) -> Case:
    grammar, scene, lines = dsl.load("clevr"), make_scene(Random(0)), questions(500 * scale)
    return Case(
        f"{len(lines):,} CLEVR questions",
        lambda: [games.ask(grammar, text, scene).answer for text in lines],
        ["ask", "clevr"],
        lines,
        ["clevr", *(f":ask {text}" for text in lines)],
    )


def listed(folder: Path, scale: int) -> Case:
    entries = [{"question": text} for text in questions(2000 * scale)]
    (path := folder / "questions.json").write_text(json.dumps({"questions": entries}))
    command = ["ask", "clevr", "--scene", 0, "--questions", path]
    return Case(f"{len(entries):,} questions in a JSON file", None, command)


def characters(folder: Path, scale: int) -> Case:
    random, words = (
        Random(0),
        [
            "evlerimizden gelmedik",
            "çocuk kitabı okudu",
            "kızlar köprüde kuşu gördü",
            "okula gidecek",
            "köpeğim odanızda uyumayacak",
            "evlar geldi",
        ],
    )
    return _lines(
        "turkish", "comprehend", random.choices(words, k=500 * scale), "Turkish sentences"
    )


def categories(folder: Path, scale: int) -> Case:
    random, words, slots = Random(0), 100 * scale, 200
    text = [
        f'(def-phrase w{i} :features ((cat w{i}) (args (?x))) :meaning ((w{i} ?x)) :form ("w{i}"))'
        for i in range(words)
    ]
    text += [
        f"(def-phrase p{j} :meaning ((p{j} ?x ?y))"
        f' :form ((?a (cat s{j}) (args (?x))) "p{j}" (?b (cat s{j}) (args (?y)))))'
        for j in range(slots)
    ]
    fillers = [random.sample(range(words), words // 2) for _ in range(slots)]
    text += [f"(link w{i} s{j})" for j in range(slots) for i in fillers[j]]
    (path := folder / "links.cxn").write_text("\n".join(text), "utf-8")
    lines = [
        f"w{random.choice(fillers[j])} p{j} w{random.choice(fillers[j])}"
        for j in random.choices(range(slots), k=500)
    ]
    return _lines(path, "comprehend", lines, f"sentences, {words * slots // 2:,} links")


def tracing(folder: Path, scale: int) -> Case:
    words = (
        "the man sees the dog in the park on the hill near the tree by the lake behind the house"
    )
    sentence, grammar = " ".join(words.split()[: 14 if scale == 1 else 20]), dsl.load(NP_PP)
    search = grammar.comprehend_all(sentence)
    size = f"{len(list(search))} readings, {search.summary.nodes} nodes"
    command = ["comprehend", NP_PP, sentence, "--all", "--trace", folder / "a.html"]
    typed = [NP_PP, sentence, f":trace {folder / 'b.html'}"]
    return Case(size, lambda: trace_page(grammar, sentence, every=True), command, None, typed)


def composing(folder: Path, scale: int) -> Case:
    scenes = [make_scene(Random(seed)) for seed in range(20 * scale)]

    def compose() -> None:
        for scene in scenes:
            list(islice(Composer(WORLD.ontology).compose(Goal(["number"], [scene], [2])), 1))

    typed = [line for seed in range(len(scenes)) for line in (f":scene {seed}", ":compose 2")]
    return Case(f"{len(scenes)} scenes", compose, None, None, ["clevr", *typed])


def reporting(folder: Path, scale: int) -> Case:
    """Resuming a finished experiment only writes its report again."""
    out, call = folder / "played", ["play", "elicitation", "--games", 2000, "--set", "tests=0"]
    process([*call, "--seed", 77, "--out", out], None)
    for k in range(1, scale):
        shutil.copytree(out / "run-0", out / f"run-{k}")
    plan = json.loads((out / "experiment.json").read_text())
    plan["options"]["runs"] = scale
    (out / "experiment.json").write_text(json.dumps(plan))
    summary = json.loads((out / "summary.json").read_text())

    def write() -> str:
        runs = [report.SavedRun(out / f"run-{k}", {}) for k in range(scale)]
        return report.page(summary, elicitation.sections(runs))

    size = f"{scale} run{'s' * (scale > 1)} of 2,000 games"
    return Case(size, write, ["play", "elicitation", "--resume", "--out", out])


def _game(name: str, usual: int) -> Callable[[Path, int], Case]:
    def case(folder: Path, scale: int) -> Case:
        command = ["play", name, "--games", usual * scale, "--seed", 77, "--out", folder / "run"]
        return Case(f"{usual * scale:,} games", None, command)

    return case


def mining(folder: Path, scale: int) -> Case:
    import neural

    name = "en_ewt-ud-dev.conllu.gz" if scale == 1 else "en_ewt-ud-train.rebuilt.conllu.gz"
    corpus = clevr_data().parent / "english" / "ud_ewt" / name
    inventory = neural.Inventory(dsl.load("argument-structure"))
    return Case(
        f"{sum(1 for _ in neural.read_trees(corpus)):,} sentences",
        lambda: neural.mine(neural.read_trees(corpus), inventory, folder / "a"),
        ["neural", "mine", corpus, "--out", folder / "b"],
    )


FEATURES = {
    **{f.__name__: f for f in (loading, writing, checking, defining, comprehending, formulating)},
    **{f.__name__: f for f in (asking, listed, characters, categories, tracing, composing, mining)},
    **{name: _game(name, 1000) for name in ("naming", "elicitation", "reference", "grounded")},
    "reporting": reporting,
}


def rows(names: list[str]) -> Iterator[list[Any]]:
    for name in names:
        for scale in (1, 10):
            with TemporaryDirectory() as folder:
                case = FEATURES[name](Path(folder), scale)
                api = timed(case.api)[0] / 1e3 if case.api else ""
                command = process(case.command, case.lines) if case.command else ("", "")
                repl = process(["repl", case.repl[0]], case.repl[1:])[0] if case.repl else ""
                if (summary := Path(folder, "run", "summary.json")).exists():
                    api = float(json.loads(summary.read_text())["seconds"])
                yield [name.capitalize(), case.size, api, command[0], repl, command[1]]


if __name__ == "__main__":
    header = ["Feature", "Size", "Python", "Command", "REPL", "Command's peak MB"]
    table(header, rows(sys.argv[1:] or list(FEATURES)))
