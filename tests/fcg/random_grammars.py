"""Small random grammars whose constructions interfere with each other in every way we know."""

from fcg import Direction

WORDS = ["a", "b", "c"]
CATS = ["n", "n", "v", "p"]


def _feature(r, lock):
    """For a lock if `lock`, else for a contribution; None stands for that of a new unit."""
    options = [
        lambda: f"(num {r.choice(['sg', 'pl', '?n', '?n', '?m'])})",
        lambda: f"(args ({r.choice(['?x', '?x', '?y', '?x ?y'])}))",
        lambda: f"(tags ({r.choice(['s', 't', 's t', '?t'])}))",
        lambda: f"(syn ({r.choice(['case', 'gen'])} {r.choice(['k', 'l', '?n'])}))",
        lambda: f"(state {r.choice(['raw', 'done', '?s'])})",
    ]
    negative = [
        lambda: f"(tags (NOT {r.choice(['s', 't'])}))",
        lambda: f"(syn (NOT (case {r.choice(['k', 'l'])})))",
        lambda: f"(num (NOT {r.choice(['sg', 'pl'])}))",
        lambda: r.choice(["(state nil)", "(syn ?whole)", "(footprints (NOT used))"]),
    ]
    changing = [lambda: r.choice(["(state raw >> done)", "(syn (case k >> l))", "(syn ?whole)"])]
    return r.choice(options * 2 + {True: negative, False: changing, None: []}[lock])()


def _features(r, lock, most):
    features = [_feature(r, lock) for _ in range(r.randint(0, most))]
    return " ".join({text.split()[0]: text for text in features}.values())


def _words(r, i, characters):
    meaning = r.choice(["(p ?x)", "(q ?x)", "(r ?x ?y)"])
    features = f"(cat {r.choice(CATS)}) {_features(r, None, 2)}"
    for j in range(r.choice([1, 1, 1, 2])):  # two of them make a family in one direction
        word = r.choice(WORDS)
        form = f'(sequence "{word}" ?l ?r)' if characters else f'(string ?w "{word}")'
        edges = "(left ?l) (right ?r)" if characters else "(left ?w) (right ?w)"
        yield (
            f"word-{i}-{j} ((?w {features} {edges}) <- "
            f"(?w (HASH meaning ({meaning})) -- (HASH form ({form}))))"
        )


def _phrase(r, i, characters):
    names = ["?a", "?b"][: r.choice([1, 1, 2, 2])]
    manual = r.random() < 0.4
    guard = "(footprints (NOT used))" if manual else ""
    contributing, conditional = [], []
    for name in names:
        cat = f"(cat {r.choice(CATS)}) {guard}"
        edges = {"?a": "(right ?e)", "?b": "(left ?e)" if characters else "(left ?f)"}[name]
        conditional.append(
            f"({name} {cat} {_features(r, True, 1)} -- {cat} {edges} {_features(r, True, 1)})"
        )
        mark = "(footprints (used))" if manual else ""
        contributing.append(f"({name} {mark} {_features(r, False, 1)})")
    meaning = r.choice(["", "", "(HASH meaning ((q ?x)))", "(HASH meaning ((NOT (r ?x ?z))))"])
    form = r.choice(["", "", '(HASH form ((string ?s "c")))', "(HASH form ((meets ?e ?f)))"])
    conditional.append(f"(?p {meaning} -- {'' if characters else form})")
    if r.random() < 0.6:
        cat = r.choice(CATS if len(names) == 2 and manual else ["top"])
        contributing.append(f"(?p (cat {cat}) (subunits ({' '.join(names)})) (num ?n))")
    else:
        conditional[-1] = conditional[-1].replace("?p", "?q")
        contributing.append(f"(?a (subunits (?q {' '.join(names[1:])})))")
    match r.randrange(14):
        case 0 if not characters:
            conditional.append('(root -- (form ((string ?other "a"))))')
        case 1:
            conditional.append("(root (meaning ((p ?z))) --)")
        case 2:
            conditional[0] = conditional[0].replace("--", "-- (left ?head)")
            contributing.append("(?head (tags (t)))")
    options = ":disable-automatic-footprints t" if manual else ""
    yield f"phrase-{i} ({' '.join(contributing)} <- {' '.join(conditional)}) {options}"


def grammar_text(r):
    characters = r.random() < 0.15
    goals = r.choice([[":no-applicable-cxns"]] * 3 + [[], [":at-least-one-cxn-applied"]]) + [
        goal for goal in (":no-input-in-root", ":connected-structure") if r.random() < 0.5
    ]
    supplier = r.choice(["all-cxns", "all-cxns", "cxn-sets", "ordered-by-label"])
    bodies = [
        (c, ["lex", "lex", "(lex cxn)"])
        for i in range(r.randint(2, 4))
        for c in _words(r, i, characters)
    ]
    bodies += [
        (c, ["cxn", "cxn", "late", "lex", "(cxn late)"])
        for i in range(r.randint(1, 4))
        for c in _phrase(r, i, characters)
    ]
    cxns = "\n".join(
        f"(def-fcg-cxn {body} :cxn-set {r.choice(sets) if supplier != 'all-cxns' else 'cxn'}"
        f" :score {r.choice([0.5, 0.5, 0.2, 0.9])})"
        for body, sets in bodies
    )
    links = r.sample(["(link n v)", "(link p top)", "(link s t)", "(link sg pl)", "(link p q)"], 2)
    return f"""
(def-fcg-constructions random
  :feature-types ((args sequence) (subunits set) (tags set))
  :fcg-configurations ((:cxn-supplier-mode . :{supplier})
                       (:parse-order lex cxn late) (:production-order lex late cxn)
                       (:parse-goal-tests {" ".join(goals)})
                       (:production-goal-tests {" ".join(goals)})))
{cxns}
{" ".join(links) if r.random() < 0.3 else ""}"""


def utterance(r, grammar):
    gap = "" if grammar.index(Direction.COMPREHENSION).vocabulary.uses_characters else " "
    return gap.join(r.choices(WORDS, k=r.randint(1, 3)))


def meaning(r):
    things = r.choice([["i", "j"], ["i", "j"], ["i", "?u", "?v"]])
    shapes = r.choices(["(p {})", "(q {})", "(r {} {})"], k=r.randint(1, 3))
    return " ".join(shape.format(r.choice(things), r.choice(things)) for shape in shapes)
