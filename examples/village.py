"""A village whose people have ages, pets, teachers and neighbours. Each scene deals them anew."""

from games import World
from irl import Ontology, Primitive

PEOPLE = ["ada", "ben", "cleo", "dan", "eve", "finn", "old-tom", "young-tom"]
PETS = ["cat", "dog", "goat", "hen", "owl"]

teacher = Primitive("teacher", teacher="person", pupil="person")
neighbours = Primitive("neighbours", neighbours="people", person="person")
oldest = Primitive("oldest", person="person", among="people")
age = Primitive("age", years="number", person="person")
pet = Primitive("pet", pet="animal", person="person")
count = Primitive("count", number="number", among="people")

teacher.computes("teacher")(lambda village, pupil: village[pupil]["teacher"])
neighbours.computes("neighbours")(lambda village, person: village[person]["neighbours"])
oldest.computes("person")(lambda village, among: max(among, key=lambda x: village[x]["age"]))
age.computes("years")(lambda village, person: village[person]["age"])
pet.computes("pet")(lambda village, person: village[person]["pet"])
count.computes("number")(lambda village, among: len(among))


def settle(random):
    """A new scene."""
    village = {}
    for person, years in zip(PEOPLE, random.sample(range(20, 90), len(PEOPLE)), strict=True):
        others = [other for other in PEOPLE if other != person]
        village[person] = {
            "age": years,
            "pet": random.choice(PETS),
            "teacher": random.choice(others),
            "neighbours": tuple(sorted(random.sample(others, random.randint(1, 4)))),
        }
    return village


def describe(village):
    return "\n".join(
        f"  {person}: {x['age']}, pet {x['pet']}, teacher {x['teacher']},"
        f" neighbours {', '.join(x['neighbours'])}"
        for person, x in village.items()
    )


ONTOLOGY = Ontology(
    [teacher, neighbours, oldest, age, pet, count], entities={"person": PEOPLE, "animal": PETS}
)
WORLD = World("village", ONTOLOGY, ("number", "animal"), settle, describe=describe)
