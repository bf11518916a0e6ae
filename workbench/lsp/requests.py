"""The editor's questions, each answered from the snapshot of the buffers as they are now.

Answers are plain JSON values, which are much quicker to send than pygls's classes.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from dsl.editing.bodies import Occurrence
from fcg import InputError, Position
from workbench.authoring.completion import complete
from workbench.lsp import highlighting, references, rename
from workbench.lsp.hover import hover
from workbench.lsp.server import Server
from workbench.lsp.snapshot import Snapshot
from workbench.lsp.workspace import MainFiles

MAX_COMPLETIONS = 300
MAX_HIGHLIGHTED = 2_000  # definitions. A file with more is only highlighted where it is in view
NEAR = 20_000  # characters around the cursor, in which a word's other places are shown

_LEGEND = list(dict.fromkeys(highlighting.STYLES.values()))
_ITEMS = {
    "template": types.CompletionItemKind.Function,
    "parameter": types.CompletionItemKind.Variable,
    "variable": types.CompletionItemKind.Variable,
    "feature": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "predicate": types.CompletionItemKind.Method,
    "string": types.CompletionItemKind.Text,
}
_SYMBOLS = {
    "grammar": types.SymbolKind.Module,
    "construction": types.SymbolKind.Class,
    "template": types.SymbolKind.Function,
    "call": types.SymbolKind.Object,
    "network": types.SymbolKind.Constant,
    "entity": types.SymbolKind.Constant,
    "file": types.SymbolKind.File,
    "tests": types.SymbolKind.Event,
}


class _Request:
    """A request about a buffer, and mostly about a place in it."""

    def __init__(self, server: Server, params: Any) -> None:
        self.server, self.params = server, params
        self.file = server.file(params.text_document.uri)
        self.snapshot = server.grammars.snapshot(self.file)
        self.document = self.snapshot.documents.get(self.file)
        self.lines = server.lines(self.snapshot.loader.text_of(self.file))
        at = getattr(params, "position", None)
        self.offset = self.lines.offset(at.line, at.character) if at else 0

    def locations(self, pick: Callable[[list[Occurrence]], Iterable[Occurrence]]) -> list[Any]:
        """The places of the uses that `pick` chooses, among those of the word at the cursor."""
        found = {}
        for snapshot in self.server.grammars.snapshots(self.file):
            lines = cache(lambda file, a=snapshot: self.server.lines(a.loader.text_of(file)))
            at = snapshot.at(self.file, self.offset)
            for span in _spans(snapshot, pick(references.related(snapshot, *at)) if at else ()):
                file, start, end = span
                found[span] = {"uri": self.server.uri(file), "range": lines(file).range(start, end)}
        return list(found.values())


def _spans(snapshot: Snapshot, found: Iterable[Occurrence]) -> list[tuple[str, int, int]]:
    return sorted(map(snapshot.span, set(map(references.written, found))))


def _completion(request: _Request) -> Any:
    snapshot, document, offset = request.snapshot, request.document, request.offset
    if document is None or document.is_comment(offset):
        return None
    segment = document.segment(offset)
    base, text = (document.places[segment], segment.text) if segment else (offset, "")
    start, proposals = complete(text, offset - base, snapshot.grammar, snapshot.loader)
    typed = text[start : offset - base].casefold()
    fitting = (proposal for proposal in proposals if proposal.text.casefold().startswith(typed))
    replaced = request.lines.range(base + start, offset)
    items = [
        {
            "label": proposal.text,
            "kind": _ITEMS.get(proposal.kind, types.CompletionItemKind.Keyword).value,
            "detail": proposal.detail,
            "sortText": f"{i:04}",
            "textEdit": {"range": replaced, "newText": proposal.text},
        }
        for i, proposal in enumerate(islice(fitting, MAX_COMPLETIONS))
    ]
    return {"isIncomplete": len(items) == MAX_COMPLETIONS, "items": items}


def _hover(request: _Request) -> Any:
    snapshot = request.snapshot
    if (at := snapshot.at(request.file, request.offset)) and (text := hover(snapshot, *at)):
        where = request.lines.range(*snapshot.span(at[0])[1:])
        return {"contents": {"kind": "markdown", "value": text}, "range": where}
    return None


def _definition(request: _Request) -> Any:
    document = request.document
    if document and (segment := document.segment(request.offset)):
        form = Position(document.file, document.text, document.places[segment])
        if path := request.snapshot.loader.included.get(form):
            uri = request.server.uri(os.path.realpath(path))
            return [{"uri": uri, "range": request.lines.range(0, 0)}]
    return request.locations(references.definitions)


def _references(request: _Request) -> Any:
    def without_declarations(found: list[Occurrence]) -> Iterator[Occurrence]:
        declaring = ("template", "parameter", "construction", "network")
        return (use for use in found if not (use.defines and use.kind in declaring))

    wanted = request.params.context.include_declaration
    return request.locations(list if wanted else without_declarations)


def _occurrences(request: _Request) -> Any:
    snapshot, document = request.snapshot, request.document
    if document is None or (at := snapshot.at(request.file, request.offset)) is None:
        return []
    near = [p for p, start in document.places.items() if abs(start - request.offset) < NEAR]
    found = references.related(snapshot, *at, {at[0].segment, *near})
    spans = [span for span in _spans(snapshot, found) if span[0] == request.file]
    return [{"range": request.lines.range(start, end)} for _, start, end in spans]


def _prepare_rename(request: _Request) -> Any:
    token, _ = rename.name_at(request.snapshot, request.file, request.offset)
    return request.lines.range(*request.snapshot.span(rename.bare(token))[1:])


def _rename(request: _Request) -> Any:
    server, snapshots = request.server, request.server.grammars.snapshots(request.file)
    edits, name = rename.rename(snapshots, request.file, request.offset, request.params.new_name)
    texts = {file: d.text for snapshot in snapshots for file, d in snapshot.documents.items()}
    changes = {}
    for file, spans in edits.items():
        lines = server.lines(texts[file])
        changes[file] = [{"range": lines.range(*span), "newText": name} for span in spans]
    workspace = server.client_capabilities.workspace
    if not (workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes):
        return {"changes": {server.uri(file): listed for file, listed in changes.items()}}
    # With versions, the editor refuses the edits if a buffer has changed in the meantime.
    return {
        "documentChanges": [
            {"textDocument": {"uri": server.uri(f), "version": server.version_of(f)}, "edits": x}
            for f, x in changes.items()
        ]
    }


def _outline(request: _Request) -> Any:
    able = request.server.client_capabilities.text_document
    nests = (
        able and able.document_symbol and able.document_symbol.hierarchical_document_symbol_support
    )
    uri, symbols = request.params.text_document.uri, list[Any]()
    for heading in (
        highlighting.outline(request.snapshot, request.document) if request.document else ()
    ):
        where = request.lines.range(heading.start, heading.end)
        place = (
            {"range": where, "selectionRange": where}
            if nests
            else {"location": {"uri": uri, "range": where}}
        )
        symbol = {"name": heading.name, "kind": _SYMBOLS[heading.sort].value, **place}
        made = [{"name": x, "kind": _SYMBOLS["construction"].value, **place} for x in heading.made]
        symbols += (
            [{**symbol, "detail": heading.detail, "children": made}] if nests else [symbol, *made]
        )
    return symbols


def _highlighting(request: _Request) -> Any:
    document, lines = request.document, request.lines
    if document is None:
        return None
    if view := getattr(request.params, "range", None):
        start, end = (lines.offset(at.line, at.character) for at in (view.start, view.end))
    elif len(document.places) > MAX_HIGHLIGHTED:
        return None
    else:
        start, end = 0, len(document.text)
    data: list[int] = []
    line = column = 0
    for left, right, style in highlighting.highlights(request.snapshot, document, start, end):
        at = lines.place(left)
        shift = at["character"] - column * (at["line"] == line)
        data += at["line"] - line, shift, lines.length(left, right), _LEGEND.index(style), 0
        line, column = at["line"], at["character"]
    return {"data": data}


def _register(server: Server) -> None:
    def answer(method: str, reply: Callable[[_Request], Any], options: object = None) -> None:
        def handler(params: Any) -> Any:
            try:
                return reply(_Request(server, params))
            except InputError as error:
                raise JsonRpcException(error.message, types.LSPErrorCodes.RequestFailed) from None

        server.feature(method, options)(handler)

    legend = types.SemanticTokensLegend(_LEGEND, [])
    triggers = types.CompletionOptions(trigger_characters=["(", "?", ":", "$"])
    answer(types.TEXT_DOCUMENT_COMPLETION, _completion, triggers)
    answer(types.TEXT_DOCUMENT_HOVER, _hover)
    answer(types.TEXT_DOCUMENT_DEFINITION, _definition)
    answer(types.TEXT_DOCUMENT_REFERENCES, _references)
    answer(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, _occurrences)
    answer(types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
    answer(types.TEXT_DOCUMENT_RENAME, _rename)
    answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _outline)
    answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _highlighting, legend)
    answer(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _highlighting, legend)


def serve(encoding: str = "utf-8", named: MainFiles = ()) -> None:
    """Speaks the protocol on standard input and output, until the editor ends it."""
    # A refusal goes to the editor as an answer. pygls would log its traceback too.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
    )
    server = Server(encoding, named)
    _register(server)
    server.start_io()
