"""`make demo`: a question about a made-up scene, comprehended, answered and formulated back."""

from __future__ import annotations

from random import Random
from textwrap import indent

import dsl
import games
from games.clevr import make_scene
from workbench.console import USUAL_WIDTH
from workbench.views.solutions import Display


def main() -> None:
    grammar, scene = dsl.load("clevr"), make_scene(Random(0))
    question = "How many big things are to the left of the tiny yellow ball?"
    answer = games.ask(grammar, question, scene)
    meaning = answer.comprehension.meaning or ()
    display = Display(grammar, USUAL_WIDTH)
    tree = display.tree(answer.comprehension)
    print(f"The scene:\n{scene}\n\nThe question:\n  {question}")
    print(f"\nIts constituents:\n{indent(tree, '  ')}")
    print(f"\nIts meaning:\n{display.solution(answer.comprehension, '  ')}")
    print(
        f"\nAnswered:\n  {answer.answer}\n\nFormulated back:\n  {grammar.formulate(meaning).text}"
    )


if __name__ == "__main__":
    main()
