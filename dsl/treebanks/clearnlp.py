"""From the ClearNLP labels of spaCy's English pipelines to Universal Dependencies.

Most labels only change their name. But Clear lets a preposition or "be" head its phrase, where UD
has the content word, so those arcs are turned round:

    Clear   is(nsubj: she, prep: in(pobj: town))        told(dobj: him, prep: about(pobj: it))
    UD      town(nsubj: she, cop: is, case: in)         told(iobj: him, obl: it(case: about))

`npadvmod` keeps its name, since UD's releases disagree on theirs.
"""

from __future__ import annotations

from dataclasses import replace

from dsl.treebanks.trees import DependencyTree, TreeWord

_NAMES = {
    "acomp": "xcomp",
    "attr": "xcomp",
    "auxpass": "aux-pass",
    "csubjpass": "csubj-pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "nsubjpass": "nsubj-pass",
    "oprd": "xcomp",
    "poss": "nmod-poss",
    "preconj": "cc-preconj",
    "predet": "det-predet",
    "prt": "compound-prt",
    "quantmod": "advmod",
    "relcl": "acl-relcl",
    # What is left of these has lost its preposition, or its noun.
    "agent": "obl-agent",
    "pcomp": "advcl",
    "pobj": "obl",
    "prep": "obl",
}
# Clear calls any lone object `dobj`, and UD a recipient `iobj`. Only the verb tells them apart.
_ADDRESSING = {"assure", "convince", "inform", "notify", "persuade", "remind", "warn"}
_TELLING = {"advise", "ask", "promise", "show", "teach", "tell"}
_GIVING = _TELLING | {"bring", "give", "grant", "hand", "lend", "offer", "owe", "sell", "send"}
_PERSONS = {"me", "you", "him", "her", "us", "them"}
_PREDICATES = ("verb", "aux", "adj", "adv")


def to_universal(tree: DependencyTree) -> DependencyTree:
    arcs = _Arcs(tree)
    steps = arcs.small_clause, arcs.copula, arcs.preposition, arcs.recipient, arcs.conjunct
    for step in steps:
        for at in range(len(tree)):
            step(at)
    return [
        replace(word, head=head, relation=_name(word, label))
        for word, head, label in zip(tree, arcs.heads, arcs.labels, strict=True)
    ]


def _name(word: TreeWord, label: str) -> str:
    return "mark" if (label, word.xpos) == ("aux", "TO") else _NAMES.get(label, label)


class _Arcs:
    """A tree while it is recast. Each step looks at one word, and leaves a tree."""

    def __init__(self, tree: DependencyTree) -> None:
        self._words = tree
        self.heads = [word.head for word in tree]
        self.labels = [word.relation for word in tree]

    def _below(self, head: int, *labels: str) -> list[int]:
        return [
            at
            for at, above in enumerate(self.heads)
            if above == head and (not labels or self.labels[at] in labels)
        ]

    def _attach(self, at: int, head: int, label: str) -> None:
        self.heads[at], self.labels[at] = head, label

    def _promote(self, content: int, label: str, function: int, function_label: str) -> None:
        """The content word takes the place of the function word above it, and its dependents."""
        for at in self._below(function):
            self.heads[at] = content
        self._attach(content, self.heads[function], label)
        self._attach(function, content, function_label)

    def small_clause(self, at: int) -> None:
        """In "wiped [the table clean]" and "made [him leave]", the subject is an object."""
        word, head = self._words[at], self.heads[at]
        verbal = self._words[head].upos == "verb" and self._words[head].lemma != "be"
        if not 0 <= head < at or not verbal or self._below(at, "mark"):
            return
        subjects = self._below(at, "nsubj", "nsubjpass")
        if word.upos == "adj":
            small = self.labels[at] in ("ccomp", "advcl", "advmod", "oprd", "acomp")
        else:
            verbs = [self._words[i] for i in (at, *self._below(at, "aux", "auxpass"))]
            finite = any(verb.xpos in ("VBD", "VBP", "VBZ", "MD") for verb in verbs)
            small = self.labels[at] == "ccomp" and bool(subjects) and not finite
        if small and not (subjects and self._below(head, "dobj")):
            self.labels[at] = "xcomp"
            for subject in subjects[:1]:
                self._attach(subject, head, "dobj")

    def copula(self, at: int) -> None:
        if self._words[at].lemma != "be":
            return
        nominal = self._below(at, "attr")
        if nominal and any(self._words[i].lemma == "there" for i in self._below(at, "expl")):
            self.labels[nominal[0]] = "nsubj"
            return
        places = [i for i in self._below(at, "prep") if i > at]
        nouns = [noun for i in places for noun in self._below(i, "pobj")]
        if predicates := self._below(at, "acomp", "attr"):
            self._promote(predicates[-1], self.labels[at], at, "cop")
        elif nouns:
            self._promote(nouns[0], "pobj", self.heads[nouns[0]], "case")
            self._promote(nouns[0], self.labels[at], at, "cop")

    def preposition(self, at: int) -> None:
        """Both words of "out of" and "because of" end up on the noun."""
        if self.labels[at] not in ("pobj", "pcomp") or self._below(at, "pobj"):
            return
        clause = self._words[at].upos in ("verb", "aux") or bool(self._below(at, "cop"))
        while (marker := self.heads[at]) >= 0 and self._is_marker(marker, at):
            label, above = self.labels[marker], self.heads[marker]
            if label in ("prep", "dative", "pcomp"):
                verbal = self._words[above].upos in _PREDICATES or bool(self._below(above, "cop"))
                label = (("nmod", "obl"), ("acl", "advcl"))[clause][verbal]
            self._promote(at, label, marker, "mark" if clause else "case")

    def _is_marker(self, marker: int, content: int) -> bool:
        if self.labels[content] in ("pobj", "pcomp"):
            return True
        return self.labels[marker] in ("prep", "agent") and not self._below(marker, "pobj", "pcomp")

    def recipient(self, at: int) -> None:
        verb, objects = self._words[at].lemma, self._below(at, "dobj")
        if len(objects) != 1:
            return
        word, datives = self._words[objects[0]], self._below(at, "dative")
        if datives:
            # The parser takes "that" for the recipient in "the book that she gave him".
            if self._words[datives[0]].xpos == "WDT" and datives[0] < at < objects[0]:
                self.labels[datives[0]], self.labels[objects[0]] = "dobj", "dative"
            return
        markers = {self._words[i].lemma for o in self._below(at, "obl") for i in self._below(o)}
        person = word.form.lower() in _PERSONS or word.upos == "propn"
        told = person or markers & {"about", "of"} or self._below(at, "ccomp", "xcomp")
        # With a subject of its own and no relative word, the clause's noun must be its theme.
        gap = (
            self.labels[at] == "relcl"
            and self._below(at, "nsubj")
            and not any(self._words[i].xpos.startswith("W") for i in self._below(at))
            and "to" not in markers
        )
        if verb in _ADDRESSING or (verb in _TELLING and told) or (verb in _GIVING and gap):
            self.labels[objects[0]] = "dative"

    def conjunct(self, at: int) -> None:
        """Clear chains conjuncts. UD hangs them on the first, and "and" on the one after it."""
        if self.labels[at] != "conj":
            return
        head = self.heads[at]
        for conjunction in self._below(head, "cc"):
            if head < conjunction < at:
                self.heads[conjunction] = at
        if self.labels[head] == "conj":
            self.heads[at] = self.heads[head]
