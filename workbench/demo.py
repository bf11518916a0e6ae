"""`make demo`: a question about a made-up scene, comprehended, answered and formulated back."""

from __future__ import annotations

from random import Random

import dsl
import games
from fcg.logic import show
from games.clevr import make_scene


def main() -> None:
    grammar, scene = dsl.load("clevr"), make_scene(Random(0))
    question = "How many big things are to the left of the tiny yellow ball?"
    answer = games.ask(grammar, question, scene)
    meaning = answer.comprehension.meaning or ()
    print(f"The scene:\n{scene}\n\nThe question:\n  {question}\n\nComprehended:")
    print("\n".join(f"  {show(predicate)}" for predicate in meaning))
    print(
        f"\nAnswered:\n  {answer.answer}\n\nFormulated back:\n  {grammar.formulate(meaning).text}"
    )


if __name__ == "__main__":
    main()
