"""Opening a grammar: from its files, from the cache, or from text."""

from __future__ import annotations

import warnings

from dsl.loading import cache
from dsl.loading.cache import Opened
from dsl.loading.loader import Loader
from dsl.loading.paths import Files, resolve
from fcg import Grammar


def load(grammar: Files, encoding: str = "utf-8", name: str | int | None = None) -> Grammar:
    """Reads a file, a list of files or, given a bare name such as "clevr", a shipped grammar.

    Where the files hold several grammars, `name` picks one, by name or by number from 1.
    A string may say both, as `FILE,FILE#NAME`.
    """
    return _warned(open_files(grammar, encoding, name)[0])


def loads(text: str, file: str = "<text>", name: str | int | None = None) -> Grammar:
    """Reads a grammar from text. `file` names it in messages, and is where includes start from."""
    loader = Loader()
    loader.read_text(text, file)
    loader.choose(name)
    return _warned(opened_by(loader))


def open_files(
    files: Files, encoding: str = "utf-8", name: str | int | None = None
) -> tuple[Opened, Loader | None]:
    """Also gives the loader that has read the files, unless the cache had the grammar."""
    paths, name = resolve(files, name)
    entry = cache.entry_for(paths, encoding, name)
    if opened := cache.restore(entry, encoding):
        return opened, None
    opened = opened_by(loader := Loader.of(paths, encoding, name))
    cache.store(entry, opened, loader)
    return opened, loader


def opened_by(loader: Loader, grammar: Grammar | None = None) -> Opened:
    return Opened(
        grammar or loader.builder.grammar(), [*loader.files], loader.warnings, loader.heads
    )


def _warned(opened: Opened) -> Grammar:
    for warning in opened.warnings:
        warnings.warn(warning, stacklevel=3)
    return opened.grammar
