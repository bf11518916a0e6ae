"""English morphology: inflecting verbs, and supplying what a corpus leaves unspecified."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from dsl.treebanks.trees import DependencyTree, TreeWord

_INFLECTED = ("verb", "aux", "noun")
# The first row whose features a verb has gives its Penn tag.
_TAGS = (
    ("VBG", {"VerbForm=Ger"}),
    ("VBG", {"VerbForm=Part", "Tense=Pres"}),
    ("VBN", {"VerbForm=Part"}),
    ("VB", {"VerbForm=Inf"}),
    ("VB", {"Mood=Imp"}),
    ("VBD", {"Tense=Past"}),
    ("VBZ", {"Tense=Pres", "Number=Sing", "Person=3"}),
    ("VBP", {"Tense=Pres"}),
)
TAGS = {tag for tag, _ in _TAGS}


@cache
def inflect(lemma: str, tag: str) -> str:
    from lemminflect import getInflection

    forms = getInflection(lemma, tag)
    return str(forms[0]) if forms else lemma


@cache
def _lemmatise(form: str, upos: str) -> tuple[str, ...]:
    from lemminflect import getLemma

    return tuple(getLemma(form, upos.upper())) or (form,)


def lemmas(word: TreeWord) -> tuple[str, ...]:
    """The word's lemma or, if it has none, each that it may have: "saw" is "see" or "saw"."""
    if word.lemma:
        return (word.lemma,)
    form = word.form.lower()
    return _lemmatise(form, word.upos) if word.upos in _INFLECTED else (form,)


def penn_tag(word: TreeWord) -> str:
    """A verb's inflection, from its XPOS or else its features. It is empty if neither says."""
    if word.xpos:
        return word.xpos if word.xpos.startswith("VB") else ""
    return next((tag for tag, features in _TAGS if features <= set(word.features)), "")


def lemmatised(tree: DependencyTree) -> DependencyTree:
    return [word if word.lemma else replace(word, lemma=_likeliest(word)) for word in tree]


def _likeliest(word: TreeWord) -> str:
    found, tag = lemmas(word), penn_tag(word)
    fitting = (lemma for lemma in found if tag and inflect(lemma, tag) == word.form.lower())
    return next(fitting, found[0])
