"""From text to form and back: every reading is open, and what is written can be read."""

import threading
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dsl
from fcg import InputError, Settings, tokenise
from fcg.logic import Text, equivalent, show
from workbench.explaining import failures


def lexicon(words, configuration="(:fold-case . t)", rest=""):
    """Each word means (wN ?x), by its place in the list."""
    entries = [
        f"""(def-fcg-cxn w{i} ((?w (cat w) (args (?x)) (left ?w) (right ?w)) <-
              (?w (HASH meaning ((w{i} ?x))) -- (HASH form ((string ?w {show(Text(word))}))))))"""
        for i, word in enumerate(words)
    ]
    opening = f"(def-fcg-constructions g :fcg-configurations ({configuration}))"
    return dsl.loads(opening + "".join(entries) + rest)


def readings(grammar, text):
    return [" ".join(sorted(p[0] for p in r.meaning)) for r in grammar.comprehend_all(text)]


# A construction that is no phrase sends every input to the search, and not to the chart.
SEARCHED = "(def-fcg-cxn never (<- (?u (meaning ((none))) -- (meaning ((none))))))"
BOTH_WAYS = pytest.mark.parametrize("rest", ["", SEARCHED], ids=["chart", "search"])


@BOTH_WAYS
def test_entries_that_differ_in_case_are_all_read_and_the_typed_one_first(rest):
    grammar = lexicon(
        ["May", "may"], rest=rest + '(def-phrase ask :meaning ((ask ?x)) :form ("may we"))'
    )
    assert readings(grammar, "may") == ["w1", "w0"]
    assert readings(grammar, "May") == ["w0", "w1"]
    assert readings(grammar, "MAY WE") == ["ask"]


@BOTH_WAYS
def test_a_text_is_split_in_every_way_that_entries_allow(rest):
    grammar = lexicon(
        ["sat.", "sat", ".", "New York", "new", "york"],
        '(:fold-case . t) (:punctuation . ".")',
        rest,
    )
    assert readings(grammar, "sat.") == ["w0", "w1 w2"]
    assert readings(grammar, "sat .") == ["w1 w2"]
    assert readings(grammar, "new \u00a0York") == ["w3", "w4 w5"]
    assert [r.tokens for r in grammar.comprehend_all("sat.")] == [["sat."], ["sat", "."]]


def test_one_full_stop_can_end_a_word_and_the_sentence():
    grammar = lexicon(
        ["etc."],
        '(:punctuation . ".") (:end-mark . ".")',
        '(def-phrase s :form ((?w (cat w)) "."))',
    )
    assert grammar.comprehend("etc.").applied == ["w0", "s"]


WEIGHT = """(def-fcg-constructions g :fcg-configurations ((:punctuation . ".,") (:fold-case . t)))
(def-fcg-cxn weight (<- (?u (HASH meaning ((kilos ?n))) --
  (HASH form ((string ?a ?n) (string ?b "kg") (string ?c ".") (meets ?a ?b) (meets ?b ?c))))))"""


@pytest.mark.parametrize("amount", ["7.25", "1,286.5", "U.S.", "Many"])
def test_an_open_word_may_have_punctuation_and_capitals_in_it(amount):
    grammar = dsl.loads(WEIGHT)
    text = grammar.formulate([("kilos", Text(amount))]).text
    assert text == f"{amount} kg."
    assert (("kilos", Text(amount)),) in [r.meaning for r in grammar.comprehend_all(text)]


def test_formulation_never_drops_a_word():
    grammar = dsl.loads(WEIGHT)
    assert [grammar.formulate(f"(kilos {n})").text for n in ("7", "2.5", "ten")] == [
        "7 kg.",
        "2.5 kg.",
        "Ten kg.",
    ]
    for meaning in ("(kilos ?n)", "(kilos (a b))"):
        failure = grammar.formulate(meaning)
        assert failures.reason(failure, grammar) == "no solution; a word is left without its text"


@pytest.mark.parametrize(
    ("entry", "typed"),
    [
        ("won't", "won’t"),
        ("aujourd’hui", "Aujourd'hui"),
        ("straße", "STRASSE"),
        ("οδός", "ΟΔΌΣ"),
        ("iki", "İki"),
        ("ılık", "Ilık"),
        ("İzmir", "izmir"),
        ("dog", "d\u00adog\u200e"),
        ("café", "\ufeffcafe\u0301"),
    ],
)
@pytest.mark.parametrize("form", ["tokens", "characters"])
def test_ways_of_typing_a_word_that_make_no_difference(entry, typed, form):
    grammar = dsl.loads(
        f"(def-fcg-constructions g :fcg-configurations ((:fold-case . t) (:form . :{form})))"
        f'(def-phrase w :meaning ((w ?x)) :form ("{entry}"))'
    )
    assert readings(grammar, typed) == ["w"]


def test_a_named_language_decides_about_the_dotless_i():
    turkish = lexicon(["iki", "ılık", "ilik"], '(:fold-case . t) (:language . "tr-TR")')
    assert [turkish.formulate(f"(w{i} a)").text for i in (0, 1)] == ["İki", "Ilık"]
    assert (readings(turkish, "ILIK"), readings(turkish, "İLİK")) == (["w1"], ["w2"])
    english = lexicon(["ılık", "ilik"], "(:fold-case . t) (:language . en)")
    assert readings(english, "ILIK") == ["w1"]


def test_an_entry_keeps_the_invisible_characters_that_it_holds():
    grammar = lexicon(["می\u200cرود", "میرود", "dog"])
    assert [readings(grammar, x) for x in ("می\u200cرود", "میرود", "do\u200cg")] == [
        ["w0"],
        ["w1"],
        ["w2"],
    ]


@pytest.mark.parametrize("gap", ["  ", "\u00a0", "\t", " \u200e\u2009"])
def test_white_space_between_characters_is_one_space(gap):
    turkish = dsl.load("turkish")
    clean = turkish.comprehend("çocuk kitabı okudu").meaning
    assert clean and turkish.comprehend(f"{gap}çocuk{gap}kitabı okudu{gap}").meaning == clean


def test_a_message_tells_apart_two_words_that_look_the_same():
    demo = dsl.load("demo")
    reason = failures.reason(demo.comprehend("the dоg"), demo)
    assert '"dоg" with U+043E CYRILLIC SMALL LETTER O (nearest: "dog")' in reason


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ('say " hi " now', 'say "hi" now'),
        ("say “ hi , you ” .", "say “hi, you”."),
        ("sag „ hallo “ jetzt", "sag „hallo“ jetzt"),
        ("sag » hallo « jetzt", "sag »hallo« jetzt"),
        ("he said ' no ' twice", "he said 'no' twice"),
        ("l ' ami d ' anne", "l'ami d'anne"),
        ("l' ami", "l'ami"),
        ("john 's dog", "john's dog"),
        ("the dogs ' bowls", "the dogs' bowls"),
        ("well - read", "well-read"),
        ("costs $ 4 or 3 €", "costs $4 or 3 €"),
        ("a ( b ) + c !", "a (b) + c!"),
        ("¿ qué ?", "¿qué?"),
    ],
)
def test_punctuation_is_spaced_as_people_write_it(tokens, text):
    marks = show(Text("\"„«»'-.!,$€()+¿?"))
    grammar = dsl.loads(
        f"(def-fcg-constructions g :fcg-configurations ((:punctuation . {marks})))"
        f"(def-phrase p :meaning ((p ?x)) :form ({show(Text(tokens))}))"
    )
    assert grammar.formulate("(p a)").text == text
    assert grammar.comprehend(text)


def stem(pattern):
    return dsl.loads(f"""(def-fcg-cxn past (<- (?u (HASH meaning ((past ?stem))) --
      (HASH form ((sequence (regex {show(Text(pattern))} ?stem) ?a ?b)
                  (sequence "ed" ?b ?c))))))""")


def test_a_regular_expression_offers_the_match_that_its_neighbour_needs():
    assert stem("[a-z]+").comprehend("needed").meaning == (("past", Text("need")),)
    assert stem("[a-z]+?").comprehend("jumped").meaning == (("past", Text("jump")),)
    assert not stem(r"[a-z]+\b").comprehend("jumped")


def test_a_regular_expression_holds_in_formulation():
    assert stem("[a-z]+").formulate('(past "jump")').text == "jumped"
    assert stem("[a-z]+(?=ed)").formulate('(past "jump")').text == "jumped"
    assert stem("[a-z]+").formulate('(past "42")').status == "no-solution"


def test_a_regular_expression_has_its_time_limit_in_any_thread():
    errors = []

    def run():
        with pytest.raises(InputError, match="takes more than") as raised:
            stem("(a|aa)+$").comprehend("a" * 80 + "b", max_seconds=0.05)
        errors.append(raised)

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(60)
    assert errors


def test_two_variables_are_two_things_unless_the_grammar_says_otherwise():
    grammar = dsl.loads("""(def-phrase self :meaning ((wash ?x ?x)) :form ("washes himself"))
                           (def-phrase red :meaning ((hue ?x red)) :form ("red"))""")
    assert grammar.formulate("(wash ?a ?b)").status == "no-solution"
    assert grammar.formulate("(hue a ?open)").text == "red"
    grammar.settings = replace(grammar.settings, distinct_variables=False)
    assert grammar.formulate("(wash ?a ?b)").text == "washes himself"
    assert dsl.loads(dsl.dumps(grammar)) == grammar
    grammar.settings = replace(grammar.settings, distinct_variables=True)
    assert grammar.formulate("(hue a ?open)").status == "no-solution"


def test_tokenise_gives_the_usual_reading():
    folding = Settings(fold_case=True, punctuation="+?", end_mark="?")
    assert tokenise("Is c++ Fun", folding, ["C++"]) == ["is", "C++", "fun", "?"]


MARKS = ".,'’\"“”-$(?¿。"
ENTRIES = st.lists(
    st.text("aAbsSßiIıİéσΣςЖж狗7.,'’\"“-$(?¿。\u200c ", min_size=1, max_size=4).filter(str.strip),
    min_size=1,
    max_size=5,
    unique=True,
)


@settings(max_examples=300)
@given(ENTRIES, st.data())
@pytest.mark.parametrize("characters", [False, True], ids=["tokens", "characters"])
def test_whatever_a_grammar_formulates_it_comprehends_as_that_meaning(characters, entries, data):
    marks = "".join(sorted(data.draw(st.sets(st.sampled_from(MARKS)))))
    configuration = [
        f"(:fold-case . {data.draw(st.sampled_from(['t', 'nil']))})",
        f"(:punctuation . {show(Text(marks))})",
        f'(:language . "{data.draw(st.sampled_from(["", "tr", "fr"]))}")',
        "(:top (cat s))",
    ]
    gap = data.draw(st.sampled_from(['""', '" "'])) if characters else '""'
    row = f" {gap} ".join(f"(?w{i} (cat w) (args (?x{i})))" for i in range(3))
    sentence = f"(def-phrase s :features ((cat s)) :meaning ((row ?x0 ?x1 ?x2)) :form ({row}))"
    if characters:
        words = [
            f"(def-phrase w{i} :features ((cat w) (args (?x))) :meaning ((w{i} ?x))"
            f" :form ({show(Text(x))}))"
            for i, x in enumerate(entries)
        ]
        grammar = lexicon(
            [], " ".join(configuration) + "(:form . :characters)", sentence + "".join(words)
        )
    else:
        grammar = lexicon(entries, " ".join(configuration), sentence)
    chosen = [data.draw(st.integers(0, len(entries) - 1)) for _ in range(3)]
    meaning = dsl.read_meaning("(row ?a ?b ?c) (w{} ?a) (w{} ?b) (w{} ?c)".format(*chosen))
    text = grammar.formulate(meaning).text
    assert any(equivalent(r.meaning, meaning) for r in grammar.comprehend_all(text)), text
