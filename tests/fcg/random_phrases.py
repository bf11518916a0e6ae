"""Small random grammars of phrases, which the chart must pack or leave to the search."""

from itertools import pairwise

WORDS = ["a", "b", "c", "d"]
CATS = ["n", "n", "v", "p"]

# Each breaks one of the chart's assumptions.
INTRUDERS = [
    # It reaches into finished phrases.
    """(def-fcg-cxn reach ((?u (tags (s))) <- (?u (cat n) (num sg) -- (cat n) (num sg))))""",
    """(def-fcg-cxn change ((?u (num sg >> pl)) <- (?u (cat v) (num sg) -- (cat v) (num sg))))""",
    """(def-fcg-cxn mean
         (<- (?u (cat p) (args (?x)) (HASH meaning ((q ?x))) -- (cat p) (args (?x)))))""",
    """(def-fcg-cxn wrap ((?p (cat top) (subunits (?u))) <- (?u (cat v) -- (cat v))))""",
    """(def-phrase near :features ((cat n) (args (?x))) :form ((?a (cat n) (args (?x))) "d")
         :context ((?other (cat v) (num pl))))""",
    """(def-fcg-cxn agree (<- (?a (cat n) (num ?n) -- (cat n) (num ?n))
         (?b (cat v) (num ?n) -- (cat v) (num ?n))))""",
]


def _given(r, variables):
    """The features of a new unit."""
    options = [
        f"(num {r.choice(['sg', 'pl', '?n', '?n'])})",
        f"(syn (case {r.choice(['k', 'l', '?n'])}))",
        f"(tags ({r.choice(['s', 't', 's t'])}))",
        f"(tree (node {r.choice(['?t0', '?t0 ?t1'])}))",
    ]
    return f"(args ({r.choice(variables)})) " + " ".join(r.sample(options, r.randint(0, 2)))


def _asked(r, place, variable):
    options = [
        f"(num {r.choice(['sg', 'pl', '?n', '?n', '?n'])})",
        r.choice(["(syn (case ?n))", "(syn (NOT (case k)))", "(syn ?whole)"]),
        r.choice(["(tags (?n))", "(tags (NOT s))", "(tags (t))"]),
        f"(tree ?t{place})",
    ]
    return f"(args ({variable})) " + " ".join(r.sample(options, r.choice([0, 0, 1, 1, 2])))


def _in_full(name, features, meaning, parts, score):
    """As Babel's users write it: with automatic footprints, and edges in a nested feature."""
    locks, strings, edges, children = [], [], [], []
    for i, part in enumerate(parts):
        if part.startswith('"'):
            strings.append(f"(string ?w{i} {part})")
            edges.append((f"?w{i}", f"?w{i}"))
        else:
            asked = part[1:-1].partition(" ")[2]
            locks.append(f"(?c{i} {asked} -- {asked} (span (from ?l{i}) (to ?r{i})))")
            edges.append((f"?l{i}", f"?r{i}"))
            children.append(f"?c{i}")
    form = " ".join(strings + [f"(meets {a[1]} {b[0]})" for a, b in pairwise(edges)])
    own = (
        f"(HASH meaning ({meaning}))" * bool(meaning)
        + " -- "
        + f"(HASH form ({form}))" * bool(form)
    )
    below = f"(subunits ({' '.join(children)}))" * bool(children)
    span = f"(span (from {edges[0][0]}) (to {edges[-1][1]}))"
    body = f"(?u {features} {span} {below}) <- {' '.join(locks)} (?u {own})"
    return f"(def-fcg-cxn {name} ({body}) :score {score})"


def grammar_text(r):
    characters, in_full = r.random() < 0.15, r.random() < 0.15
    scores = r.choice([[0.5], [0.5, 0.25, 1.0, -0.5]])
    forms = []

    def define(features, meaning, parts):
        name, score = f"c{len(forms)}", r.choice(scores)
        if in_full and not characters:
            forms.append(_in_full(name, features, meaning, parts, score))
        else:
            forms.append(
                f"(def-phrase {name} :features ({features}) :meaning ({meaning})"
                f" :form ({' '.join(parts)}) :score {score})"
            )

    for word in WORDS[:3] + r.choices(WORDS, k=r.randint(0, 2)):
        meaning = r.choice(["(p ?x)", "(q ?x)", "(s ?x)"])
        text = word + r.choice(["", "", "", "", "b" if characters else " b"])
        define(f"(cat {r.choice(CATS)}) {_given(r, ['?x'])}", meaning, [f'"{text}"'])
    spare = r.random() < 0.2
    if spare:
        define("(cat prt) (args (?x))", "", ['"d"'])
    for _ in range(r.randint(2, 4)):
        variables = r.choice([["?x"], ["?x", "?x"], ["?x", "?x"], ["?x", "?y"], ["?x", "?y", "?x"]])
        cats = r.choices(CATS, k=len(variables))
        if spare and len(cats) > 1 and r.random() < 0.5:
            cats[-1] = "prt"
        parts = [
            f"(?c{i} (cat {cat}) {_asked(r, i, variable)})"
            for i, (cat, variable) in enumerate(zip(cats, variables, strict=True))
        ]
        meaning = "(r ?x ?y)" if "?y" in variables else r.choice(["", "", "(q ?x)"])
        if r.random() < 0.25:
            parts.insert(r.randint(0, len(parts)), '" "' if characters else f'"{r.choice(WORDS)}"')
        # One slot alone makes another category, so that the oracle's search ends.
        alone = len(cats) == 1 or "prt" in cats
        cat = {"n": "v", "v": "p", "p": "top"}[cats[0]] if alone else r.choice([cats[0], *CATS])
        define(f"(cat {cat}) {_given(r, variables)}", meaning, parts)
    if r.random() < 0.2:
        forms.append(r.choice(INTRUDERS))
    if r.random() < 0.15 and not (characters or in_full):
        forms += [
            """(def-fcg-cxn morph ((?w (left ?w) (right ?w) (num sg))
                 <- (?w (lemma l) -- (HASH form ((string ?w "d"))))))""",
            """(def-fcg-cxn lex ((?w (cat n) (args (?x)))
                 <- (?w (HASH meaning ((s ?x))) -- (lemma l))))""",
        ]
    if r.random() < 0.3:
        forms += r.sample(["(link n p 0.25)", "(link prt top 2)", "(link top sentence -1)"], 2)

    goals = ":no-input-in-root " + " ".join(
        goal for goal in (":no-applicable-cxns", ":connected-structure") if r.random() < 0.7
    )
    settings = [f"(:parse-goal-tests {goals})", f"(:production-goal-tests {goals})"]
    settings += ["(:form . :characters)"] * characters
    settings += ["(:ranking . :weights)"] * (r.random() < 0.5)
    settings += [f"(:top (cat {r.choice(CATS)}))"] * (r.random() < 0.2)
    return f"""(def-fcg-constructions random
  :feature-types ((args sequence) (subunits set) (tags set))
  :fcg-configurations ({" ".join(settings)}))\n""" + "\n".join(forms)


def utterance(r, grammar, longest=8):
    """One that the grammar accepts, if a few tries find one."""
    gaps = [" "] if grammar.settings.form is None else ["", "", " "]
    for _ in range(40):
        words = r.choices(WORDS, [3, 3, 3, 1], k=r.randint(1, longest))
        text = "".join(word + r.choice(gaps) for word in words).strip()
        if len(words) > 2 and grammar.comprehend(text, max_nodes=200):
            break
    return text


def meaning(r, grammar):
    """Mostly that of an utterance, at times with two things made one or a predicate lost."""
    heard = grammar.comprehend(utterance(r, grammar, 6), max_nodes=200).meaning or [("p", "i")]
    things = {x: f"t{r.randrange(3 if r.random() < 0.2 else 99)}" for p in heard for x in p[1:]}
    predicates = [(p[0], *map(things.get, p[1:])) for p in heard][: r.choice([8, 8, 8, -1])]
    return r.sample(predicates, len(predicates))
