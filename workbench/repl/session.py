"""What the REPL holds between lines: the grammar with its sources, the scene, the last search."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from dsl.files import read_text
from dsl.loading.cache import Opened
from dsl.loading.load import open_files, opened_by
from dsl.loading.loader import Loader
from fcg import Direction, FcgError, Grammar, InputError, Node
from games import World
from workbench.authoring.stamps import stamps
from workbench.extensions import extend, unanswered
from workbench.views.structures import Describer
from workbench.wording import quantity
from workbench.worlds import load_world


class Session:
    grammar: Grammar
    heads: list[str]  # the symbols that open a definition

    def __init__(
        self,
        source: str,
        module: str | None,
        encoding: str,
        say: Callable[[str], object],
        extensions: str | None = None,
    ) -> None:
        self.say = say
        self.width: Callable[[], int | None] = lambda: None  # of the terminal, if it is on one
        self.parser: str | None = None  # the spaCy pipeline, for a grammar over trees
        self.encoding = encoding
        self.extensions = extensions
        self.source: str | None = source
        self.definitions: list[str] = []  # typed, and kept on top of the source
        self.unsaved = False
        self.failed = False
        self.finished = False
        self.last: tuple[Direction, Any] | None = None  # the latest input
        self.ends: Sequence[Node] = ()  # its solution, or its best partial analyses
        self.step = -1  # of the derivation, that was last shown
        self.describer: Describer
        self.more: Iterator[str] = iter(())  # the rest of a long list
        self.scenes: Mapping[int, Any] | None = None
        self.scene_number = 0
        self._announced: int | None = None  # the latest scene that was said to be made up
        self._module = module
        self._world: World | None = None
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._warned: set[str] = set()
        self.load(source, [])
        if module:  # a bad --world is a bad call
            self._world = load_world(module, self.grammar)

    def load(self, source: str | None, definitions: Sequence[str]) -> None:
        """Changes nothing unless the files and all the definitions load."""
        loader: Loader | None
        if source is None or self._is_blank(source):
            loader = Loader(Path(source or "grammar").stem, self.encoding)
            loader.files.update({os.path.realpath(source): True} if source else {})
        elif not definitions:
            self._adopt(*open_files(source, self.encoding), source, ())
            return
        else:
            loader = Loader.of(source, self.encoding)
        for i, text in enumerate(definitions, 1):
            loader.read_text(text, f"<definition {i}>", typed=True)
        self._adopt(opened_by(loader), loader, source, definitions)

    @property
    def loader(self) -> Loader:
        """A grammar that came from the cache is only read once something needs its templates."""
        self._loader: Loader | None = self._loader or Loader.of(self.source or "", self.encoding)
        return self._loader

    def define(self, text: str) -> None:
        """As `load` with one more definition, but without reading the rest again."""
        if self.extensions:  # `extend` expects the grammar as it was read
            return self.load(self.source, [*self.definitions, text])
        loader, definitions = self.loader.copy(), [*self.definitions, text]
        loader.read_text(text, f"<definition {len(definitions)}>", typed=True)
        grammar = loader.builder.grammar_after(self.loader.builder, self.grammar)
        self._adopt(opened_by(loader, grammar), loader, self.source, definitions)

    def _adopt(
        self, opened: Opened, loader: Loader | None, source: str | None, definitions: Sequence[str]
    ) -> None:
        if self.extensions:
            extend(opened.grammar, self.extensions, lambda: self.loader.builder.grammar())
            kept = unanswered(opened.warnings, opened.grammar)
            opened = opened._replace(files=[*opened.files, self.extensions], warnings=kept)
        grammar, self.heads = opened.grammar, opened.heads
        follows_grammar = self._world and not self._module
        if follows_grammar and self.grammar.settings.world != grammar.settings.world:
            self._world, self.scenes, self.scene_number = None, None, 0
        self._loader, self.grammar, self.source = loader, grammar, source
        self.definitions, self._stamps = list(definitions), stamps(opened.files)
        self.ends, self.more = (), iter(())
        for warning in opened.warnings:
            if warning.message not in self._warned:
                self.say(f"warning: {warning.position}: {warning.message}")
        self._warned = {warning.message for warning in opened.warnings}

    def _is_blank(self, source: str) -> bool:
        small = os.path.isfile(source) and os.path.getsize(source) < 100
        return small and not read_text(Path(source), self.encoding).strip("\ufeff \t\n")

    def refresh(self) -> None:
        """Reloads if a file has changed. A fault in it leaves the earlier grammar in use."""
        if (now := stamps(self._stamps)) != self._stamps:
            try:
                self.load(self.source, self.definitions)
            except FcgError as error:
                self._stamps = now
                self.say(f"error: {error}\nThe grammar is still as it was before that change.")
            else:
                self.say(f"reloaded: {self.summary()}")

    def recover(self) -> None:
        """An interrupt may have come while a construction was half compiled."""
        self.more = iter(())
        self.grammar.settings = self.grammar.settings  # assigning them drops all that is compiled

    def summary(self) -> str:
        text = f"{self.grammar.name}, {quantity(len(self.grammar), 'construction')}"
        if self.definitions:
            text += f", with {quantity(len(self.definitions), 'typed definition')}"
        return text

    def fail(self, message: str) -> None:
        self.failed = True
        self.say(message)

    @property
    def world(self) -> World:
        self._world = self._world or load_world(self._module, self.grammar)
        return self._world.of(self.grammar)

    def scene(self) -> Any:
        """The current scene. At its first use, one that is made up is said to be."""
        if self.scenes is not None:
            return self.scenes[self.scene_number]
        scene, made_up = self.world.seeded_scene(self.scene_number)
        if made_up and self._announced != self.scene_number:
            self._announced = self.scene_number
            self.say(f"; scene {self.scene_number} is made up; :scenes FILE reads your own")
        return scene

    def latest(self) -> tuple[Direction, Any]:
        if self.last is None:
            raise InputError("nothing has been comprehended or formulated yet")
        return self.last
