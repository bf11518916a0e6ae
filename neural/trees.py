"""Dependency trees, from CoNLL-U or from raw text through spaCy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from fcg import InputError
from neural.files import ending, having, lines

MAX_PARAGRAPH = 20_000


@dataclass(frozen=True, slots=True)
class Word:
    form: str
    lemma: str
    upos: str
    xpos: str
    head: int  # a position in the tree, or -1 for the root
    relation: str  # with a hyphen for UD's colon, which a symbol cannot hold
    space: bool = True  # whether a space follows


Tree: TypeAlias = list[Word]


def text_of(words: Iterable[Word]) -> str:
    return "".join(word.form + " " * word.space for word in words).strip()


def read_trees(corpus: Path, parser: str | None = None) -> Iterator[Tree]:
    """Streams a file or a folder. Text files need `parser`, the name of a spaCy pipeline."""
    pipeline = None
    for path in having(corpus, ".conllu", *[".txt"] * bool(parser)):
        if ending(path) in (".conllu", ".conll"):
            yield from read_conllu(path)
        elif parser:
            pipeline = pipeline or load_parser(parser)
            for document in pipeline.pipe(_paragraphs(path), batch_size=32):
                yield from map(from_spacy, document.sents)
        else:
            raise InputError(
                f"{path}: expected a .conllu file; to parse raw text, add --spacy en_core_web_sm"
            )


def read_conllu(path: Path) -> Iterator[Tree]:
    for blank, block in groupby(enumerate(lines(path), 1), lambda line: not line[1].strip()):
        if not blank and (tree := _tree(path, block)):
            yield tree


def _tree(path: Path, block: Iterable[tuple[int, str]]) -> Tree:
    tree: Tree = []
    spaces: dict[int, bool] = {}  # inside a token of several words, and after it
    for number, line in block:
        if line.startswith("#"):
            continue
        try:
            name, form, lemma, upos, xpos, _, head, relation, _, misc = line.split("\t")[:10]
            space = "spaceafter=no" not in misc.lower()
            at: Any = int(name) if name.isdigit() else parse_id_value(name)
            if type(at) is int:
                if at != len(tree) + 1:
                    raise InputError(f"{path}:{number}: expected word {len(tree) + 1}, not {at}")
                lemma, space = form if lemma == "_" else lemma, spaces.get(at, space)
                relation = relation.lower().replace(":", "-")
                tags = lemma.lower(), upos.lower(), xpos.upper()
                tree.append(Word(form, *tags, int(head) - 1, relation, space))
            elif at[1] == "-":
                spaces = {i: space and i == at[2] for i in range(at[0], min(at[2], at[0] + 9) + 1)}
        except (ValueError, TypeError, ParseException):
            raise InputError(
                f"{path}:{number}: expected CoNLL-U: ten columns with tabs between, and numbers"
                " for ID and HEAD"
            ) from None
    if any(not -1 <= word.head < len(tree) for word in tree):
        raise InputError(f"{path}:{number}: a HEAD in this sentence is not one of its words")
    return tree


def _paragraphs(path: Path) -> Iterator[str]:
    """Lines are joined, as text may be wrapped, until one ends in a stop or is blank."""
    held = ""
    for line in lines(path):
        if len(line) > 10 * MAX_PARAGRAPH:
            raise InputError(f"{path}: a line may hold {10 * MAX_PARAGRAPH:,} characters at most")
        held = " ".join([*held.split(), *line.split()])
        if held and (not line.strip() or held[-1] in ".!?" or len(held) > MAX_PARAGRAPH):
            yield held
            held = ""
    if held:
        yield held


def load_parser(name: str) -> Any:
    try:
        import spacy

        return spacy.load(name, exclude=["ner"])
    except (ImportError, OSError):
        raise InputError(
            f"cannot load the parser {name}: pip install spacy && python -m spacy download {name}"
        ) from None


_UD_RELATIONS = {
    "dobj": "obj",
    "dative": "iobj",
    "oprd": "xcomp",
    "acomp": "xcomp",
    "poss": "nmod-poss",
    "prt": "compound-prt",
    "nsubjpass": "nsubj-pass",
    "auxpass": "aux-pass",
}


def from_spacy(sentence: Any) -> Tree:
    """spaCy's English pipelines do not use UD, so what bears on argument structure is recast."""
    start = sentence.start
    heads = [-1 if t.head == t else t.head.i - start for t in sentence]
    relations = [_UD_RELATIONS.get(t.dep_, t.dep_.lower()) for t in sentence]
    for at, token in enumerate(sentence):
        head = token.head
        if token.dep_ == "pobj" and head.head != head:
            # UD hangs a preposition on its noun, and both words of "out of".
            outer = head.head if head.head.dep_ == "prep" else head
            relations[at] = "obl" if outer.head.pos_ in ("VERB", "AUX", "ADJ", "ADV") else "nmod"
            heads[at] = outer.head.i - start
            for marker in (head, outer):
                heads[marker.i - start], relations[marker.i - start] = at, "case"
        elif token.pos_ == "ADJ" and head.pos_ == "VERB" and token.i > head.i:
            if token.dep_ in ("ccomp", "advcl", "advmod"):
                relations[at] = "xcomp"
            for child in token.children:
                if child.dep_ == "nsubj":  # a small clause: "wiped [the table clean]"
                    heads[child.i - start], relations[child.i - start] = heads[at], "obj"
    return [
        Word(t.text, t.lemma_.lower(), t.pos_.lower(), t.tag_, above, relation, bool(t.whitespace_))
        for t, above, relation in zip(sentence, heads, relations, strict=True)
    ]
