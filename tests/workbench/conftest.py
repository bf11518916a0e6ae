import shutil

import pytest

AWKWARD = ["C++", "why?", ":-)", "l’eau", "狗", "<b>", "</script><script>document.title=1</script>"]


@pytest.fixture
def awkward(tmp_path):
    """A file whose words look like code, markup or punctuation, and those words."""
    entries = "".join(f'(word w{i} "{word}")' for i, word in enumerate(AWKWARD))
    path = tmp_path / "awkward.cxn"
    path.write_text(
        '(def-fcg-constructions g :fcg-configurations ((:fold-case . t) (:punctuation . "?)")))'
        "(def-template word (concept text)"
        "  (def-phrase ${text}-cxn :meaning (($concept ?_x $text)) :form ($text)))" + entries,
        "utf-8",
    )
    return path, AWKWARD


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A laptop's window, in which no script may fail and nothing may be fetched."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
    yield page
    page.close()
    assert not faults
