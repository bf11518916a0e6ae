import gzip
import json

import pytest

import dsl
from dsl import Notation
from fcg import InputError

WRITTEN = [
    ("term", "answer(population(cityid('new york', _)))"),
    ("term", "eat ( agent = * cat , theme = cake ( nmod . on = Table ) )"),
    ("term", 'say("a \\"b\\"", stop())'),
    ("sequence", "I_TURN_LEFT I_JUMP I_JUMP"),
    ("penman", "(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))"),
    ("predicates", '((dog ?x) (name ?x "Rex"))'),
]


@pytest.mark.parametrize(("name", "text"), WRITTEN)
def test_a_notation_is_recognised_and_writes_what_it_has_read(name, text):
    notation = Notation.guessed([text])
    assert notation.name == name
    assert notation.write(notation.read(text)) == text


@pytest.mark.parametrize("text", ["", "f(", "f(a))", "f('a)", "f(a b, )x", "f(" * 300 + ")" * 300])
def test_a_bad_term_is_refused(text):
    with pytest.raises(InputError):
        Notation("term").read(text)


def test_an_abstraction_over_one_name_is_that_name():
    term = Notation("term")
    text = "LAMBDA a . LAMBDA e . see . agent ( e , a ) AND see . theme ( e , a )"
    assert term.write(term.read(text)) == "see"


def test_what_is_shared_or_repeated_matches_its_copies():
    term, sequence = Notation("term"), Notation("sequence")
    shared = dsl.read_meaning("((want ?e ?x ?r) (run ?r ?x) (boy ?x))")
    assert term.same(shared, term.read("want(boy, run(boy))"))
    assert not term.same(shared[:2], shared[:2])
    repeated = '((repeat ?a ?b ?c 2) (symbol ?a ?b "A") (symbol ?c ?d "B") (copy ?a ?b ?d ?e))'
    assert sequence.plain(dsl.read_meaning(repeated)) == sequence.read("A A B A")


SEQUENCES = """
(def-fcg-constructions g :fcg-configurations ((:notation :sequence) (:top (cat all))))
(def-phrase hop :features ((cat act) (args (?a ?b))) :meaning ((symbol ?a ?b "H")) :form ("hop"))
(def-phrase thrice :features ((cat all) (args (?a ?c))) :meaning ((repeat ?a ?b ?c 3))
  :form ((?x (cat act) (args (?a ?b))) "thrice"))
"""
TERMS = """
(def-fcg-constructions g :fcg-configurations ((:notation :term) (:top (cat all))))
(def-phrase boy :features ((cat noun) (args (?x))) :meaning ((boy ?x)) :form ("Tom"))
(def-phrase tries :features ((cat all) (args (?e))) :meaning ((try ?e ?x ?r) (run ?r ?x))
  :form ((?who (cat noun) (args (?x))) "tries to run"))
"""


@pytest.mark.parametrize(
    ("text", "meaning", "other", "said"),
    [
        (SEQUENCES, "H H H", "H H H H", "hop thrice"),
        (TERMS, "try(boy, run(boy))", "try(boy, run(girl))", "Tom tries to run"),
    ],
)
def test_a_grammar_formulates_copies_from_its_notation(text, meaning, other, said):
    grammar = dsl.loads(dsl.dumps(dsl.loads(text)))
    assert grammar.formulate(meaning).text == said
    assert grammar.formulate(other).status == "no-solution"
    heard = grammar.comprehend(said).meaning
    assert Notation.of(grammar.settings).write(heard) == meaning
    assert grammar.formulate(repr(heard)).text == said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "go home\tgo(me, home)\nstop\tstop\n"),
        (
            "a.csv",
            "\ufeffMy commands,,\r\n,,\r\nID,Meaning,Utterance\r\n"
            '1,"go(me, home)",go home\r\n2,stop,stop',
        ),
        ("a.csv", ";Sentence;Bedeutung\n;go home;go(me, home)\n\n;stop;stop\n"),
        (
            "a.jsonl.gz",
            '{"utterance": "go home", "meaning": "go(me, home)"}\n\n'
            '{"text": "stop", "meaning": "stop"}',
        ),
    ],
)
def test_pairs_read_alike_however_they_were_saved(tmp_path, name, text):
    content = text.encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    notation, pairs, faults = dsl.read_pairs(tmp_path / name)
    assert (notation, faults) == (Notation("term"), [])
    assert [(p.utterance, p.written) for p in pairs] == [
        ("go home", "go(me, home)"),
        ("stop", "stop"),
    ]


def test_a_bad_row_is_left_out_and_has_its_line(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,f(a)\nb,f(b)\nc,g(a, b)\nd,\ne,f(e)\n")
    corpus = dsl.read_pairs(path)
    assert [pair.utterance for pair in corpus.pairs] == ["a", "b", "e"]
    assert corpus.faults[0].startswith(f"{path}:3: ") and "needs quotes" in corpus.faults[0]
    assert corpus.faults[1] == f"{path}:4: this row has no meaning"
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"utterance": "a"}) + "\n{")
    with pytest.raises(InputError, match=r"a\.jsonl:1: expected an object"):
        dsl.read_pairs(path)


RANKED = """
(def-fcg-constructions g
  :fcg-configurations ((:ranking . :weights) (:top (cat all)) (:weak-links . -5)))
(def-phrase a :features ((cat strong)) :meaning ((a ?_x)) :form ("one") :score -9)
(def-phrase b :features ((cat weak)) :meaning ((b ?_x)) :form ("one") :score 0)
(def-phrase c :features ((cat weak)) :meaning ((c ?_x)) :form ("two") :cxn-set comprehension-only)
(link all strong 0)
(link all weak -6)
"""


def test_a_weak_link_is_a_last_resort_and_a_set_can_have_one_direction():
    grammar = dsl.loads(RANKED)
    assert [result.weight for result in grammar.comprehend_all("one")] == [-9, -6]
    assert grammar.comprehend("two").weight == -5.5
    assert grammar.formulate("((c x))").status == "no-solution"
    grammar.categories.link("all", "weak", -4)
    assert grammar.comprehend("one").weight == -4


def test_a_header_in_another_language_is_no_bad_row(tmp_path):
    (path := tmp_path / "a.csv").write_text("Satz;Bedeutung\nHund;(d / dog)\nKater;(c / cat)\n")
    corpus = dsl.read_pairs(path)
    assert ([pair.utterance for pair in corpus.pairs], corpus.faults) == (["Hund", "Kater"], [])
