"""The trace page, in Chromium."""

import shutil
from pathlib import Path

import pytest

import dsl
from fcg import Direction
from workbench import notebook
from workbench.trace import trace_page

NP_PP = Path(__file__).parents[2] / "benchmarks" / "np-pp.cxn"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))

    def show(*arguments, **options):
        (tmp_path / "t.html").write_text(trace_page(*arguments, **options), "utf-8")
        page.goto((tmp_path / "t.html").as_uri())
        return page

    yield show
    page.close()
    assert not faults


def test_stepping_shows_the_change_the_construction_and_the_meaning(visit):
    page = visit(dsl.load("demo"), "the dogs see a cat")
    assert page.inner_text("#step") == "Step 8: transitive-clause-cxn"
    assert page.locator("#meaning rect").count() == 7
    assert page.locator("#meaning path").count() == 6
    page.get_by_role("treeitem").nth(2).click()
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#step") == "Step 1: cat-cxn"
    assert page.inner_text("#construction").startswith("(def-fcg-cxn cat-cxn")
    assert page.inner_text("#structure tr.removed").endswith('(string cat@5 "cat")')
    assert "noun" in " ".join(page.locator("#structure tr.added").all_inner_texts())


def test_a_failure_says_why(visit):
    page = visit(dsl.load("demo"), "a dogs")
    assert "2 pieces: [a] [dogs]" in page.inner_text("#verdict")
    assert "expected sg, found pl" in page.text_content("header pre")


def test_words_stay_text(visit, awkward):
    grammar, words = dsl.load(awkward[0]), awkward[1]
    text = " ".join(words)
    meaning = grammar.comprehend(text).meaning
    for given, direction in (text, Direction.COMPREHENSION), (meaning, Direction.FORMULATION):
        page = visit(grammar, given, direction)
        for part in "#structure", "#meaning", "#outcome", "h1", "title":
            assert all(word in page.text_content(part) for word in words)
        assert "<b>-cxn" in page.inner_text("#tree")
        assert (page.locator("b").count(), page.locator("script").count()) == (0, 2)


def test_the_page_works_in_a_notebook_s_frame(browser):
    page = browser.new_page()
    page.set_content(notebook.trace(dsl.load("demo"), "a dog")._repr_html_())
    assert page.frame_locator("iframe").locator("#step").inner_text() == "Step 3: noun-phrase-cxn"


def test_thousands_of_nodes(visit):
    sentence = "the man sees the dog" + " in the park" * 6
    page = visit(dsl.load(NP_PP), sentence, every=True)
    assert page.evaluate("nodes.length") > 2000
    assert page.get_by_role("treeitem").count() < 60
    first = page.inner_text("#outcome")
    page.click("#next")
    assert page.inner_text("#outcome") not in ("", first)
    page.fill("#find", "park")
    page.press("#find", "Enter")
    assert page.inner_text("#step").endswith("park-cxn")
    page.evaluate("document.getElementById('tree').scrollTop = 1e9")
    page.wait_for_function("() => document.querySelector('.row').offsetTop > 40000")
