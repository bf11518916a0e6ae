"""The data of the experiments on language models, prepared once from FCG_DATA."""

from __future__ import annotations

import tarfile
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import dsl
from benchmarks.neural import english
from dsl.files import lines
from neural import Inventory, mine, read_trees, read_verbnet
from neural.evaluation.pairs import ARGUMENT_STRUCTURE, read_blimp

PARSER = "en_core_web_sm"
_PLAIN = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "\u2060": "", "\ufeff": ""})


def _books(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(english("books").glob("*.tar.gz")):
        with tarfile.open(path) as archive:
            pages = [ElementTree.parse(archive.extractfile(m)) for m in archive if m.isfile()]
        paragraphs = ("".join(p.itertext()) for page in pages for p in page.iterfind(".//{*}p"))
        text = "\n\n".join(" ".join(p.translate(_PLAIN).split()) for p in paragraphs)
        dsl.save(folder / f"{path.name.partition('.')[0]}.txt", text)
    return folder


def mined(out: Path, rich: bool = True) -> Path:
    """The pairs of UD EWT's training set; if `rich`, with five books and VerbNet as well."""
    folder = out / ("data" if rich else "data-treebank")
    if not (folder / "summary.json").exists():
        trees = read_trees(english("ud_ewt/en_ewt-ud-train.rebuilt.conllu.gz"))
        verbnet = None
        if rich:
            trees = chain(trees, read_trees(_books(out / "books"), PARSER))
            with tarfile.open(english("verbnet/verbnet3.4.tar.gz")) as archive:
                archive.extractall(out / "verbnet", filter="data")
            verbnet = read_verbnet(out / "verbnet")
        mine(trees, Inventory(dsl.load("argument-structure")), folder, verbnet=verbnet)
    return folder


def blimp(out: Path, argument_structure: bool, size: int) -> Path:
    """The first items of each paradigm on argument structure, or of each of the others."""
    folder = out / f"blimp-{'argument-structure' if argument_structure else 'rest'}-{size}"
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(english("blimp/data").glob("*.jsonl.gz")):
        ((name, records),) = read_blimp(path).items()
        if (records[0]["term"] == ARGUMENT_STRUCTURE) == argument_structure:
            dsl.save(folder / f"{name}.jsonl", "".join(list(lines(path))[:size]))
    return folder


def cola(out: Path, folder: Path) -> Path:
    """CoLA's two dev sets as one."""
    parts = (folder / f"{name}_domain_dev.tsv" for name in ("in", "out_of"))
    dsl.save(path := out / "cola.tsv", "\n".join("".join(lines(part)) for part in parts))
    return path
