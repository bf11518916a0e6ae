"""What each name in a definition stands for.

In `(noun cat "cat")` and `(?n (cat noun))`, the symbol `noun` is once a template and once a value,
and `cat` once a predicate and once a feature. Only its place tells, and for the argument of a
template only the place where it ends up. So calls are expanded, by the ordinary templates, on the
atoms of `source_atoms`. The forms may be unfinished: what makes no sense is passed over.

>>> from dsl.editing.segments import Segment
>>> from dsl.editing.source_atoms import with_sources
>>> form = with_sources(Segment("(def-phrase cat :features ((cat noun)) :meaning ((cat ?x", False))
>>> [found.kind for found in occurrences(form, {}, {}) if found.term == "cat"]
['construction', 'feature', 'predicate']
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import suppress

from dsl.editing.bodies import BodyWalk, Occurrence, as_list, keys_and_values
from dsl.editing.source_atoms import SourceAtom, fillable, holes, is_list, spelled, term_of
from dsl.language import configuration
from dsl.language.constructions import GRAMMAR_OPTIONS, GRAMMARS, OPTIONS
from dsl.language.entities import READERS
from dsl.language.examples import KINDS
from dsl.language.forms import Form
from dsl.language.phrases import PHRASE_OPTIONS
from dsl.language.templates import Allowance, Template, fill
from dsl.loading.loader import MAX_EXPANSION_DEPTH
from fcg import FeatureType, GrammarError
from fcg.logic import Term, leaves
from fcg.patterns import FEATURE_TYPES

TEMPLATES = ("def-template", "def-description")


def occurrences(
    form: Term, templates: Mapping[str, Template], types: Mapping[str, FeatureType]
) -> list[Occurrence]:
    walk = _Walk(templates, types)
    walk.definition(form)
    return [*walk.found, *_parameters(form, {})]


def occurrences_in_meaning(predicates: Term) -> list[Occurrence]:
    walk = BodyWalk({})
    walk.predicates(predicates, "meaning")
    return walk.found


def template_of(form: Term) -> Template | None:
    """The template that a form of `SourceAtom`s defines. A description's name has its `@`."""
    match form:
        case (head, str() as name, tuple() as parameters, *body) if head in TEMPLATES:
            name = "@" * (head == "def-description") + name
            return Template(name, tuple(map(str, parameters)), tuple(map(fillable, body)))
    return None


def _parameters(term: Term, bound: Mapping[str, Hashable]) -> Iterator[Occurrence]:
    """The scope of a parameter is the token that introduces it."""
    if type(term) is SourceAtom and bound:
        for name, token in holes(term):
            yield Occurrence(
                "parameter", SourceAtom(name, (token,)), scope=bound.get(name), choices=bound
            )
    elif is_list(term):
        at = 2 if term[0] in TEMPLATES else 1 if term[0] == "for-each" else None
        names = [x for x in leaves(term[at : at + 1]) if type(x) is SourceAtom] if at else []
        inner = {**bound, **{str(name): name.tokens[0] for name in names if name != "&rest"}}
        if at == 1:  # expansion leaves no trace of a for-each
            yield Occurrence("keyword", term[0])
        for name in names:
            yield Occurrence(
                "parameter" if name in inner else "keyword", name, None, True, inner.get(name)
            )
        for i, item in enumerate(term):
            yield from _parameters(item, inner if names and i > 2 else bound)


class _Walk(BodyWalk):
    """Goes through whole definitions. The `rest` that a method takes is all after the head."""

    def __init__(self, templates: Mapping[str, Template], types: Mapping[str, FeatureType]) -> None:
        super().__init__(types)
        self._templates = templates
        self._allowance = Allowance()
        self._depth = 0

    def definition(self, form: Term) -> None:
        if not is_list(form) or not isinstance(head := term_of(form[0]), str):
            return
        self._scope, rest = object(), form[1:]
        if head in _DEFINITIONS:
            self._note("keyword", form[0], "definition")
            _DEFINITIONS[head](self, rest)
        elif head in self._templates:
            self._note("template", form[0], "definition")
            template = self._templates[head]
            # While a call is being typed, its last arguments are missing.
            missing = len(template.parameters) - 2 * ("&rest" in template.parameters) - len(rest)
            self._expand(lambda: template.expand((*rest, *[()] * missing), self._allowance))
        else:
            self._note("keyword", form[0], "definition")
            match form:
                case ("set-configuration", _, key, *value):
                    self._settings(((key, *value),))
                case ("set-configurations", _, entries):
                    self._settings(entries)

    def _expand(self, expansion: Callable[[], list[Term]]) -> bool:
        self._depth += 1
        try:
            forms = expansion() if self._depth < MAX_EXPANSION_DEPTH else []
            self._definitions(tuple(map(spelled, forms)))
        except (GrammarError, RecursionError):
            return False
        finally:
            self._depth -= 1
        return True

    def _definitions(self, forms: Form) -> None:
        for form in forms:
            self.definition(form)

    def _template(self, rest: Form) -> None:
        self._note("template", rest[:1], defines=True)
        self._unexpanded(rest[2:])

    def _description(self, rest: Form) -> None:
        """Only the name is noted. What the body's names stand for depends on where it is used."""
        for name in rest[:1]:
            if type(name) is SourceAtom:
                self._note(
                    "template", SourceAtom(f"@{name}", name.tokens, name.is_written), defines=True
                )

    def _described(self, items: Form, depth: int = 0) -> Form:
        """The items, with each known description replaced by its body."""
        found: list[Term] = []
        for item in items:
            head = item[0] if is_list(item) else None
            if not (is_list(item) and isinstance(head, str) and head.startswith("@")):
                found.append(self._described(item, depth) if is_list(item) else item)
                continue
            if type(head) is SourceAtom and head.is_written:  # the name is written after the @
                token = head.tokens[0]
                name = SourceAtom(str(head), (token._replace(start=token.start + 1),))
                known = [each for each in self._templates if each.startswith("@")]
                self._note("template", name, "description", choices=known)
            with suppress(GrammarError, KeyError):
                body = self._templates[head].expand(item[1:], self._allowance)
                if depth < MAX_EXPANSION_DEPTH:
                    found += self._described(tuple(map(spelled, body)), depth + 1)
        return tuple(found)

    def _for_each(self, rest: Form) -> None:
        form = "for-each", *rest
        if not self._expand(lambda: fill([fillable(form)], {}, self._allowance)):
            self._unexpanded(rest[2:])

    def _unexpanded(self, body: Form) -> None:
        """A body as it stands, with its holes open and each `for-each` gone through once."""

        def opened(items: Form) -> Iterator[Term]:
            for item in items:
                if is_list(item) and item[0] == "for-each":
                    yield from opened(item[3:])
                elif type(item) is SourceAtom and "$" in item:
                    spelling = SourceAtom(item.term, item.tokens, False)
                    yield item.term if item.startswith("$") and "${" not in item else spelling
                else:
                    yield tuple(opened(item)) if is_list(item) else item

        self._definitions(tuple(opened(body)))

    def _grammar(self, rest: Form) -> None:
        for key, value in keys_and_values(rest[1:]):
            self._note("option", key, choices=GRAMMAR_OPTIONS)
            if key == "feature-types":
                self._feature_types(value)
            elif key == "hierarchy-features":
                self._note("feature", value)
            elif key == "fcg-configurations":
                self._settings(value)

    def _feature_types(self, declarations: Term) -> None:
        for declared in filter(is_list, as_list(declarations)):
            self._note("feature", declared[0], defines=True)
            self._note("keyword", declared[1:2], choices=FEATURE_TYPES)
            if declared[1:] and (kind := term_of(declared[1])) in FEATURE_TYPES:
                self._types = {**self._types, str(declared[0]): FeatureType(str(kind))}

    def _settings(self, entries: Term) -> None:
        for key, *values in filter(is_list, as_list(entries)):
            self._note("option", key, choices=configuration.KEYS)
            if key == "top":
                self.features(tuple(values))
            elif key == "input-features":
                self._note("feature", tuple(values))
            elif key in ("parse-order", "production-order", "cxn-sets-with-sequential-application"):
                self._note("set", tuple(values), defines=True)
            else:
                self._note("option", tuple(values), choices=configuration.choices(str(key)))

    def _construction(self, rest: Form, keys: Collection[str] = OPTIONS) -> None:
        """Also serves `def-phrase`, which has more keys and no list of units."""
        self._note("construction", rest[:1], defines=True)
        rest = self._described(rest)
        units = as_list(rest[1]) if rest[1:] and keys is OPTIONS else ()
        options, types = list(keys_and_values(rest[2 if keys is OPTIONS else 1 :])), self._types
        self._feature_types(next((x for key, x in options if key == "feature-types"), ()))
        self._contributing = True
        for unit in units:
            self._contributing &= unit != "<-"
            self._unit(unit)
        for key, value in options:
            self._note("option", key, choices=keys)
            self._contributing = key in ("features", "meaning")
            self._option(key, value)
        self._contributing, self._types = False, types

    def _network(self, rest: Form) -> None:
        self._note("network", rest[:1], defines=True)
        for predicates in rest[1:]:
            self.predicates(predicates, "meaning")

    def _tests(self, rest: Form) -> None:
        for kind, *items in filter(is_list, rest):
            self._scope = object()
            self._note("keyword", kind, choices=(*KINDS, "table"))
            for item in items:
                self.predicates(item, "meaning" if is_list(item) else "test")

    def _entity(self, rest: Form) -> None:
        self._note("value", rest[:1], "meaning", True)
        for key, value in keys_and_values(rest[1:]):
            self._note("option", key)
            self._note("value" if key in ("concepts", "rivals") else "option", value, "meaning")


_DEFINITIONS: dict[str, Callable[[_Walk, Form], None]] = {
    **dict.fromkeys(GRAMMARS, _Walk._grammar),
    **dict.fromkeys(READERS, _Walk._entity),
    **dict.fromkeys(["progn", "eval-when", "let", "let*"], _Walk._definitions),
    **dict.fromkeys(["include", "load"], lambda walk, rest: walk._note("file", rest[:1])),
    **dict.fromkeys(
        ["add-categories", "add-category"],
        lambda walk, rest: walk._note("value", rest[:1], "link", True),
    ),
    **dict.fromkeys(["link", "add-link"], lambda walk, rest: walk._note("value", rest[:2], "link")),
    "categories": lambda walk, rest: walk._note("value", rest, "link", True),
    "def-fcg-cxn": _Walk._construction,
    "def-phrase": lambda walk, rest: walk._construction(rest, (*PHRASE_OPTIONS, *OPTIONS)),
    "def-template": _Walk._template,
    "def-description": _Walk._description,
    "for-each": _Walk._for_each,
    "def-network": _Walk._network,
    "def-tests": _Walk._tests,
}
