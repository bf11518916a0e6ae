import doctest
import itertools
from pathlib import Path
from random import Random

import numpy as np
import pytest

import games
from benchmarks import pair_corpora
from dsl import Corpus, Notation, Pair
from fcg import InputError
from games.induction import Entry, Rule, alignment, anchors, graphs, sequences, training
from games.induction import text as spelling
from games.induction.exceptions import miscut
from games.induction.graphs import graphs_of
from games.induction.rules import Derivation, canonical, variable

COMMANDS = Path(__file__).parents[2] / "examples/commands.csv"
NOUNS = {"cat": "felix", "dog": "canis", "owl": "bubo", "polar bear": "ursus", "fox": "vulpes"}
VERBS = {"sees": "video", "bites": "mordeo", "likes": "amo"}


def corpus(name, rows):
    notation = Notation(name)
    return Corpus(notation, [Pair(u, notation.read(m), m) for u, m in rows], [])


def story(random, depth, notation):
    """A sentence with so many relative clauses. No word is spelled like its meaning."""
    nouns, verbs = random.choices([*NOUNS], k=depth + 2), random.choices([*VERBS], k=depth + 1)
    text = f"the {nouns[0]} " + " that ".join(
        f"{v} the {n}" for v, n in zip(verbs, nouns[1:], strict=True)
    )
    things, acts = [NOUNS[noun] for noun in nouns], [VERBS[verb] for verb in verbs]
    if notation == "predicates":
        facts = [f"({act} ?e{i} ?x{i} ?x{i + 1})" for i, act in enumerate(acts)]
        return text, "(" + " ".join([*facts, *(f"({x} ?x{i})" for i, x in enumerate(things))]) + ")"
    if notation == "term":
        inner = things[-1]
        for i in range(depth, 0, -1):
            inner = f"such({things[i]}, {acts[i]}_of({inner}))"
        return text, f"{acts[0]}({things[0]}, {inner})"
    inner = f"(x{depth + 1} / {things[-1]})"
    for i in range(depth, 0, -1):
        inner = f"(x{i} / {things[i]} :ARG0-of (e{i} / {acts[i]} :ARG1 {inner}))"
    return text, f"(e0 / {acts[0]} :ARG0 (x0 / {things[0]}) :ARG1 {inner})"


def stories(notation, count, depths, seed=0):
    random = Random(seed)
    return [story(random, random.choice(depths), notation) for _ in range(count)]


def learned(name, rows, **options):
    return games.learn(corpus(name, rows), held_out=0, **options)


@pytest.mark.parametrize("module", [alignment, anchors, graphs, sequences, spelling])
def test_worked_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize("notation", ["predicates", "term", "penman"])
def test_recursion_goes_deeper_than_it_was_heard(notation):
    grammar = learned(notation, stories(notation, 150, [0, 1, 2])).grammar
    figures = games.evaluate(grammar, corpus(notation, stories(notation, 10, [3, 4], 1))).to_json()
    assert figures["accuracy_without_repairs"] == figures["same_words"] == 1
    assert len(grammar) < 40


def test_any_word_order_and_a_script_without_spaces():
    letters = {}

    def written(text):
        return "".join(
            letters.setdefault(x, chr(0x4E00 + len(letters))) for x in text.split()[::-1]
        )

    rows = [(written(text), meaning) for text, meaning in stories("term", 170, [0, 1, 2])]
    grammar = learned("term", rows[:150]).grammar
    assert grammar.settings.form == "characters"
    assert games.evaluate(grammar, corpus("term", rows[150:])).to_json()["same_words"] == 1


def test_wrong_and_contradictory_pairs_do_not_derail_it():
    rows = stories("term", 300, [0, 1, 2])
    wrong = [(text, other) for (text, _), (_, other) in zip(rows[:30], rows[100:], strict=False)]
    result = learned("term", wrong + rows[15:])
    unseen = corpus("term", stories("term", 40, [1, 2, 3], 1))
    assert games.evaluate(result.grammar, unseen).accuracy == 1
    odd = {(pair.utterance, pair.written) for pair in result.set_aside}
    assert len(odd) >= 20 and odd <= {*wrong}


def things(random, source="all"):
    """A noun with up to two adjectives, and its filters."""
    words = [
        random.choice(x)
        for x in (["big", "tiny"], ["red", "blue", "gray"])
        if random.random() < 0.6
    ]
    words.append(random.choice(["cube", "ball", "cone"]))
    for word in reversed(words):
        source = f"filter({source}, {word})"
    return " ".join(words), source


def test_a_hole_and_a_phrase_go_where_they_were_never_heard():
    random = Random(0)
    words = {"count": "how many", "exist": "is any", "alike": "shaped like"}

    def question(frame, link, relation, displaced=False):
        landmark, inner = things(random)
        text, outer = things(random, f"{relation}({inner})")
        text = f"{words[frame]} {text} {link} {words.get(relation, relation)}"
        text = f"take a {landmark} ; {text} it" if displaced else f"{text} the {landmark}"
        return text, f"{frame}({outer})"

    links = ["that is", "standing", "lying"]
    rows = [(f"how many {x}", f"count({m})") for x, m in (things(random) for _ in range(60))]
    for relation in ["behind", "above", "near"] * 15:
        rows += [question(y, x, relation) for y in ("count", "exist") for x in ["", *links]]
        rows += [question("count", x, relation, displaced=True) for x in ("", "standing")]
        rows += [question("count", x, "alike") for x in links[:2]]
    grammar = learned("term", rows, loose=False).grammar
    new = [question("exist", "that is", "behind", True), question("exist", "lying", "alike")]
    figures = games.evaluate(grammar, corpus("term", new)).to_json()
    assert figures["accuracy_without_repairs"] == 1
    assert len(grammar) < 40


def test_articles_and_adjectives_agree_with_their_noun():
    random, rows = Random(0), []
    nouns = {"cubo": "o", "cono": "o", "bola": "a", "caja": "a"}
    frames = {
        "toma": {"o": "toma el", "a": "toma la"},
        "busca": {"o": "busca un", "a": "busca una"},
    }
    for _ in range(300):
        noun, verb = random.choice([*nouns]), random.choice([*frames])
        ending, text, meaning = nouns[noun], noun, f"filter(all, {noun})"
        for stems in (["roj", "negr"], ["pequeñ", "larg"]):
            if random.random() < 0.6:
                stem = random.choice(stems)
                text, meaning = f"{text} {stem}{ending}", f"filter({meaning}, {stem})"
        rows.append((f"{frames[verb][ending]} {text}", f"{verb}({meaning})"))
    grammar = learned("term", rows, loose=False).grammar
    assert {(grammar.formulate(m).text.lower(), m) for _, m in {*rows}} == {*rows}


def test_constants_in_predicates_become_words():
    pairs = [*itertools.product(["robot", "cart", "drone"], ["kitchen", "hall", "yard"])]
    rows = [(f"send the {a} to the {b}", f"((move {a} {b}))") for a, b in pairs]
    grammar = learned("predicates", rows[:-1]).grammar
    assert repr(grammar.comprehend(rows[-1][0]).meaning) == rows[-1][1]
    assert grammar.formulate(rows[-1][1]).text.lower() == rows[-1][0]


def test_a_subterm_that_is_said_once_is_shared():
    rows = [
        (f"{who} {verb}s to {act}", f"{verb}({who}, {act}({who}))")
        for who, verb, act in itertools.product(
            ["Ann", "Bo", "Cy"], ["want", "hope"], ["run", "nap"]
        )
    ]
    grammar = learned("term", rows[:-1]).grammar
    assert Notation("term").write(grammar.comprehend(rows[-1][0]).meaning) == rows[-1][1]
    assert grammar.formulate(rows[-1][1]).text == rows[-1][0]


def test_sequences_with_repeats_and_copies():
    words = {"dax": "R", "wif": "G", "lug": "B", "zup": "Y"}
    simple = [*words.items(), *((f"{a} fep", f"{x} {x} {x}") for a, x in words.items())]
    rows = [
        (f"{a} blicket {b}", f"{x} {y} {x}")
        for (a, x), (b, y) in itertools.permutations(words.items(), 2)
    ]
    rows += [
        (f"{a} kiki {b}", f"{y} {x}") for a, x in simple for b, y in words.items() if y != x[0]
    ]
    known = [row for row in simple + rows if "zup" not in row[0]]
    grammar = learned("sequence", [*known, ("zup", "Y")]).grammar
    figures = games.evaluate(grammar, corpus("sequence", [x for x in rows if x not in known]))
    assert figures.coverage == figures.accuracy == figures.round_trip == 1


def test_a_gap_in_a_paradigm_is_filled_and_an_unknown_name_is_guessed():
    grammar, term = games.learn(COMMANDS, held_out=0).grammar, Notation("term")
    for text, status, meaning in [
        ("Switch the heater on", "ok", "on(heater)"),
        ("is the telly off", "ok", "check(off(television))"),
        ("Turn on the oven", "repaired", "on(oven)"),
    ]:
        result = grammar.comprehend(text)
        assert (result.status, term.write(result.meaning)) == (status, meaning)
    assert grammar.formulate("check(on(radio))").text == "Is the radio on?"


def test_teaching_keeps_edits_and_puts_new_words_where_old_ones_go(tmp_path):
    edit = '; mine\n(def-phrase x :form ("oven") :meaning ((stove ?a))'
    edit += " :features ((cat lamp-cat) (args (?a))))"
    (path := tmp_path / "old.cxn").write_text(old := games.learn(COMMANDS, held_out=0).text + edit)
    rows = [
        ("Turn on the kettle", "on(kettle)"),
        ("Dim the lamp", "dim(lamp)"),
        ("Dim the television", "dim(television)"),
        ("Shut the radio", "off(radio)"),
    ]
    result = learned("term", rows, start=path)
    assert result.text.startswith(old)
    rows += [
        ("Is the kitchen kettle off?", "check(off(in(kettle, kitchen)))"),
        ("Dim the oven and shut the door", "both(dim(stove), close(door))"),
    ]
    figures = games.evaluate(result.grammar, corpus("term", rows))
    assert figures.coverage == figures.accuracy == figures.round_trip == 1
    assert games.evaluate(result.grammar, COMMANDS).accuracy == 1
    with pytest.raises(InputError, match="only a learned grammar"):
        learned("term", rows, start="demo")


def test_loose_constructions_understand_new_wordings_and_do_not_speak():
    grammar = games.learn(COMMANDS, held_out=0, loose=True).grammar
    result = grammar.comprehend("open the blinds please")
    assert (result.status, Notation("term").write(result.meaning)) == ("ok", "open(blinds)")
    said = grammar.formulate("open(blinds)")
    assert said.text == "Open the blinds"
    assert all(grammar[name].sets == ("cxn",) for name in said.applied)


def test_a_slow_machine_learns_the_same_grammar(monkeypatch):
    def outcome():
        result = games.learn(COMMANDS)
        return result.text, [verdict.status for verdict in result.held_out.verdicts]

    usual, clock = outcome(), itertools.count(step=0.05)
    monkeypatch.setattr("fcg.search.budget.monotonic", lambda: next(clock))
    assert outcome() == usual


def test_the_table_of_spans_adds_up_all_derivations():
    a, b = variable(0), variable(1)
    parts = [
        Entry("x", Rule(("x",), (("x", a),), (a,)), "utterance"),
        *(Entry(f, Rule(("f",), (), ()), f) for f in "fg"),
        *(
            Entry(f, Rule((0, 1), ((f, a, b),), (a,), ((), (b,))), "utterance", (f, "utterance"))
            for f in "fg"
        ),
    ]
    (graph,) = graphs_of([Notation("term").read("f(f(x))")])
    batch = training._InsideOutside(
        [training._Hypergraph(training._PartFinder(parts), ("f", "f", "x"), graph)]
    )
    factors = np.array([1.0, 1, 1, 1, 3, 1])  # so each "f" is read rightly three times in four
    assert batch.expected(factors, rivals=0)[1:] == pytest.approx([1, 2, 0, 2, 0])
    assert batch.expected(factors, rivals=1)[1:] == pytest.approx([0, 0.5, -0.5, 0.5, -0.5])


def test_real_commands(data):
    train, test = pair_corpora.scan("add_jump")
    grammar = games.learn(train._replace(pairs=train.pairs[::5]), held_out=0).grammar
    figures = games.evaluate(grammar, test._replace(pairs=test.pairs[::400]))
    assert figures.accuracy == figures.round_trip == 1


def test_a_hole_that_a_common_rule_passes_up_once_is_a_miscut():
    def behind(hole=""):
        meaning = [(("behind", None, None), "ab")]
        return canonical(["behind", 0], meaning, "a" + hole, ["b" + hole], lambda _: "set")

    whole, holed = Derivation(behind(), []), Derivation(behind("h"), [])
    assert miscut([whole] * 300 + [holed]) == [False] * 300 + [True]
    assert not any(miscut([whole] * 300 + [holed] * 10))
