import pytest
from click.testing import CliRunner

from dsl.checking.checker import check
from workbench.cli import fcg

BASE = """(def-fcg-constructions g {})
(for-each w ("dog" "cat") (def-phrase ${{w}}-cxn :features ((cat noun) (number sg) (args (?x)))
    :meaning ((p ?x)) :form ($w)))
(def-phrase the-cxn :features ((cat np)) :form ("the" (?n (cat noun) (number sg))))
{}
"""


@pytest.fixture
def findings(tmp_path):
    def run(text, options=""):
        (tmp_path / "g.cxn").write_text(BASE.format(options, text))
        return [(f.position.line, f.message) for f in check(tmp_path / "g.cxn")]

    return run


def test_a_sound_grammar(findings):
    assert (
        findings("(def-fcg-cxn c ((?u (a ?_x) (b ?b) (c ?any)) <- (?u (cat np) -- (cat np))))")
        == []
    )


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (
            '(def-phrase c :meaning ((q a)) :form ("c") :features\n((nubmer sg)))',
            6,
            "did you mean number?",
        ),
        (
            '(def-phrase c :meaning ((q a)) :form ("c") :features\n((cat nuon)))',
            6,
            "did you mean noun?",
        ),
        ('(def-phrase c :form ("c"\n(?n (cat noun) (args (?y)))))', 6, "?y is used only once"),
        (
            '(def-phrase c :meaning ((q ?thing))\n:features ((args (?thign))) :form ("c"))',
            6,
            "did you mean ?thing?",
        ),
        (
            '(def-phrase c :form ("c"\n(?v (cat verb))))',
            6,
            "can never apply: no construction gives a unit cat verb",
        ),
        (
            '(def-phrase c :features ((cat a)) :form ("c" (?v (cat a))))',
            5,
            "no construction that can apply",
        ),
        (
            '(def-fcg-cxn c (<- (?u (cat np) -- (HASH form ((string ?u " "))))))',
            5,
            'in comprehension: " " is not a word',
        ),
        (
            "(def-fcg-cxn c ((?u (cat vp)) <- (?u (cat np) -- (cat np))))",
            5,
            "must be both np and vp",
        ),
        (
            "(def-fcg-cxn c (<- (?u (HASH meaning ((c ?_x))) --)))",
            5,
            "applies for ever in comprehension",
        ),
        (
            "(def-fcg-cxn c (<- (?u (cat np) -- (cat np))) :disable-automatic-footprints t)",
            5,
            "applies for ever: it",
        ),
        ("(def-phrase c :features ((cat np)) :form ((?n (cat np))))", 5, "meets its own lock"),
        (
            "(def-phrase c :features ((cat np)) :form ((?n (cat noun))))\n"
            "(def-phrase d :features ((cat noun)) :form ((?n (cat np))))",
            6,
            "leads back",
        ),
        (
            '(def-phrase the-cxn :form ("a" (?n (cat noun))))',
            5,
            "replaces the one of the same name",
        ),
        (
            '(def-phrase c :features ((cat np)) :form ("the" (?m (number sg) (cat noun))))',
            5,
            "c is a duplicate of the-cxn",
        ),
    ],
)
def test_a_fault_is_found_at_its_line(findings, text, line, message):
    found = findings(text)
    assert any(at == line and message in said for at, said in found), found


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (":fcg-configurations ((:max-serch-depth . 9))", "did you mean :max-search-depth?"),
        (":feature-types ((args sequnce))", "did you mean sequence?"),
        (":feature-types ((argss sequence))", "did you mean args?"),
        (
            ":fcg-configurations ((:cxn-supplier-mode . :cxn-sets) (:parse-order lex))",
            "its set, cxn,",
        ),
    ],
)
def test_settings(findings, options, message):
    assert any(message in said for _, said in findings("", options))


def test_a_linked_category_can_fill_a_slot(findings):
    assert findings('(link slot-1 noun) (def-phrase c :form ("c" (?v (cat slot-1))))') == []


def test_findings_speak_of_the_definition_and_not_of_its_variants(findings):
    text = """(def-phrase c :meaning ((p ?x ?lost))
      :form ((any-order "c" "d" (?n (cat (one-of noun verb)))) (optional (?m (cat np) (of ?x)))))"""
    assert [message for _, message in findings(text)] == [
        "?lost is used only once in c; if that is meant, call it ?_lost",
        "c can never apply: no construction gives a unit cat verb",
    ]


def test_a_gap_that_nothing_takes(findings):
    [(line, message)] = findings('(def-phrase c :form ("call" ... "up"))')
    assert (line, message) == (5, "c has a gap, but no phrase takes its (rest-of ...)")


SINGLE, NEVER = "is used only once", "can never apply"


@pytest.mark.parametrize(
    ("before", "first", "second", "left"),
    [
        ("", "", "", [NEVER, SINGLE]),
        ("", "", "; check-ignore", [NEVER]),
        ("", "", "; check-ignore duplicate", [NEVER, SINGLE]),
        ("", "; Check-ignore never-applies", "", [SINGLE]),
        ("", "; check-ignore", "", []),
        (";; check-ignore single-variable, never-applies ; for now", "", "", []),
        ("; check-ignore-all single-variable\n", "", "", [NEVER]),
        ("; check-ignore-all endles", "", "", ["did you mean", NEVER, SINGLE]),
    ],
)
def test_a_comment_silences_a_line_a_definition_or_a_kind(findings, before, first, second, left):
    text = f"""{before}\r
      (def-phrase c :form ("c" (?v (cat verb))) {first}\r
        :features ((f ?lost))) {second}\r"""
    found = [message for _, message in findings(text)]
    assert len(found) == len(left)
    assert all(part in message for part, message in zip(left, found, strict=True))


def test_the_command_groups_by_kind_with_the_gravest_first(tmp_path):
    minor = "".join(f'(def-phrase w{i} :features ((f ?v)) :form ("w{i}"))\n' for i in range(12))
    (path := tmp_path / "g.cxn").write_text(minor + '(def-phrase c :form ("c" (?v (cat verb))))')

    def run(*options):
        result = CliRunner().invoke(fcg, ["check", str(path), *options])
        return result.exit_code, result.output.splitlines()

    status, lines = run()
    assert (status, len(lines), lines[-1]) == (1, 14, "... and 2 more, which --all lists")
    assert (lines[0][:17], lines[2][:20]) == ("never-applies (1)", "single-variable (12)")
    assert len(run("--all")[1]) == 15
    assert run("--ignore", "single-variable") == (1, lines[:2])
    assert run("--ignore", "single-variable", "--ignore", "never-applies") == (0, [])
