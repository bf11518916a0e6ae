import json
import math
import re

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from dsl import read_table
from fcg import InputError
from neural import Comparison, Evaluation, Model, Tuning, score
from neural.evaluation import pairs as benchmarks
from neural.evaluation.analyses import _states
from neural.evaluation.glue import glue, read_task
from neural.evaluation.measures import Measure, gain, sample
from neural.evaluation.squad import SquadQuestion, f1, labelled, squad, windows
from neural.evaluation.syntaxgym import holds, syntaxgym
from neural.files import read_json


@pytest.fixture(scope="module")
def gpt2():
    return Model.load("openai-community/gpt2")


def test_gpt2_scores_as_minicons_does(data, gpt2):
    recorded = json.loads((data / "english/minicons_gpt2_200.json").read_text())[:6]
    for bos, key in ((True, "bos"), (False, "nobos")):
        for r in recorded:
            paradigm = benchmarks.read_blimp(data / f"english/blimp/data/{r['UID']}.jsonl.gz")
            pair = paradigm[r["UID"]][int(r["pairID"])]["pair"]
            expected = [r[f"good_{key}"], r[f"bad_{key}"]]
            assert score(gpt2, pair, bos) == pytest.approx(expected, abs=1e-3)


def test_gpt2_passes_the_published_items_of_a_syntaxgym_suite(data, gpt2):
    folder = data / "english/syntaxgym"
    table = read_table(folder / "published/syntaxgym_results_gpt-2-pretrained_.csv")
    suite, correct = table.place("suite"), table.place("correct")
    expected = [c[correct] == "True" for _, c in table.rows if c[suite] == "reflexive_orc_fem"]
    assert syntaxgym(gpt2, folder / "json/reflexive_orc_fem.json.gz").values == expected


def test_a_space_after_a_region_counts_as_in_the_published_results(data, gpt2, tmp_path):
    suite = read_json(data / "english/syntaxgym/json/subordination_pp-pp.json.gz")
    (tmp_path / "suite.json").write_text(json.dumps(suite | {"items": suite["items"][15:16]}))
    assert syntaxgym(gpt2, tmp_path / "suite.json").values == [0]


def test_formulas():
    found = {"a": {"1": 3.0, "2": 1.0}, "b-c": {"1": 2.0, "2": 2.0}}
    assert holds("[(1;%a%) > (1;%b-c%)] & [(1;%a%) - (2;%a%) - 1 = (2;%a%)]", found)
    assert holds("(*;%a%) = (*;%b-c%)", found)
    assert not holds("((1;%a%) < (1;%b-c%)) | ((2;%a%) > 1.5)", found)
    with pytest.raises(ValueError, match="cannot read"):
        holds("exit()", found)


def test_blimp_is_sampled_by_paradigm_and_a_tie_is_an_error(tiny, tmp_path):
    for name, term, bad in (("a", "s-selection", "No no no no no no."), ("b", "binding", "Yes.")):
        record = {"UID": name, "linguistics_term": term, "sentence_good": "Yes."}
        line = json.dumps(record | {"sentence_bad": bad})
        (tmp_path / f"{name}.jsonl").write_text(f"{line}\n" * 5)
    measure = benchmarks.blimp(Model.load(tiny["gpt2"]), tmp_path, 1, 3)
    assert measure.groups == ["argument_structure/a"] * 3 + ["binding/b"]
    assert measure.value() == 50


def test_perplexity_and_dais(tiny, tmp_path):
    model, texts = Model.load(tiny["gpt2"]), ["She gave him the book.", "Tom ran.", "I"]
    (tmp_path / "text.txt").write_text("\n\n".join(texts))
    count = sum(len(model.tokenizer(text)["input_ids"]) for text in texts)
    expected = math.exp(-sum(score(model, texts)) / count)
    assert benchmarks.perplexity(model, tmp_path / "text.txt").value() == pytest.approx(expected)
    rows = [
        f"{text},I,{s},{i}"
        for i, (text, s) in enumerate(zip(texts, score(model, texts), strict=True))
    ]
    head = "DOsentence,PDsentence,BehavDOpreference,verb_id"
    (tmp_path / "dais.csv").write_text("\n".join([head, *rows]))
    assert benchmarks.dais(model, tmp_path / "dais.csv").value() == pytest.approx(100)
    saved = (re.sub(r"(\d)\.", r"\1,", row.replace(",", ";")) for row in ["DAIS", head, *rows])
    (tmp_path / "dais.csv").write_text("\r\n".join(saved), "utf-8-sig")
    assert benchmarks.dais(model, tmp_path / "dais.csv").value() == pytest.approx(100)
    (tmp_path / "dais.csv").write_text("a,b\n1,2")
    with pytest.raises(InputError, match='no column "DOsentence"'):
        benchmarks.dais(model, tmp_path / "dais.csv")


def test_statistics():
    given, gold = [1, 1, 0, 1, 0, 1], [1, 0, 0, 1, 1, 1]
    assert Measure("mcc", "", given, gold).value() == pytest.approx(
        100 * matthews_corrcoef(gold, given)
    )
    assert Measure("mcc", "", [1] * 6, gold).value() == 0
    assert set(sample(range(100), 5, "x")) < set(sample(range(100), 9, "x"))


def test_an_interval_is_paired():
    base = np.random.default_rng(0).integers(2, size=400)
    better = base.copy()
    better[np.flatnonzero(base == 0)[:20]] = 1
    one, other = (Measure("accuracy", "", list(values)) for values in (better, base))
    mean, low, high = gain([one], [other])
    assert mean == pytest.approx(5)
    assert (low, high) == pytest.approx((2.9, 7.1), abs=0.4)  # unpaired, it would hold 0
    assert gain([one, other], [one, other]) == (0, 0, 0)


def test_only_like_is_compared_and_only_seeds_are_pooled():
    def result(items="x", **recipe):
        return Evaluation("m", "lora", {}, recipe, {"dais": Measure("mean", items, [1])})

    runs = Comparison([result(seed=0, tau=1), result(seed=1, tau=1), result(seed=1, tau=2)]).runs
    assert {label: len(found) for label, found in runs.items()} == {"lora": 2, "lora #2": 1}
    with pytest.raises(InputError, match="different items"):
        Comparison([result(), result("y")])


QUICK = Tuning(epochs=25, batch=8, learning_rate=3e-3, max_tokens=32)
LAYOUTS = {
    "mcc": ("", 'x\t{label}\t\t"{text}'),
    "accuracy": ("index\tquestion\tsentence\tlabel\n", "0\tWho?\t{text}\tclass {label}"),
    "pearson": ("sentence1\tsentence2\tscore\n", "Who?\t{text}\t{label}.0"),
}


@pytest.mark.parametrize(
    ("kind", "statistic"), [("roberta", "mcc"), ("gpt2", "accuracy"), ("llama", "pearson")]
)
def test_a_task_is_learnt_through_the_adapters(adapted, tmp_path, kind, statistic):
    head, row = LAYOUTS[statistic]
    texts = ["She gave him the book.", "Tom ran"] * 4
    rows = [row.format(text=text, label=i % 2) for i, text in enumerate(texts)]
    for name in ("train", "dev"):
        (tmp_path / f"{name}.tsv").write_text(head + "\n".join(rows))
    adapted(kind).save(tmp_path / "model")
    measure = glue(str(tmp_path / "model"), tmp_path, QUICK)
    assert (measure.statistic, len(measure.values)) == (statistic, 8)
    assert measure.value() == pytest.approx(100, abs=0.1)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("question1\tquestion2\tis_duplicate\nCut off\nWho?\tWhy?\t1\nWho?\tWhy?\t\n", 2),
        ("x\t0\nx\t1\t\tWho?\nx\n", 1),
        ('Mine\r\nSentence;Label\r\n;\r\n"Who?";1\r\nOne; two;1\r\nThree;\r\n', 5),
    ],
)
def test_a_short_row_is_left_out_with_a_warning(tmp_path, text, line):
    (path := tmp_path / "train.tsv").write_text(text)
    with pytest.warns(UserWarning, match=f"train.tsv:{line}: 2 row"):
        ((texts, label),) = read_task(path).examples
    assert (texts[0], label) == ("Who?", "1")


def test_acceptability_is_the_area_under_the_roc_curve(tiny, tmp_path):
    model = Model.load(tiny["gpt2"])
    texts, labels = ["Tom ran.", "Ran Tom.", "She gave him it.", "I", "I"], [1, 0, 1, 0, 1]
    rows = (f"x\t{label}\t\t{text}\n" for text, label in zip(texts, labels, strict=True))
    (path := tmp_path / "dev.tsv").write_text("".join(rows))
    means = [score(model, [t])[0] / len(model.tokenizer(t)["input_ids"]) for t in texts]
    found = benchmarks.acceptability(model, path)
    assert found.value() == pytest.approx(100 * roc_auc_score(labels, means))
    with pytest.raises(InputError, match="some labelled 1"):
        benchmarks.acceptability(model, path, 1)


def test_an_unknown_layout_is_named(tmp_path):
    (tmp_path / "train.tsv").write_text("text,class\na,b\n")
    with pytest.raises(InputError, match="expected the columns"):
        read_task(tmp_path / "train.tsv")


@pytest.mark.parametrize("kind", ["roberta", "gpt2"])
def test_squad_finds_a_span_in_a_later_window_and_abstains(adapted, tmp_path, kind):
    context = "The boy kicked the ball. " * 6 + "Anna gave Tom a camera."
    start = context.index("a camera")
    model, question = adapted(kind), SquadQuestion("What?", context, [(start, "a camera")])
    first, *_, last = windows(model, question, 32)
    assert labelled(first, question)["start_positions"] == first.null
    assert labelled(last, question)["start_positions"] in last.spans

    qas = [
        {"question": "What?", "answers": [{"answer_start": start, "text": "a camera"}]},
        {"question": "She gave him", "answers": []},
    ]
    for name in ("train", "dev"):
        content = {"data": [{"paragraphs": [{"context": context, "qas": qas}]}]}
        (tmp_path / f"{name}-v2.0.json").write_text(json.dumps(content))
    model.save(tmp_path / "model")
    tuning = Tuning(epochs=60, batch=8, learning_rate=5e-3, max_tokens=32)
    found = squad(str(tmp_path / "model"), tmp_path, tuning)
    assert [measure.values for measure in found.values()] == [[1, 1], [1, 1]]


def test_answers_overlap_by_words():
    assert f1("The red ball.", "a ball") == pytest.approx(2 / 3)
    assert (f1("", ""), f1("", "ball")) == (1, 0)


def test_the_report_averages_the_glue_tasks():
    from workbench.neural.report import page

    scores = {"task/RTE": [1, 0], "task/SST-2": [1, 1], "task/SQuAD 2.0 F1": [0, 0]}
    measures = {name: Measure("accuracy", name, values) for name, values in scores.items()}
    html = page(Comparison([Evaluation("model", "base", measures=measures)]))
    assert "75.0" in html.partition("mean of 2 GLUE tasks")[2].partition("</tr>")[0]


@pytest.mark.parametrize("kind", ["gpt2", "mobilebert"])
def test_the_probe_sees_a_sentence_as_it_is_alone(tiny, kind):
    model, texts = Model.load(tiny[kind]), ["She gave him the book.", "It broke."]
    for text, state in zip(texts, _states(model, texts), strict=True):
        assert state == pytest.approx(_states(model, [text])[0], rel=1e-3, abs=1e-6)
