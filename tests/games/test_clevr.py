import gzip
import json
import tracemalloc
from random import Random

import pytest

import dsl
from fcg import InputError
from fcg.logic import Var
from games.clevr import ONTOLOGY, entries, make_scene, network, read_questions, read_scenes
from games.clevr.scene import AXES, relationships_from
from irl import Program, evaluate

CUBE = {"shape": "cube", "color": "red", "size": "large", "material": "metal"}
BALL = {**CUBE, "shape": "sphere", "color": "blue"}
NAN = float("nan")


def placed(coordinates, **directions):
    objects = [{**BALL, "3d_coords": [0, 0, 0]}, {**CUBE, "3d_coords": coordinates}]
    return [{"objects": objects, "directions": AXES | directions}]


def saved(tmp_path, content, name="file.json"):
    data = json.dumps(content).encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return tmp_path / name


def test_made_scenes_follow_their_seed_and_have_clear_relations():
    assert make_scene(Random(1)).objects == make_scene(Random(1)).objects
    for seed in range(20):
        scene = make_scene(Random(seed))
        for i in range(len(scene.objects)):
            assert scene.related["left"][i] ^ scene.related["right"][i] == scene.everything ^ 1 << i


def test_primitives_run_backwards(tmp_path):
    (scene,) = read_scenes(saved(tmp_path, {"scenes": [{"objects": [CUBE, BALL]}]})).values()
    meaning = dsl.read_meaning("(scene ?s) (filter ?t ?s ?c) (unique ?o ?t) (query red ?o ?a)")
    found = {(s[Var("c")], s[Var("a")]) for s in evaluate(meaning, ONTOLOGY, scene)}
    assert found == {("red", "color"), ("cube", "color")}


def test_the_generators_layout_reads_like_the_release(tmp_path):
    steps = [{"type": "scene", "inputs": []}, {"type": "exist", "inputs": [0]}]
    listed = [{"question": "q", "image_index": 3, "answer": a, "program": steps} for a in (True, 2)]
    questions = list(read_questions(saved(tmp_path, {"questions": listed}, "q.json.gz")))
    assert [(q.scene, q.answer) for q in questions] == [(3, "yes"), (3, "2")]
    assert Program(network(questions[0].program), ONTOLOGY).answers(make_scene(Random(0))) == [
        "yes"
    ]


def test_answers_as_pandas_writes_them(tmp_path):
    listed = [{"question": "q", "answer": answer} for answer in (3.0, None, 2.5)]
    assert [q.answer for q in read_questions(saved(tmp_path, listed))] == ["3", None, "2.5"]


@pytest.mark.parametrize(
    ("scenes", "message"),
    [
        ([{"objects": [{**CUBE, "color": "pink"}]}], "scene 0: object 0 has the color 'pink'"),
        ([{"objects": [{"shape": "cube"}]}], 'object 0 has no "size"'),
        ([{"objects": [CUBE], "relationships": {"left": [[4]]}}], "indexes of objects"),
        ([{"objects": [], "image_index": 1}] * 2, "scene 1: an earlier scene"),
        (placed([NAN, 0, 0]), r"file.json:1: this is not JSON: .*NaN"),
        (placed([1e200, 0, 0]), r'scene 0: object 1: "3d_coords" must be .*, not \[1e.200, 0, 0'),
        (placed([0, None, 0]), "three finite numbers"),
        (placed([0, 0]), "three finite numbers"),
        (placed([1, 1, 0], left=[None, 0, 0]), 'the direction "left" must be three finite'),
        (placed([1, 1, 0], front=[0, 0, 0]), 'the direction "front" points nowhere'),
        ([3], 'list of "objects"'),
        (None, 'list of "scenes"'),
    ],
)
def test_bad_scenes_are_located(tmp_path, scenes, message):
    with pytest.raises(InputError, match=message):
        read_scenes(saved(tmp_path, {"scenes": scenes}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_entries_are_what_json_reads_and_a_fault_has_its_line(tmp_path, encoding):
    listed = [{"question": 'é "]},' * i, "n": [1e-7 * i, None]} for i in range(30)] + [123456.5e3]
    text = json.dumps({"info": {"questions": 1}, "questions": listed, "z": []}, indent=1)
    (path := tmp_path / "q.json").write_text(text, encoding, newline="\r\n")
    assert list(entries.entries(path, "questions")) == listed
    for at in Random(0).sample([i for i, c in enumerate(text) if c in '{}[]:"'], 40):
        path.write_text(broken := text[:at] + text[at + 1 :], encoding)
        try:
            json.loads(broken)
        except json.JSONDecodeError as error:
            with pytest.raises(InputError, match=f"q.json:{error.lineno}: "):
                list(entries.entries(path, "questions"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[" * 100_000 + "]" * 100_000, "nested"),
        ('[{"question": "' + "a" * (2 << 20), "an entry may hold 1 MB"),
        ('{"scenes": []}', 'list of "questions"'),
        ("", "not JSON"),
    ],
    ids=["deep", "long", "scenes", "empty"],
)
def test_files_past_a_limit_are_refused(tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(entries, "MAX_ENTRY", 1 << 20)
    (path := tmp_path / "q.json").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_questions(path))


def test_questions_are_read_in_constant_memory(tmp_path):
    path = saved(tmp_path, {"questions": [{"question": "how many " * 50}] * 20_000})
    tracemalloc.start()
    count = sum(1 for _ in read_questions(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert peak < path.stat().st_size / 10


def test_a_circular_program_is_refused():
    with pytest.raises(InputError, match="circular"):
        network([{"function": "count", "inputs": [0]}])


def test_real_programs_give_their_answers(data):
    scenes = read_scenes(data / "clevr/val_scenes.json.gz")
    for question in read_questions(data / "clevr/val_questions.json.gz"):
        answers = Program(network(question.program), ONTOLOGY).answers(scenes[question.scene])
        assert list(map(str, answers)) == [question.answer]


def test_relations_from_coordinates_agree_with_real_scenes(data):
    for scene in read_scenes(data / "clevr/val_scenes.json.gz").values():
        rows = relationships_from(scene.objects, scene.source["directions"])["behind"]
        assert [sum(1 << j for j in row) for row in rows] == scene.related["behind"]
