"""`--extensions FILE.py`: the user's Python, whose `extend(grammar)` completes a grammar.

Only the command line can name such a file. Its functions need not pickle: a worker is sent the
file's text and the grammar as it was read, and calls `extend` itself. So `grammar.extensions`
becomes a `_FromFile`, which pickles as a call of `_in_worker`.
"""

from __future__ import annotations

import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from types import GeneratorType, ModuleType
from typing import Any

import dsl
from dsl.loading.load import open_files
from dsl.loading.loader import Loader
from fcg import Extensions, Grammar, GrammarWarning, InputError, Settings

_NAMED = {"goal_tests": "goal test", "heuristics": "heuristic", "repairs": "repair"}


def load_grammar(grammar: str, encoding: str = "utf-8", extensions: str | None = None) -> Grammar:
    """A command's GRAMMAR, with its `--encoding` and `--extensions`."""
    if extensions is None:
        return dsl.load(grammar, encoding)
    opened = open_files(grammar, encoding)[0]
    extend(opened.grammar, extensions, lambda: open_files(grammar, encoding)[0].grammar)
    for warning in unanswered(opened.warnings, opened.grammar):
        warnings.warn(warning, stacklevel=2)
    return opened.grammar


def loader_of(grammar: str, encoding: str = "utf-8", extensions: str | None = None) -> Loader:
    """As `load_grammar`, but it gives the loader, which the checker needs."""
    loader = Loader.of(grammar, encoding)
    if extensions is not None:
        builder, extended = loader.builder, loader.builder.grammar()
        extend(extended, extensions, builder.grammar)
        builder.constructions, builder.categories = list(extended), extended.categories
        builder.settings = {f.name: getattr(extended.settings, f.name) for f in fields(Settings)}
        loader.keep_warnings(unanswered(loader.warnings, extended))
    return loader


def extend(grammar: Grammar, file: str, reread: Callable[[], Grammar]) -> None:
    """Runs the file on a grammar. `reread` gives the grammar as it was, if a worker needs it."""
    try:
        source = Path(file).read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or error}") from None
    _extended(grammar, str(Path(file).absolute()), source)
    grammar.extensions = _FromFile(**vars(grammar.extensions), origin=(reread, file, source))


def unanswered(found: Iterable[GrammarWarning], grammar: Grammar) -> list[GrammarWarning]:
    """The loader's warnings, less those that ask for Python which has now been supplied."""
    supplied = grammar.extensions
    answered = [
        f"the {what} :{name} is not built in"
        for kind, what in _NAMED.items()
        for name in getattr(supplied, kind)
    ]
    for hook, given in (
        ("de-render", supplied.de_render or supplied.initial_units),
        ("create-initial-structure", supplied.initial_units),
        ("render", supplied.render),
    ):
        answered += [f":{hook}-mode ", f"so {hook} works in"] if given else []
    return [w for w in found if not any(words in w.message for words in answered)]


@dataclass
class _FromFile(Extensions):
    origin: tuple[Callable[[], Grammar], str, bytes] = field(kw_only=True)

    def __reduce__(self) -> tuple[Any, ...]:
        reread, file, source = self.origin
        return _in_worker, (reread(), str(Path(file).absolute()), source)


def _in_worker(grammar: Grammar, file: str, source: bytes) -> Extensions:
    plain = pickle.dumps(grammar)  # a worker may have to send the extensions on, or back
    _extended(grammar, file, source)
    reread = partial(pickle.loads, plain)
    return _FromFile(**vars(grammar.extensions), origin=(reread, file, source))


def _extended(grammar: Grammar, file: str, source: bytes) -> None:
    module = ModuleType(f"holophrase_extensions_{Path(file).stem}")
    module.__file__, sys.modules[module.__name__] = file, module
    if (folder := str(Path(file).parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    _guarded(file, lambda: exec(compile(source, file, "exec"), vars(module)))()
    if not callable(function := getattr(module, "extend", None)):
        raise InputError(f"{file} must define a function extend(grammar)")
    before = grammar.extensions.read_meaning
    _guarded(file, function)(grammar)
    supplied = grammar.extensions
    if unknown := vars(supplied).keys() - {f.name for f in fields(Extensions)}:
        known = ", ".join(f.name for f in fields(Extensions))
        raise InputError(f"{file}: grammar.extensions has no {min(unknown)}, only {known}")
    for name, value in vars(supplied).items():
        if callable(value) and value is not before:
            setattr(supplied, name, _guarded(file, value))
        elif name in (*_NAMED, "attachments"):
            setattr(supplied, name, {key: _guarded(file, f) for key, f in value.items()})
    if features := [name for unit in supplied.initial_units.values() for name in unit]:
        expected = dict.fromkeys([*grammar.settings.input_features, *features])
        grammar.settings = replace(grammar.settings, input_features=tuple(expected))


def _guarded(file: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A fault in the user's function becomes an error that names its line."""

    def guarded(*arguments: Any) -> Any:
        try:
            result = function(*arguments)
            return list(result) if isinstance(result, GeneratorType) else result
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f":{frame.lineno}" for frame in frames if frame.filename == file]
            place = lines[-1] if lines else ""
            raise InputError(f"{file}{place}: {type(error).__name__}: {error}") from None

    return guarded
