"""The protocol: buffers come in, and diagnostics go out."""

from __future__ import annotations

import asyncio
import gc
import os
from collections.abc import Generator
from contextlib import aclosing
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import from_fs_path, to_fs_path

from fcg import Example
from workbench.lsp import sentences
from workbench.lsp.diagnostics import Underline, marks
from workbench.lsp.lines import Lines, plain_newlines
from workbench.lsp.snapshot import Snapshot
from workbench.lsp.workspace import ENDINGS, MainFiles, Workspace

GATHERING = 0.004  # seconds without a change, so that those that are queued are checked as one
PAUSE = 0.3  # seconds without a change before the test sentences run


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(
        self, params: types.DidChangeTextDocumentParams
    ) -> Generator[Any, Any, None]:
        """The server keeps the texts itself, for the reason that `workbench.lsp.lines` gives."""
        yield self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE], (params,), None


class Server(LanguageServer):
    def __init__(self, encoding: str, named: MainFiles) -> None:
        super().__init__("holophrase", version("holophrase"), protocol_cls=_Protocol)
        self.grammars = Workspace(encoding, named)
        self._uris: dict[str, str] = {}  # as the editor spells them
        self._versions: dict[str, int] = {}
        self._edits: dict[str, int] = {}  # the offset of the latest edit in each buffer
        self._changed: dict[str, None] = {}  # since diagnostics were last sent
        self._sent: dict[str, list[types.Diagnostic]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._runs: dict[MainFiles, tuple[Snapshot, asyncio.Task[None]]] = {}
        self._failures: dict[MainFiles, dict[Example, str]] = {}
        for method, handler in {
            types.INITIALIZED: self._initialized,
            types.TEXT_DOCUMENT_DID_OPEN: self._opened,
            types.TEXT_DOCUMENT_DID_CHANGE: self._edited,
            types.TEXT_DOCUMENT_DID_CLOSE: self._closed,
            types.TEXT_DOCUMENT_DID_SAVE: self._files_changed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._files_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._files_changed,
        }.items():
            # pygls marks each handler, which it cannot do to a method.
            self.feature(method)(lambda params, handler=handler: handler(params))

    def file(self, uri: str) -> str:
        """A buffer that has no file yet is taken to be in the current folder."""
        return os.path.realpath(to_fs_path(uri) or quote(uri, safe=""))

    def uri(self, file: str) -> str:
        return self._uris.get(file) or str(from_fs_path(file))

    def version_of(self, file: str) -> int | None:
        return self._versions.get(file)

    def lines(self, text: str) -> Lines:
        units = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        return Lines(text, types.PositionEncodingKind(units).value)

    def _initialized(self, params: types.InitializedParams) -> None:
        workspace = self.client_capabilities.workspace
        watching = workspace and workspace.did_change_watched_files
        if watching and watching.dynamic_registration:
            options = {"watchers": [{"globPattern": f"**/*{ending}"} for ending in ENDINGS]}
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            watch = types.Registration("grammar-files", method, options)
            self.client_register_capability(types.RegistrationParams([watch]))

    def _files_changed(self, params: object = None) -> None:
        uris = [*self.workspace.folders, self.workspace.root_uri]
        self.grammars.folders = [*dict.fromkeys(filter(None, map(to_fs_path, filter(None, uris))))]
        self.grammars.files_changed()
        self._soon()

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._uris[file := self.file(document.uri)] = document.uri
        self._keep(file, plain_newlines(document.text), document.version)
        self._files_changed()

    def _edited(self, params: types.DidChangeTextDocumentParams) -> None:
        file = self.file(params.text_document.uri)
        if (text := self.grammars.buffers.get(file)) is None:
            return
        for change in params.content_changes:
            start, end = 0, len(text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                lines, ends = self.lines(text), (change.range.start, change.range.end)
                start, end = (lines.offset(at.line, at.character) for at in ends)
                self._edits[file] = start
            text = text[:start] + plain_newlines(change.text) + text[end:]
        self._keep(file, text, params.text_document.version)
        self._soon()

    def _keep(self, file: str, text: str, number: int) -> None:
        """A byte order mark that the editor has kept takes a column, as a space does."""
        self.grammars.buffers[file] = " " + text[1:] if text.startswith("\ufeff") else text
        self._versions[file], self._changed[file] = number, None

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        for table in (self.grammars.buffers, self._versions, self._edits):
            table.pop(self.file(params.text_document.uri), None)
        self._files_changed()

    def _soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(GATHERING, self._refresh)

    def _refresh(self) -> None:
        """Loading makes many objects and little garbage, so collection waits until the end."""
        gc.disable()
        try:
            self._diagnose()
        finally:
            gc.enable()

    def _diagnose(self) -> None:
        """A buffer gets its marks from its first grammar, and another file from any that has it."""
        own = self.grammars.open_snapshots()
        snapshots = {tuple(snapshot.paths): snapshot for snapshot in own.values()}
        for main, (snapshot, task) in list(self._runs.items()):
            if snapshots.get(main) is not snapshot:
                task.cancel()
                del self._runs[main]
        self._failures = {main: self._failures.get(main, {}) for main in snapshots}
        found: dict[str, list[types.Diagnostic]] = {}
        for main, snapshot in snapshots.items():
            for file, marked in marks(snapshot, self._failures[main], self._edits).items():
                if own.get(file, snapshot) is snapshot:
                    text = snapshot.loader.text_of(file)
                    found[file] = _diagnostics(marked, self.lines(text)) if marked else []
            if main not in self._runs and snapshot.grammar.examples and not snapshot.loader.errors:
                self._runs[main] = snapshot, asyncio.create_task(self._test(main, snapshot))
        for file in {**self._changed, **found, **self._sent}:
            if file in self._changed or found.get(file, []) != self._sent.get(file, []):
                self._publish(file, found.get(file, []))
        self._sent, self._changed = found, {}

    def _publish(self, file: str, diagnostics: list[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(self.uri(file), diagnostics, self.version_of(file))
        self.text_document_publish_diagnostics(params)

    async def _test(self, main: MainFiles, snapshot: Snapshot) -> None:
        """A sentence keeps its mark until it has been run again, so that marks do not flicker."""
        await asyncio.sleep(PAUSE)
        async with aclosing(sentences.results(snapshot)) as results:
            async for example, fault in results:
                failures = self._failures[main]
                if failures.pop(example, None) != fault:
                    self._soon()
                failures.update({example: fault} if fault else {})


def _diagnostics(marked: list[Underline], lines: Lines) -> list[types.Diagnostic]:
    severity = types.DiagnosticSeverity
    return [
        types.Diagnostic(
            types.Range(*(types.Position(**lines.place(at)) for at in (mark.start, mark.end))),
            mark.message,
            severity.Error if mark.is_error else severity.Warning,
            source=mark.source,
        )
        for mark in marked
    ]
