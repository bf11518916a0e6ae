"""The trace page, in Chromium."""

import re
from pathlib import Path

import pytest

import dsl
from fcg import Direction
from workbench import notebook
from workbench.pages import trace
from workbench.pages.trace import trace_page

NP_PP = Path(__file__).parents[2] / "benchmarks" / "np-pp.cxn"
LONG = (
    "Is the number of big red things left of the tiny ball greater than the number of cubes"
    " that are behind the small metal cylinder?"
)
ATTACHMENTS = "the man sees the dog in the park on the hill by the lake near the house"
# For each element, the size of its type on the screen if it is wholly in view, and else 0.
TYPE_SIZES = """elements => elements.map((element) => {
    const box = element.getBoundingClientRect();
    const port = element.closest(".port").getBoundingClientRect();
    const inside = box.left >= port.left && box.right <= Math.min(port.right, innerWidth)
        && box.top >= port.top && box.bottom <= Math.min(port.bottom, innerHeight);
    const scale = panes.get(element.closest(".pane").id).scale;
    return inside ? parseFloat(getComputedStyle(element).fontSize) * scale : 0;
})"""


@pytest.fixture
def visit(page, tmp_path):
    def show(*arguments, **options):
        (tmp_path / "t.html").write_text(trace_page(*arguments, **options), "utf-8")
        page.goto((tmp_path / "t.html").as_uri())
        return page

    return show


def texts(page, selector):
    return page.locator(selector).all_inner_texts()


def test_a_long_sentence_shows_its_whole_tree_and_meaning_in_legible_type(visit):
    page = visit(dsl.load("clevr"), LONG)
    for selector, count in (".word", 26), (".label", 25), ("#meaning .predicate", 29):
        sizes = page.eval_on_selector_all(selector, TYPE_SIZES)
        assert len(sizes) == count and min(sizes) >= 11
    assert " ".join(texts(page, ".word")) == LONG.lower().replace("?", " ?")
    tops = {box.bounding_box()["y"]: box.inner_text() for box in page.locator(".box").all()}
    assert tops[min(tops)].startswith("(greater-than")

    def size():
        return page.eval_on_selector_all(".box", TYPE_SIZES)[0]

    before = size()
    page.click("#meaning [data-does=enlarge]")
    assert (large := size()) > before and not page.is_visible("#constituents")
    page.click("#meaning [data-does=out]")
    assert size() < large
    page.click("#meaning [data-does=fit]")
    assert size() == large
    page.keyboard.press("Escape")
    assert size() == before


@pytest.mark.parametrize("direction", Direction)
def test_morphemes_are_in_their_order(visit, direction):
    grammar, text = dsl.load("turkish"), "evlerimizden gelmedik"
    given = text if direction is Direction.COMPREHENSION else grammar.comprehend(text).meaning
    page = visit(grammar, given, direction)
    words = sorted(page.locator(".word").all(), key=lambda word: word.bounding_box()["x"])
    assert " ".join(word.inner_text() for word in words) == "ev -ler -imiz -den gel -me -di -k"


def test_what_is_chosen_is_shown_everywhere(visit):
    page = visit(dsl.load("demo"), "the dogs see a cat")
    page.click(".word:text-is('dogs')")
    assert texts(page, "#meaning .lit") == ["(dog ?x-2)", "(several ?x-2)"]
    assert "number\tpl" in page.inner_text("#details")
    page.click("#meaning .predicate:has-text('see')", position={"x": 12, "y": 5})
    assert texts(page, ".word.lit") == ["see"]
    page.locator("#meaning .thing:text-is('?x-1')").first.press("Enter")
    assert texts(page, ".word.lit") == ["see", "a", "cat"]
    page.click("#to-search")
    assert len(texts(page, "#so-far .predicate.lit")) == 4
    assert "1 cat-cxn" in texts(page, ".row.lit")[0]


def test_readings_differ_keep_their_names_and_are_compared(visit):
    page = visit(dsl.load(NP_PP), ATTACHMENTS, every=True)
    assert page.inner_text("#verdict") == "14 solutions"
    assert len(set(texts(page, "#readings .show span"))) == 14
    shown = page.locator("#readings .show").evaluate_all("""buttons => buttons.map((button) => {
        button.click();
        return [...document.querySelectorAll("#meaning .predicate")].map((one) => one.textContent);
    })""")
    meanings = [*map(frozenset, shown)]
    assert len(set(meanings)) == 14
    # Only the first arguments of the last three prepositions differ.
    assert len(frozenset.intersection(*meanings)) == len(meanings[0]) - 3
    page.locator("#readings .compare").first.click()
    assert set(texts(page, "#meaning .differs")) == meanings[0] ^ meanings[-1]
    page.reload()
    assert texts(page, "#meaning figcaption") == ["14", "1"]


def test_the_true_number_is_given(monkeypatch):
    grammar = dsl.load(NP_PP)
    assert "14 solutions. The first is shown" in trace_page(grammar, ATTACHMENTS)
    assert "4 solutions, from 5 analyses<" in trace_page(
        grammar, "the dog" + " in the park" * 3, every=True
    )
    monkeypatch.setattr(trace, "MAX_SOLUTIONS", 3)
    assert "14 solutions. The first 3 are shown" in trace_page(grammar, ATTACHMENTS, every=True)
    monkeypatch.setattr(trace, "MAX_LISTED", 10)
    assert "14 analyses. The first 3 solutions" in trace_page(grammar, ATTACHMENTS, every=True)


def test_stepping_shows_the_change_the_construction_and_the_meaning(visit):
    page = visit(dsl.load("demo"), "the dogs see a cat")
    page.click("#to-search")
    assert page.inner_text("#step") == "Step 8: transitive-clause-cxn"
    assert texts(page, "#so-far .bound") == ["(see ?x-2 ?x-1)"]
    assert not texts(page, "#so-far .added")
    page.get_by_role("treeitem").nth(2).click()
    page.keyboard.press("ArrowLeft")
    page.reload()
    assert page.inner_text("#step") == "Step 1: cat-cxn"
    assert page.inner_text("#construction pre").startswith("(def-fcg-cxn cat-cxn")
    assert page.inner_text("#structure tr.removed").endswith('(string cat@5 "cat")')
    assert texts(page, "#so-far .added") == ["(cat ?x-1)", "(one ?x-1)"]
    page.locator("#structure .port").press("ArrowDown")  # this scrolls, and takes no step
    assert page.inner_text("#step") == "Step 1: cat-cxn"
    page.fill("#find", "dogs")
    page.press("#find", "Enter")
    assert page.inner_text("#step").endswith("dogs-cxn")
    page.go_back()
    page.wait_for_selector("#constituents")


def test_a_failure_opens_with_its_cause_and_names_no_folder(visit):
    page = visit(dsl.load("demo"), "a dogs bark")
    assert re.search(r" demo.cxn:\d+: .* expected sg, found pl", page.inner_text("#failure"))
    assert 'unknown: "bark"' in page.inner_text("#failure")
    assert texts(page, ".left-over") == ["bark"]
    assert str(NP_PP.parents[1]) not in page.content()


def test_a_branch_says_why_it_ends(visit):
    grammar = dsl.loads("""
      (def-fcg-cxn wrong (<- (?w (HASH meaning ((wrong))) -- (HASH form ((string ?w "a")))))
        :score 0.9)
      (for-each name (one other)
        (def-fcg-cxn $name
          (<- (?w (HASH meaning ((right))) -- (HASH form ((string ?w "a") (string ?v "b")))))))""")
    page = visit(grammar, "a b", every=True)
    page.click("#to-search")
    endings = {}
    for kind in "solution", "repeat", "dead-end":
        page.click(f".row.{kind}")
        endings[kind] = page.inner_text("#ending")
    assert endings["repeat"].startswith("Solution 1 again")
    assert 'left over: "b"' in endings["dead-end"]


def test_a_repaired_utterance_has_its_page(visit):
    grammar = dsl.loads("""
      (def-fcg-constructions g :fcg-configurations ((:repairs (guess-word 1)) (:top (cat s))))
      (for-each thing (lamp heater)
        (def-phrase $thing :features ((cat n)) :meaning (($thing ?_x)) :form ("${thing}")))
      (def-phrase start :features ((cat s)) :form ("start" (?n (cat n))))""")
    page = visit(grammar, "start engines")
    assert 'repaired: guessed "engines"' in page.inner_text("#failure")
    assert texts(page, ".word") == ["start", "engines"]


def test_words_stay_text(visit, awkward):
    grammar, words = dsl.load(awkward[0]), awkward[1]
    text = " ".join(words)
    meaning = grammar.comprehend(text).meaning
    for given, direction in (text, Direction.COMPREHENSION), (meaning, Direction.FORMULATION):
        page = visit(grammar, given, direction)
        page.click("#to-search")
        for part in "#constituents", "#meaning", "#structure", "#so-far", "h1", "title":
            assert all(word in page.text_content(part) for word in words)
        assert "<b>-cxn" in page.inner_text("#tree")
        assert (page.locator("main b:not(.show b)").count(), page.locator("script").count()) == (
            0,
            2,
        )


def test_the_page_works_in_a_notebook_s_frame(page):
    page.set_content(notebook.trace(dsl.load("demo"), "a dog")._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#to-search").click()
    assert frame.locator("#step").inner_text() == "Step 3: noun-phrase-cxn"
