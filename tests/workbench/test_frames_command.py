import csv
import json

import pytest
from click.testing import CliRunner

from dsl.treebanks import spacy
from dsl.treebanks.conllu import read_conllu
from dsl.treebanks.trees import text_of
from tests.games.treebank import corpus, sentence
from workbench.cli import fcg
from workbench.repl.commands import execute
from workbench.repl.session import Session

DITRANSITIVE = "nsubj.arg0+iobj.arg2+obj.arg1"


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(fcg, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def objects(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    (folder / "train.conllu").write_text(corpus(400).replace("pen", "<b>pen"))
    (folder / "test.conllu").write_text(corpus(16, seed=1))
    run("learn", folder / "train.conllu", "--out", folder / "out")
    return folder


@pytest.fixture
def grammar(folder):
    return folder / "out/grammar.cxn"


@pytest.fixture
def trees(folder):
    return folder / "test.conllu"


@pytest.fixture
def parser(monkeypatch, trees):
    """It knows the sentences of the test corpus, and gives their trees."""
    known = {text_of(x.tree): x.tree for x in read_conllu(trees)}

    class Parser:
        def parse(self, texts):
            return (known[text] for text in texts)

        split = parse

    monkeypatch.setattr(spacy, "parser", lambda name: Parser())
    return [*known]


def test_learning_writes_a_sound_grammar_and_its_constructicon(folder, grammar):
    summary = json.loads((folder / "out/summary.json").read_text())
    assert summary["held_out"]["sentences"] == 40 and summary["seconds"] > 0
    assert summary["held_out"]["overall"]["f1"] == 1
    page = (folder / "out/report.html").read_text("utf-8")
    row = page[page.index(f"<summary>{DITRANSITIVE}<") :].partition("</tr>")[0]
    *_, attracts, repels = row.split("<td")
    assert "send" in attracts and "break" in repels and "SEND [ARG2 " in row
    assert "&lt;b&gt;pen" in page and "<b>pen" not in page
    assert run("check", grammar).output == ""
    assert "no solution" in run("formulate", grammar, "((frame a b))", status=1).output


def test_comprehending_trees(grammar, trees):
    found = objects(run("comprehend", grammar, "--conllu", trees, "--json"))
    assert [x["id"] for x in found] == [f"s{i}" for i in range(1, 17)]
    want, sing = found[6]["frames"]
    assert (want["predicate"], want["roleset"], sing["predicate"]) == (2, "want.01", 4)
    assert [(x["label"], x["head"], x["text"]) for x in want["roles"]][1] == ("ARG1", 4, "to sing")
    shown = run("comprehend", grammar, "--conllu", trees, "--sentence", "s7", "--tree").output
    assert "    ARG1  to sing\n" in shown and "xcomp^nsubj.arg0-cxn" in shown
    shared = objects(run("comprehend", grammar, "--conllu", trees, "--json", "--jobs", 2))
    assert [x["frames"] for x in shared] == [x["frames"] for x in found]


def test_a_sentence_that_is_too_long_does_not_stop_the_rest(grammar, tmp_path):
    (path := tmp_path / "a.txt").write_text(sentence("a/X/0/root " * 501) + corpus(1))
    long, short = objects(run("comprehend", grammar, "--conllu", path, "--json", status=1))
    assert (long["status"], long["frames"], len(short["frames"])) == ("error", [], 1)


def test_raw_text(grammar, trees, parser, tmp_path):
    found = objects(run("comprehend", grammar, "--json", stdin="\n".join(parser[:2])))
    assert [(x["input"], len(x["frames"])) for x in found] == [(text, 1) for text in parser[:2]]
    (scores,) = objects(run("evaluate", grammar, trees, "--spacy", "any", "--json"))
    assert scores["overall"]["f1"] == 1
    run("learn", trees, "--spacy", "any", "--out", tmp_path / "out", "--held-out", 0)
    assert "obl/to.arg2-cxn" in (tmp_path / "out/grammar.cxn").read_text()


def test_evaluating_says_what_is_wrong(grammar, trees, tmp_path):
    (path := tmp_path / "a.conllu").write_text(trees.read_text().replace("ARGM-TMP", "ARG4"))
    output = run("evaluate", grammar, path, "--each", "--given-predicates", status=1).output
    assert "s4\n    found    word 2: ARGM-TMP is word 5\n    expected word 2: ARG4 is" in output
    assert "arguments       95.00%   95.00%   95.00%        40" in output


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (f"--construction {DITRANSITIVE}", "s1 s2 s9 s10"),
        ("--construction *IOBJ* --role arg2:upos=PRON", "s1 s9"),
        ("--role ARG2:marker=to,relation=obl", "s3 s11"),
        ("--roleset give_up.*", "s6 s14"),
        ("--lemma break --role ARG0 --role ARGM-*:text=*winter", "s4 s12"),
        ("--lemma sing --first 1", "s7"),
        ("--lemma s?ng", ""),
    ],
)
def test_finding(grammar, trees, query, names):
    found = objects(run("find", grammar, trees, "--json", *query.split()))
    assert [hit["id"] for hit in found] == names.split()


def test_a_concordance_and_a_table(grammar, trees, tmp_path):
    lines = run("find", grammar, trees, "--lemma", "break").stdout.splitlines()
    assert len(lines) == 4 and len({line.index("] break [") for line in lines}) == 1
    (path := tmp_path / "a.conllu").write_text(corpus(5).replace("\tpen\t", "\t=1+1\t"))
    rows = list(csv.DictReader(run("find", grammar, path, "--csv").stdout.splitlines()))
    assert rows[3]["ARGM-TMP"] == "in winter"
    assert "'=1+1" in [row["ARG1"] for row in rows]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("find GRAMMAR TREES --construction obj.arg7", "did you mean obj.arg1-cxn?"),
        ("find GRAMMAR TREES --role ARG2=her", "as in ARG2:upos=pron"),
        ("find demo TREES", "not one over dependency trees"),
        ("comprehend demo --conllu TREES", "not one over dependency trees"),
        ("comprehend GRAMMAR --conllu TREES --sentence 99", "there is no sentence"),
        ("comprehend GRAMMAR --conllu TREES --trace a.html", "--sentence picks one"),
        ("comprehend GRAMMAR --conllu TREES hello", "not both"),
        ("learn TREES --notation term --out new", "are not for trees"),
    ],
)
def test_bad_calls(grammar, trees, call, message):
    arguments = [{"GRAMMAR": grammar, "TREES": trees}.get(x, x) for x in call.split()]
    assert message in run(*arguments, status=2).output


def test_the_repl_and_the_trace(grammar, trees, parser, tmp_path):
    said = []
    session = Session(str(grammar), None, "utf-8", said.append)

    def typed(line):
        said.clear()
        execute(session, line)
        assert not session.failed, said
        return "\n".join(said)

    assert "ARGM-TMP  in winter" in typed(f":conllu {trees} 4")
    assert "obl/in.argm-tmp-cxn  break, winter" in typed(":steps")
    assert "which is not above 0" in typed(":why-not obl/in.argm-loc")
    assert "and nsubj.arg0+obj.arg1-cxn shut it out" in typed(":why-not obj.arg1")
    assert "expected iobj, found" in typed(":why-not iobj.arg2")
    typed("(link argm-loc-filler word=winter 30)")
    assert "+30.00  argm-loc-filler with word=winter" in typed(":why-not obl/in.argm-loc")
    assert "ARG1  to sing" in typed(parser[6])
    typed(f":trace {tmp_path / 'a.html'}")
    assert parser[6] in (tmp_path / "a.html").read_text("utf-8")


def test_the_grammar_of_neural_finds_its_frames_the_same_way(trees):
    query = "--construction", "ditransitive*", "--role", "recipient:upos=pron", "--json"
    found = objects(run("find", "argument-structure", trees, *query))
    assert [hit["id"] for hit in found] == ["s1", "s9"]
    assert [role["label"] for role in found[0]["roles"]] == ["agent", "recipient", "theme"]


def test_raw_text_goes_out_in_passages_and_is_numbered_through(grammar, parser, trees, tmp_path):
    (text := tmp_path / "a.txt").write_text("\n\n".join(parser * 5))
    found = objects(run("comprehend", grammar, "--text", text, "--json"))
    assert [(x["id"], x["input"]) for x in found] == [
        (f"a.txt#{i}", sentence) for i, sentence in enumerate(parser * 5, 1)
    ]
    hits = objects(run("find", grammar, trees, text, "--json"))
    assert (hits[0]["id"], hits[-1]["id"]) == ("s1", found[-1]["id"])
