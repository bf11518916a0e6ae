"""The least of an editor: it starts `fcg lsp`, and speaks the protocol with it over pipes."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from queue import Queue
from threading import Thread
from typing import Any

PATIENCE = 120  # seconds


class Refused(Exception):
    pass


class Editor:
    def __init__(self, *options: str, folder: Path | None = None, **capabilities: Any) -> None:
        command = [sys.executable, "-P", "-m", "workbench", "lsp", *options]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder
        )
        self.marks: dict[str, list[Any]] = {}  # the latest diagnostics, by URI
        self._checked: dict[str, int | None] = {}
        self._versions: dict[str, int] = {}
        self._answers: dict[int, Any] = {}
        self._incoming: Queue[Any] = Queue()
        Thread(target=self._listen, daemon=True).start()
        root = folder and folder.as_uri()
        self.capabilities = self.request(
            "initialize", processId=None, rootUri=root, capabilities=capabilities
        )["capabilities"]
        self.notify("initialized")

    def _listen(self) -> None:
        length = 0
        for line in self.process.stdout:
            if line.startswith(b"Content-Length:"):
                length = int(line.split()[1])
            elif not line.strip():
                self._incoming.put(json.loads(self.process.stdout.read(length)))
        self._incoming.put(None)

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, until: Callable[[], object]) -> None:
        while not until():
            if (message := self._incoming.get(timeout=PATIENCE)) is None:
                raise EOFError("the server has ended")
            if message.get("method") == "textDocument/publishDiagnostics":
                uri = message["params"]["uri"]
                self.marks[uri] = message["params"]["diagnostics"]
                self._checked[uri] = message["params"].get("version")
            elif "method" not in message:
                self._answers[message["id"]] = message

    def notify(self, method: str, **params: Any) -> None:
        self._send(method=method, params=params)

    def request(self, method: str, **params: Any) -> Any:
        number = len(self._answers)
        self._send(id=number, method=method, params=params or None)
        self.wait(lambda: number in self._answers)
        if error := self._answers[number].get("error"):
            raise Refused(error["message"])
        return self._answers[number].get("result")

    def ask(self, method: str, path: Path, **params: Any) -> Any:
        return self.request(f"textDocument/{method}", textDocument={"uri": path.as_uri()}, **params)

    def open(self, path: Path, text: str | None = None) -> list[Any]:
        """Gives the file's diagnostics, as `change` does."""
        text = path.read_bytes().decode() if text is None else text
        return self._tell("didOpen", path, {"languageId": "fcg", "text": text})

    def change(self, path: Path, text: str, where: Any = None) -> list[Any]:
        change = {"text": text, "range": where} if where else {"text": text}
        return self._tell("didChange", path, {}, contentChanges=[change])

    def _tell(self, method: str, path: Path, document: Any, **params: Any) -> list[Any]:
        uri = path.as_uri()
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        document = {"uri": uri, "version": version, **document}
        self.notify(f"textDocument/{method}", textDocument=document, **params)
        self.wait(lambda: self._checked.get(uri) == version)
        return self.marks[uri]

    def close(self, path: Path) -> None:
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def quit(self) -> int:
        self.request("shutdown")
        self._send(method="exit")
        with self.process:
            return self.process.wait(PATIENCE)
