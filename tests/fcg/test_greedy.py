"""The greedy search, against its definition worked out with nothing but `apply`."""

from itertools import permutations
from random import Random

import pytest

import dsl
from fcg import Direction, GrammarWarning
from fcg.compiler.application import apply, links_used
from fcg.compiler.plan import Plan
from fcg.processing import Processing
from fcg.search.joins import Joins

HEAD = """(def-fcg-constructions g :feature-types ((fills set))
  :fcg-configurations ((:search-algorithm . :greedy) (:ranking . :weights)
    (:parse-goal-tests :no-applicable-cxns) (:category-linking-mode . :{mode})))"""
VALUES, CATEGORIES = ["u", "v", "w"], ["c", "d", "e", "f"]


def random_grammar(random, indexable):
    def weight():
        return random.choice([-1, -0.5, 0, 0.1, 0.2, 0.5, 1, 2])

    def tests():
        options = [f"(relation {random.choice('ab')})", f"(state {random.choice(CATEGORIES)})"]
        options += [f"(word {random.choice(CATEGORIES)})" for _ in range(2)]
        return options

    text = HEAD.format(mode=random.choice(["categories-exist"] * 2 + ["neighbours", "path-exists"]))
    text += f"(categories {' '.join(VALUES + CATEGORIES)})"
    text += "".join(f"(link {c} {v} {weight()})" for c in CATEGORIES for v in VALUES[:2])
    for i in range(6):
        first = " ".join(random.sample(tests(), random.randint(1, 2)))
        own = "" if random.random() < 0.2 else ":disable-automatic-footprints t"
        if random.random() < 0.4:
            gives = f"(state {random.choice(VALUES)})"
            body = f"(?a {gives}) <- (?a -- (word {random.choice(CATEGORIES)}) (state nil))"
        else:
            other = random.choice([t for t in tests() if not indexable or "state" not in t])
            other += "" if indexable else random.choice(["", " (state (NOT u))", " (state ?s)"])
            units = random.choice(
                [
                    f"(?a -- {first}) (?b -- (head ?a) {other}",
                    f"(?a -- {first} (head ?b)) (?b -- {other}",
                    f"(?a -- {first} (head ?c)) (?c -- (relation a)) (?b -- (head ?c) {other}",
                ]
            )
            taken = random.choice(["", "(?a (role ?b))"])
            body = (
                f"(?new (meaning ((r{i} ?a ?b)))) (?b (fills (?a))) {taken}"
                f" <- {units} (fills (NOT ?a)))"
            )
        text += f"(def-fcg-cxn cxn-{i} ({body}) :score {weight()} {own})"
    return dsl.loads(text)


def random_tree(random):
    return {
        f"n{i}": {
            "head": f"n{random.randrange(i)}" if i else "nothing",
            "relation": random.choice("ab"),
            "word": random.choice([*VALUES, "undeclared"]),
        }
        for i in range(5)
    }


def defined_path(grammar, tree):
    problem = Processing(grammar, Direction.COMPREHENSION, tree, {}).problem()
    plans = [Plan(cxn, Direction.COMPREHENSION, grammar.settings.types) for cxn in grammar]
    structure, context, path, total = problem.start.structure, problem.context, [], 0
    while True:
        best = 0, None, None, None
        for plan in plans:
            for names in permutations(tree, len(plan.searched)):
                serial = len(path)
                for after, used in apply(plan, structure, names, (), plan.bases, serial, context):
                    links = links_used(plan, structure, used, (), context)
                    weight = round(plan.cxn.score + grammar.categories.weight(links), 9)
                    best = (weight, plan.cxn.name, names, after) if weight > best[0] else best
        if not best[0]:
            return path, total
        path.append(best[1:3])
        structure, total = best[3], total + best[0]


@pytest.mark.parametrize("indexable", [True, False])
def test_it_takes_the_path_of_its_definition(indexable):
    random, steps, indexed = Random(1), 0, 0
    for _ in range(40 if indexable else 15):
        grammar = random_grammar(random, indexable)
        indexed += bool(Joins.of(grammar.index(Direction.COMPREHENSION), grammar.categories))
        for _ in range(2):
            result = grammar.comprehend(tree := random_tree(random))
            path, total = defined_path(grammar, tree)
            taken = [
                (node.construction.name, tuple(x for x in node.touched if x in tree))
                for node in result.node.path[1:]
            ]
            assert taken == path, dsl.dumps(grammar)
            assert result.weight == pytest.approx(total)
            steps += len(path)
    assert steps > 50
    assert indexed == 40 if indexable else indexed < 10


RIVALS = (
    HEAD.format(mode="categories-exist")
    + """
(for-each (label score) ((goal -1) (time 0.5))
  (def-fcg-cxn ${label}-cxn
    ((?w (role $label) (meaning (($label ?w)))) <- (?w -- (word ${label}-filler) (role nil)))
    :score $score))
(link goal-filler school 3) (link time-filler school -2) (categories noon)"""
)


def test_it_follows_changes_to_the_grammar():
    grammar, units = dsl.loads(RIVALS), {"a": {"word": "school"}, "b": {"word": "noon"}}
    assert grammar.comprehend(units).applied == ["goal-cxn", "time-cxn"]
    grammar.categories.link("goal-filler", "school", 1)
    assert grammar.comprehend(units).applied == ["time-cxn"]
    grammar.rescore("goal-cxn", 1)
    assert grammar.comprehend(units).applied == ["goal-cxn", "goal-cxn"]
    grammar.remove("goal-cxn")
    assert grammar.comprehend(units).applied == ["time-cxn"]
    assert dsl.loads(dsl.dumps(grammar)) == grammar


def test_limits_and_variables():
    grammar, units = dsl.loads(RIVALS), {"a": {"word": "school"}, "b": {"word": "noon"}}
    assert grammar.comprehend(units, max_depth=2).status == "limit"
    assert grammar.comprehend_all(units).count() == 1
    assert grammar.comprehend({"a": {"word": dsl.read("?x")[0]}}).applied == ["time-cxn"]


def test_it_does_not_look_back_on_text():
    grammar = dsl.loads("""
      (def-fcg-constructions g :fcg-configurations ((:search-algorithm . :greedy)))
      (def-phrase new :meaning ((new ?_x)) :form ("new") :score 2)
      (def-phrase old :meaning ((old ?_x)) :form ("old") :score 0)
      (def-phrase city :meaning ((city ?_x)) :form ("new york") :score 1)""")
    assert grammar.comprehend("new").applied == ["new"]
    assert grammar.formulate("((city x))").utterance == ["new", "york"]
    failure = grammar.comprehend("new york")
    assert (failure.status, failure.applied) == ("no-solution", ["new"])
    assert not grammar.comprehend("old")


@pytest.mark.parametrize("order", ["{a} {b}", "{b} {a}"])
def test_a_negated_unit_means_the_same_once_a_construction_is_in_frequent_use(order):
    """Before its unit is matched the variable is open, and so it excludes every element."""
    units = order.format(a="(?a -- (kind a))", b="(?b -- (kind b) (fills (NOT ?a)))")
    grammar = dsl.loads(
        HEAD.format(mode="neighbours")
        + f"(def-fcg-cxn c ((?b (fills (?a))) <- {units}) :disable-automatic-footprints t)"
    )
    tree = {"x": {"kind": "a"}, "y": {"kind": "a"}, "z": {"kind": "b"}}
    counts = {len(grammar.comprehend(tree).applied) for _ in range(8)}
    assert counts == {2 if order == "{a} {b}" else 1}


@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ("((?w (word a >> b)) <- (?w -- (word a)))", "odd-cxn overwrites a feature"),
        ("((?w (seen t)) <- (?w -- (word a) (seen nil)) (?v -- (word b)))", "odd-cxn has a unit"),
    ],
)
def test_a_large_grammar_that_cannot_be_indexed_warns_once(added, cause):
    many = " ".join(f"w{i}" for i in range(100))
    grammar = dsl.loads(
        f"{RIVALS} (def-fcg-cxn odd-cxn {added}) (for-each w ({many})"
        " (def-fcg-cxn $w ((?w (role $w)) <- (?w -- (word $w) (role nil)))))"
    )
    with pytest.warns(GrammarWarning, match=cause) as caught:
        for _ in range(2):
            assert grammar.comprehend({"a": {"word": "school"}}).applied == ["goal-cxn"]
    assert len(caught) == 1 and caught[0].message.position == grammar["odd-cxn"].position
