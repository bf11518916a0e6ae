import json
from random import Random

import pytest
from click.testing import CliRunner

import dsl
from games.clevr import make_scene
from games.clevr.scene import ATTRIBUTES, AXES, RELATIONS
from games.grounded.sensors import simulate
from workbench.cli import fcg


def run(*arguments):
    return CliRunner().invoke(fcg, [str(argument) for argument in arguments])


def play(out, *arguments):
    result = run("play", *arguments, "--out", out)
    assert result.exit_code == 0, result.output
    return json.loads((out / "summary.json").read_text())["runs"][0]


def table(path, kinds, columns=("Mass $kg$", "tint", "luck")):
    random, lines = Random(0), [",".join([*columns, "Kind", "ripe"])]
    for i in range(200):
        kind, ripe = kinds[i % len(kinds)], random.random() < 0.5
        cells = {
            "Mass $kg$": random.gauss(1e6 + 500 * len(kind), 40),
            "tint": random.gauss(ripe * 1e-5, 1e-6),
            "luck": random.random(),
        }
        lines.append(",".join([*(str(cells[c]) for c in columns), kind, "yes" if ripe else "no"]))
    path.write_text("\n".join(lines))
    return path


def test_reference_learns_a_table_and_goes_on_with_another(tmp_path):
    first = table(tmp_path / "a.csv", ["fig", "<b>plum", "melon"])
    options = "--games", 500, "--set", "tests=300"
    assert play(tmp_path / "a", "reference", "--data", first, *options)["pointed rightly"] == 1
    assert "<b>" not in (tmp_path / "a/report.html").read_text()
    second = table(tmp_path / "b.csv", ["fig", "watermelon"], ("luck", "tint", "Mass $kg$"))
    later = play(tmp_path / "b", "reference", "--data", second, "--from", tmp_path / "a", *options)
    assert later["pointed rightly"] == 1
    grammar = dsl.load(tmp_path / "b/run-0/grammar.cxn")
    heaviest = {word: grammar.entities[word].channels[0].name for word in ("melon", "watermelon")}
    assert heaviest == {"melon": "Mass $kg$", "watermelon": "Mass $kg$"}
    assert grammar.entities["yes"].channels[0].name == "tint"


def test_a_doubt_about_thousands_is_settled_with_an_option(tmp_path):
    rows = [f"{800 + i % 2 * 400 + i:,}\t{('small', 'large')[i % 2]}" for i in range(40)]
    (path := tmp_path / "t.tsv").write_text("\n".join(["mass\tkind", *rows]))
    call = "reference", "--data", path, "--games", 50, "--set", "tests=10"
    result = run("play", *call, "--out", tmp_path / "out")
    assert result.exit_code == 2 and 't.tsv:3: "1,201"' in result.output
    play(tmp_path / "out", *call, "--set", "decimal=point")
    (mass,) = dsl.load(tmp_path / "out/run-0/grammar.cxn").entities["large"].channels
    assert 1200 < mass.mean < 1240


def test_a_grammar_learned_from_features_answers_from_features_alone(tmp_path):
    random = Random(0)
    scenes = [make_scene(random).objects for _ in range(200)]
    for thing in (thing for objects in scenes for thing in objects):
        values = [*simulate(thing, 0.01, random).values(), random.random(), random.random()]
        thing["features"] = {f"c{i}": v * 10 ** (i - 6) + i for i, v in enumerate(values[::-1])}
    path = tmp_path / "scenes.json"
    path.write_text(json.dumps({"scenes": [{"objects": objects} for objects in scenes]}))
    options = "--scenes", path, "--games", 2000, "--set", "tests=150"
    out = tmp_path / "out"
    assert play(out, "grounded", *options)["answered"] > 0.99
    page = (out / "report.html").read_text()
    assert all(t in page for t in ("Learning by phase", "Grounded concepts", "Induced categories"))

    unseen = out / "run-0/unseen-scenes.json"
    assert "cube" not in unseen.read_text()
    where = "--scenes", unseen, "--scene", 199
    answer = run("ask", out / "run-0/grammar.cxn", "How many metal cubes are there?", *where)
    cubes = sum((o["material"], o["shape"]) == ("metal", "cube") for o in scenes[199])
    assert answer.output == f"{cubes}\n"


def test_the_shortest_experiment_has_a_report(tmp_path):
    assert play(tmp_path / "out", "grounded", "--games", 4, "--set", "tests=3")["games"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grounded", "--games", 3], "at least 4"),
        (["grounded", "--set", "gamma=0.8"], "gamma is for --learner paper"),
        (["grounded", "--set", "tau=2"], "tau must be"),
        (["grounded", "--set", "images=pictures"], "images need the --scenes"),
        (["grounded", "--from", "clevr"], "is not grounded"),
        (["reference", "--data", "missing.csv"], "No such file"),
        (["reference", "--data", "t.csv", "--set", "decimal=dot"], "point or comma"),
        (["reference", "--set", "noise=-1"], "noise must be"),
    ],
)
def test_a_bad_call_writes_nothing(tmp_path, arguments, message):
    result = run("play", *arguments, "--out", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert message in result.output


def test_the_grounded_tutor_draws_on_listed_questions(tmp_path):
    def entry(text, concept, *ending):
        steps = [("scene", []), (f"filter_{concept[0]}", concept[1:]), *((e, []) for e in ending)]
        program = [
            {"function": name, "inputs": [i - 1] * bool(i), "value_inputs": list(values)}
            for i, (name, values) in enumerate(steps)
        ]
        return {"question": text.format(concept[1]), "program": program}

    concepts = [("color", c) for c in ("red", "blue", "green")] + [("size", "small")]
    listed = [entry("count {}", concept, "count") for concept in concepts]
    listed += [entry("any {}", concept, "exist") for concept in concepts]
    (path := tmp_path / "q.json").write_text(json.dumps({"questions": listed}))
    options = "grounded", "--questions", path, "--games", 800, "--set", "tests=90"
    refused = run("play", *options, "--learner", "paper", "--out", tmp_path / "a")
    assert "no query question" in refused.output
    assert play(tmp_path / "a", *options)["answered by the saved grammar"] > 0.9


def test_relations_and_likeness_are_learned_from_scrambled_channels(tmp_path):
    random = Random(0)
    scenes = [make_scene(random) for _ in range(150)]
    for thing in (thing for scene in scenes for thing in scene.objects):
        values = [*simulate(thing, 0.01, random).values(), random.random()]
        thing["features"] = {f"c{i}": v * (-10) ** (i - 6) + i for i, v in enumerate(values[::-1])}
    listed = []
    for index, scene in enumerate(scenes):
        for colour in [x for x in ATTRIBUTES["color"] if scene.having[x].bit_count() == 1]:
            place = scene.having[colour].bit_length() - 1
            relation, attribute = random.choice(RELATIONS), random.choice(["size", "shape"])
            for text, found in {
                f"count {relation} of {colour}": scene.related[relation][place].bit_count(),
                f"count same {attribute} as {colour}": (
                    scene.having[scene.objects[place][attribute]].bit_count() - 1
                ),
            }.items():
                listed.append({"question": text, "answer": found, "image_index": index})
    (tmp_path / "q.json").write_text(json.dumps({"questions": listed}))
    (tmp_path / "s.json").write_text(
        json.dumps({"scenes": [{"objects": x.objects, "directions": AXES} for x in scenes]})
    )
    options = "--scenes", tmp_path / "s.json", "--questions", tmp_path / "q.json", "--games", 1600
    summary = play(out := tmp_path / "out", "grounded", *options, "--set", "tests=100")
    assert summary["answered by the saved grammar"] > 0.95
    assert "Grounded relations" in (out / "report.html").read_text()
    grammar = dsl.load(out / "run-0/grammar.cxn")
    assert [next(iter(grammar.entities[x].slopes)) for x in ("left", "front")] == ["c4", "c3"]

    last = next(q for q in reversed(listed) if " of " in q["question"])
    where = "--scenes", out / "run-0/unseen-scenes.json", "--scene", last["image_index"]
    answer = run("ask", out / "run-0/grammar.cxn", last["question"], *where)
    assert answer.output == f"{last['answer']}\n"
