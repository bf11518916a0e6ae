"""Running an installed Babel on a grammar and inputs, with its CPU time for each."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import dsl
from fcg import Direction
from fcg.logic import Term, Text, show

DRIVER = """
(in-package :fcg)
(defun benchmark-solved (node)
  (and node (member 'succeeded (statuses node)) (not (member 'goal-test-failed (statuses node)))))
(defun benchmark-call (function input seconds)
  "The limit is on CPU time, so that a busy machine does not change the outcome."
  (let* ((end (+ (get-internal-run-time) (* seconds internal-time-units-per-second)))
         (timer (sb-ext:make-timer
                 (lambda () (when (> (get-internal-run-time) end) (signal 'sb-ext:timeout))))))
    (sb-ext:schedule-timer timer 0.1 :repeat-interval 0.1)
    (unwind-protect (handler-bind ((warning #'muffle-warning)) (funcall function input :silent t))
      (sb-ext:unschedule-timer timer))))
(defun benchmark-input (function input seconds)
  (let ((start (get-internal-run-time)))
    (multiple-value-bind (result node)
        (handler-case (benchmark-call function input seconds)
          (sb-ext:timeout () (values nil :timeout))
          (error () (values nil :error)))
      (format t "~%@@ (~,3f ~a ~s)~%"
              (/ (- (get-internal-run-time) start) internal-time-units-per-second 0.001)
              (cond ((keywordp node) node) ((benchmark-solved node) "ok") (t "failed"))
              result))))
"""


class Timing(NamedTuple):
    ms: float
    status: str  # ok, failed, timeout or error
    result: Term  # a meaning, or a list of words


def evaluate(command: str, sources: Sequence[str], count: int) -> list[Any]:
    """Loads each text of Lisp, which print `count` terms between them, each on a line after `@@`.

    `command` starts an SBCL with Babel's FCG loaded, which reads forms from standard input.
    """
    with TemporaryDirectory() as folder:
        loading = ""
        for i, text in enumerate([DRIVER, *sources]):
            (file := Path(folder, f"{i}.lisp")).write_text(text, "utf-8")
            loading += f"(load {show(Text(str(file)))} :external-format :utf-8)"
        done = subprocess.run(
            shlex.split(command),
            input=f"(let ((*print-pretty* nil) (*package* (find-package :fcg))) {loading})",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    rows = [dsl.read(line[3:])[0] for line in done.stdout.splitlines() if line.startswith("@@ ")]
    if len(rows) != count:
        sys.exit(f"Babel stopped early:\n{done.stdout[-1500:]}\n{done.stderr[-1500:]}")
    return rows


def time_calls(
    command: str, setup: str, function: str, inputs: Sequence[str], seconds: float, warm_up: int = 2
) -> list[Timing]:
    """`setup`, `function` and the inputs are Lisp. The first inputs also run unmeasured."""
    every = [*inputs[:warm_up], *inputs]
    calls = "\n".join(f"(benchmark-input #'{function} {given} {seconds})" for given in every)
    rows = evaluate(command, [setup, calls], len(every))
    return [Timing(float(ms), *rest) for ms, *rest in rows[len(inputs[:warm_up]) :]]


def run(
    command: str,
    grammar: str,
    direction: Direction,
    inputs: Sequence[Sequence[Term]],
    settings: Mapping[str, str] | None = None,
    seconds: float = 10,
    warm_up: int = 2,
) -> list[Timing]:
    """`grammar` is Lisp source. An input is a list of tokens, or a meaning.

    `settings` are Babel's keys and values, as Lisp text.
    """
    forward = direction is Direction.COMPREHENSION
    for key, value in (settings or {}).items():
        grammar += f"\n(set-configuration *fcg-constructions* {key} '{value})"
    quoted = ["'" + show(tuple(map(Text, given)) if forward else given) for given in inputs]
    function = "comprehend" if forward else "formulate"
    return time_calls(command, grammar, function, quoted, seconds, warm_up)
