"""Running an installed Babel on a grammar and inputs, with its CPU time for each."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import dsl
from fcg import Direction
from fcg.logic import Term, Text, show

DRIVER = """
(in-package :fcg)
(defun benchmark-input (function input seconds)
  (let ((start (get-internal-run-time)))
    (multiple-value-bind (result node)
        (handler-case (sb-ext:with-timeout seconds (funcall function input :silent t))
          (sb-ext:timeout () (values nil :timeout)))
      (format t "~%@@ (~,3f ~a ~s)~%"
              (/ (- (get-internal-run-time) start) internal-time-units-per-second 0.001)
              (cond ((eq node :timeout) "timeout")
                    ((and node (equal (statuses node) (remove 'goal-test-failed (statuses node)))
                          (member 'succeeded (statuses node)))
                     "ok")
                    (t "failed"))
              result))))
"""


class Timing(NamedTuple):
    ms: float
    status: str  # ok, failed or timeout
    result: Term  # a meaning, or a list of words


def run(
    command: str,
    grammar: str,
    direction: Direction,
    inputs: Sequence[Sequence[Term]],
    settings: Mapping[str, str] | None = None,
    seconds: float = 10,
    warm_up: int = 2,
) -> list[Timing]:
    """`command` starts an SBCL with Babel's FCG loaded, which reads forms from standard input.

    `grammar` is Lisp source. An input is a list of tokens, or a meaning. `settings` are Babel's
    keys and values, as Lisp text. The first inputs are run once unmeasured, to fill its caches.
    """
    forward = direction is Direction.COMPREHENSION
    function = "#'comprehend" if forward else "#'formulate"
    lines = [DRIVER]
    for key, value in (settings or {}).items():
        lines.append(f"(set-configuration *fcg-constructions* {key} '{value})")
    for given in [*inputs[:warm_up], *inputs]:
        quoted = show(tuple(map(Text, given)) if forward else given)
        lines.append(f"(benchmark-input {function} '{quoted} {seconds})")
    with TemporaryDirectory() as folder:
        files = Path(folder, "grammar.lisp"), Path(folder, "inputs.lisp")
        loading = ""
        for file, text in zip(files, (grammar, "\n".join(lines)), strict=True):
            file.write_text(text, "utf-8")
            loading += f"(load {show(Text(str(file)))} :external-format :utf-8)"
        done = subprocess.run(
            shlex.split(command),
            input=f"(let ((*print-pretty* nil) (*package* (find-package :fcg))) {loading})",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    rows = [dsl.read(line[3:])[0] for line in done.stdout.splitlines() if line.startswith("@@ ")]
    if len(rows) != len(inputs) + len(inputs[:warm_up]):
        sys.exit(f"Babel stopped early:\n{done.stdout[-1500:]}\n{done.stderr[-1500:]}")
    return [Timing(float(ms), *rest) for ms, *rest in rows[len(inputs[:warm_up]) :]]
