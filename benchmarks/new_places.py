"""A fixed test set: CLEVR's phrases in places where none of its 90 families has them.

    python -m benchmarks.new_places OUT.json

The questions are about CLEVR's validation scenes, which FCG_DATA must hold. They are made from the
templates below, with their programs, so no grammar has a say in their answers. As in CLEVR, every
modifier of a definite noun phrase is needed to single out its object.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import Any, NamedTuple

import dsl
from benchmarks.timing import clevr_data
from games.clevr import ONTOLOGY, Scene, read_scenes
from irl.trees import Evaluator, Tree

EACH = 100  # questions for each place
SCENE = ("scene",)
WORDS = {
    "large": ("large", "big"),
    "small": ("small", "tiny"),
    "metal": ("metal", "metallic", "shiny"),
    "rubber": ("rubber", "matte"),
    "cube": ("cube", "block"),
    "sphere": ("sphere", "ball"),
    "thing": ("thing", "object"),
    "left": ("left of", "to the left of", "on the left side of"),
    "right": ("right of", "to the right of", "on the right side of"),
    "front": ("in front of",),
}
ATTRIBUTES = ("shape", "material", "color", "size")


class Said(NamedTuple):
    text: str
    tree: Tree


class Unfit(Exception):
    """The choices so far lead to no question about this scene."""


class Speaker:
    def __init__(self, scene: Scene, random: Random) -> None:
        self.scene, self.random = scene, random

    def value(self, tree: Tree) -> Any:
        return Evaluator([tree], ONTOLOGY)(self.scene)[0]

    def word(self, entity: str) -> str:
        return self.random.choice(WORDS.get(entity, (entity,)))

    def group(self, source: Said | None = None, plural: bool = True) -> Said:
        """Describes some member of the source or, at times, any object."""
        tree = source.tree if source else SCENE
        among = self.value(tree) if self.random.random() < 0.7 else 0
        members = [thing for i, thing in enumerate(self.scene.objects) if among >> i & 1]
        thing = self.random.choice(members or self.scene.objects)
        entities = [thing[name] for name in ATTRIBUTES if self.random.random() < 0.4]
        if thing["shape"] not in entities:
            entities.insert(0, "thing")
        for entity in entities:
            tree = ("filter", tree, entity)
        text = " ".join(map(self.word, reversed(entities))) + "s" * plural
        return Said(f"{text} {source.text}" if source else text, tree)

    def the(self, source: Said | None = None) -> Said:
        for _ in range(20):
            text, tree = self.group(source, plural=False)
            needed = source is None or self.value(_from_scene(tree, source.tree)).bit_count() > 1
            if self.value(tree).bit_count() == 1 and needed:
                return Said(f"the {text}", ("unique", tree))
        raise Unfit

    def beside(self, landmark: Said | None = None) -> Said:
        text, tree = landmark or self.the()
        relation = self.random.choice(("left", "right", "front", "behind"))
        return Said(f"{self.word(relation)} {text}", ("relate", tree, relation))

    def like(self, model: Said | None = None) -> Said:
        text, tree = model or self.the()
        attribute = self.random.choice(ATTRIBUTES)
        return Said(f"the same {attribute} as {text}", ("same", tree, attribute))

    def both(self, one: Said, other: Said) -> Said:
        opening = self.random.choice(("", "both "))
        return Said(f"{opening}{one.text} and {other.text}", ("intersect", one.tree, other.tree))

    def shuffled(self, one: Said, other: Said) -> list[Said]:
        return self.random.sample([one, other], 2)

    def asking_for(self, thing: Said) -> Said:
        attribute = self.random.choice(ATTRIBUTES)
        frame = self.random.choice(("what {} is {}", "what is the {} of {}"))
        return Said(frame.format(attribute, thing.text), ("query", thing.tree, attribute))

    def how_many(self, link: str, source: Said) -> Said:
        text, tree = self.group(after(link, source))
        return Said(f"{self.random.choice(('how many', 'what number of'))} {text}", ("count", tree))

    def either(self, one: Said, other: Said) -> Said:
        verb = self.random.choice(("are", "are either"))
        tree = ("filter", ("union", one.tree, other.tree), "thing")
        return Said(f"how many things {verb} {one.text} or {other.text}", ("count", tree))

    def more(self, one: Said, other: Said) -> Said:
        frame, comparison = self.random.choice(
            (
                ("are there more {} than {}", "greater-than"),
                ("are there fewer {} than {}", "less-than"),
                ("are there the same number of {} and {}", "equal-integer"),
                ("is the number of {} greater than the number of {}", "greater-than"),
            )
        )
        tree = (comparison, ("count", one.tree), ("count", other.tree))
        return Said(frame.format(one.text, other.text), tree)

    def alike(self, one: Said, other: Said) -> Said:
        name = self.random.choice(ATTRIBUTES)
        frame = self.random.choice(
            ("does {0} have the same {2} as {1}", "do {0} and {1} have the same {2}")
        )
        tree = ("equal", ("query", one.tree, name), ("query", other.tree, name))
        return Said(frame.format(one.text, other.text, name), tree)


def after(link: str, said: Said) -> Said:
    return Said(f"{link} {said.text}", said.tree)


def _from_scene(tree: Tree, source: Tree) -> Tree:
    return SCENE if tree == source else ("filter", _from_scene(tree[1], source), tree[2])


def _is_there(speaker: Speaker, source: Said) -> Said:
    text, tree = speaker.group(after("that is", source), plural=False)
    return Said(f"is there a {text}", ("exist", tree))


PLACES: dict[str, Callable[[Speaker], Said]] = {
    "likeness in a disjunction": lambda s: s.either(
        *s.shuffled(s.group(after("that are", s.like())), s.group())
    ),
    "likeness in a conjunction": lambda s: (
        s.asking_for(s.the(after("that is", s.both(*s.shuffled(s.like(), s.beside())))))
        if s.random.random() < 0.5
        else s.how_many("are", s.both(*s.shuffled(s.like(), s.beside())))
    ),
    "likeness in a comparison of objects": lambda s: s.alike(
        *s.shuffled(s.the(after("that is", s.like())), s.the())
    ),
    "likeness in a comparison of numbers": lambda s: s.more(
        *s.shuffled(s.group(after("that are", s.like())), s.group())
    ),
    "likeness under a relation": lambda s: s.how_many(
        "are", s.beside(s.the(after("that is", s.like())))
    ),
    "relation under a likeness": lambda s: s.how_many("are", s.like(s.the(s.beside()))),
    "likeness under a likeness": lambda s: s.asking_for(
        s.the(after("that is", s.like(s.the(after("that is", s.like())))))
    ),
    "conjunction in a question of existence": lambda s: _is_there(
        s, s.both(s.beside(), s.beside())
    ),
    "conjunction in a comparison of numbers": lambda s: s.more(
        s.group(), s.group(after("that are", s.both(s.beside(), s.beside())))
    ),
    "relation in a plain count": lambda s: (
        lambda group: Said(f"how many {group.text} are there", ("count", group.tree))
    )(s.group(s.beside())),
}


def questions(scenes: Mapping[int, Scene]) -> Iterator[dict[str, Any]]:
    """No answer is given to more than half of a place's questions."""
    for place, make in PLACES.items():
        random, answers = Random(place), list[str]()
        while len(answers) < EACH:
            speaker = Speaker(scenes[index := random.choice(list(scenes))], random)
            try:
                text, tree = make(speaker)
            except Unfit:
                continue
            if answers.count(answer := str(speaker.value(tree))) < EACH // 2:
                answers.append(answer)
                question = text.capitalize() + "?"
                yield {"image_index": index, "question": question, "answer": answer, "kind": place}


if __name__ == "__main__":
    made = questions(read_scenes(clevr_data() / "val_scenes.json.gz"))
    dsl.save(sys.argv[1], json.dumps({"questions": list(made)}, indent=0))
