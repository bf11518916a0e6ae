from random import Random

import pytest

from games.clevr.scene import ATTRIBUTES, make_scene
from games.grounded.agent import Design
from games.grounded.classifiers import new_repertoire
from games.grounded.induction import Exclusivity, categorise, clusters, cosine
from games.grounded.reference import SceneTutor, new_agent
from games.grounded.refinement import lessons
from games.grounded.sensors import sense

# Slots as place/number of adjectives, when size comes before colour.
SLOTS = {"size": ["1/1", "1/2", "1/3"], "color": ["1/1", "1/2", "2/2", "2/3"]}
WORDS = {"large": "size", "small": "size", "red": "color", "blue": "color"}


def network(slots):
    return {word: slots[attribute] for word, attribute in WORDS.items()}


@pytest.fixture(scope="module")
def learned():
    random = Random(0)
    scenes = {i: make_scene(random) for i in range(300)}
    channels, percepts = sense(scenes)
    agent = new_agent(channels, Design(), random)
    tutor = SceneTutor(zip(scenes.values(), percepts.values(), strict=True))
    for _ in range(1000):
        agent.see_topic(tutor.refer(random))
    return agent.repertoire, scenes, percepts


def test_words_cluster_by_their_slots():
    links, concepts = network(SLOTS), {word: word for word in WORDS}
    assert cosine(links["large"], links["red"]) == pytest.approx(2 / 12**0.5)
    assert clusters(links, concepts, 0.7) == [["large", "small"], ["red", "blue"]]
    assert clusters(links, concepts, 0.5) == [list(WORDS)]


def test_exclusivity_separates_words_that_share_all_their_slots(learned):
    repertoire, _, percepts = learned
    links = network({"size": ["adjective"], "color": ["adjective"]})
    exclusive = Exclusivity(repertoire, percepts.values())
    found = clusters(links, {word: word for word in WORDS}, 0.7, exclusive)
    assert found == [["large", "small"], ["red", "blue"]]


def test_only_groups_that_cover_the_objects_compete(learned):
    repertoire, _, percepts = learned
    exclusive = Exclusivity(repertoire, percepts.values())
    assert sorted(map(sorted, exclusive.groups())) == sorted(map(sorted, ATTRIBUTES.values()))
    assert all(map(exclusive.partitions, exclusive.groups()))
    assert not exclusive.partitions(["red", "blue"])


def test_colours_and_shapes_stay_apart_in_a_world_without_red_cubes(learned):
    repertoire, scenes, percepts = learned
    seen = [percepts[i] for i, x in scenes.items() if not x.having["red"] & x.having["cube"]]
    exclusive = Exclusivity(repertoire, seen)
    assert exclusive("red", "cube")
    assert sorted(map(sorted, exclusive.groups())) == sorted(map(sorted, ATTRIBUTES.values()))


def test_a_category_keeps_its_name_as_it_grows():
    repertoire = new_repertoire(())
    repertoire.rows = dict.fromkeys(["red", "blue", "green", "cube", "ball"], 0)
    categorise(repertoire, [["red", "blue"]])
    categorise(repertoire, [["ball", "cube"], ["blue", "green"], ["cube", "ball"]])
    assert repertoire.categories == {
        "category-1": ("red", "blue", "green"),
        "category-2": ("cube", "ball"),
    }


def test_an_answer_teaches_only_what_is_plausible(learned):
    repertoire, scenes, percepts = learned
    index = next(i for i, scene in scenes.items() if scene.having["red"] == 0b101)
    meaning = ("count", ("filter", ("scene",), "red"))
    lesson, *against_rivals = lessons(repertoire, percepts[index], meaning, "2")
    assert sorted(lesson.members) == [0, 2]
    assert len(lesson.others) == len(scenes[index].objects) - 2
    assert [(x.members, x.others) for x in against_rivals] == [((), lesson.members)] * 7
    assert lessons(repertoire, percepts[index], meaning, "0") == []
