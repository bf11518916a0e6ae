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
