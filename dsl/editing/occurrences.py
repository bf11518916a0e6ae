"""What each name in a definition stands for.

In `(noun cat "cat")` and `(?n (cat noun))`, the symbol `noun` is once a template and once a value,
and `cat` once a predicate and once a feature. Only its place tells, and for the argument of a
template only the place where it ends up. So calls are expanded, by the ordinary templates, on the
atoms of `source_atoms`. The forms may be unfinished: what makes no sense is passed over.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias, get_args

from dsl.editing.source_atoms import SourceAtom, fillable, holes, is_list, spelled, term_of
from dsl.language import configuration
from dsl.language.constructions import OPTIONS
from dsl.language.entities import READERS
from dsl.language.examples import KINDS
from dsl.language.forms import Form
from dsl.language.one_of import ALL_OF, ONE_OF
from dsl.language.phrases import PHRASE_OPTIONS
from dsl.language.templates import Allowance, Template, fill
from dsl.language.word_order import GAP, OPERATORS, PART_OPTIONS
from dsl.loading.loader import GRAMMAR_OPTIONS, GRAMMARS, MAX_EXPANSION_DEPTH
from fcg import FeatureType, GrammarError
from fcg.construction import HASH
from fcg.logic import Term, Text, Var, leaves
from fcg.patterns import FEATURE_TYPES

Named: TypeAlias = Literal[
    "construction",
    "network",
    "template",
    "parameter",
    "variable",
    "feature",
    "value",  # categories and the constants of a meaning too, since variables carry them all
    "predicate",
    "set",
]
# A keyword is a word of the language, and an option is one that is written with a colon.
NameKind: TypeAlias = Named | Literal["string", "file", "number", "keyword", "option"]

NAMED = get_args(Named)  # the kinds of thing whose names a grammar chooses
FORM_PREDICATES = ("string", "sequence", "meets", "precedes", "before", "adjacent", "first", "last")
TEMPLATES = ("def-template", "def-description")
_OPERATORS = (HASH, "not", ">>", "--", "<-", ONE_OF, ALL_OF, GAP)


class Occurrence(NamedTuple):
    kind: NameKind
    atom: Term  # a `SourceAtom`, if it comes from a text
    owner: str | None = None  # the feature that it is in
    defines: bool = False  # it is declared or contributed here
    scope: Hashable = None  # of a variable or parameter
    choices: Collection[str] = ()  # the words of the language that may stand here

    @property
    def term(self) -> Term:
        return term_of(self.atom)

    @property
    def space(self) -> NameKind:
        """The kind within which a name means one thing. A variable may make a predicate a value."""
        return "value" if self.kind == "predicate" else self.kind

    @property
    def key(self) -> Hashable:
        """Two uses of one thing have the same."""
        return self.space, self.term, self.scope


def occurrences(
    form: Term, templates: Mapping[str, Template], types: Mapping[str, FeatureType]
) -> list[Occurrence]:
    walk = _Walk(templates, types)
    walk.definition(form)
    return [*walk.found, *_parameters(form, {})]


def occurrences_in_meaning(predicates: Term) -> list[Occurrence]:
    walk = _Walk({}, {})
    walk.predicates(predicates, "meaning")
    return walk.found


def template_of(form: Term) -> Template | None:
    """The template that a definition of words makes. A description's name has its `@`."""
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


def _pairs(items: Form) -> Iterator[tuple[Term, Term]]:
    return zip(items[::2], (*items[1::2], ()), strict=False)


def _items(term: Term) -> Form:
    return term if type(term) is tuple else (term,)


def _is_hole(term: Term) -> bool:
    return type(term) is str and term.startswith("$")


class _Walk:
    def __init__(self, templates: Mapping[str, Template], types: Mapping[str, FeatureType]) -> None:
        self.found: list[Occurrence] = []
        self._templates, self._types = templates, types
        self._allowance = Allowance()
        self._depth = 0
        self._scope = object()
        self._contributing = False

    def _note(
        self,
        kind: NameKind,
        term: Term,
        owner: str | None = None,
        defines: bool = False,
        choices: Collection[str] = (),
    ) -> None:
        """Notes each atom of a term. Only a symbol is of the given kind."""
        for atom in leaves(term) if isinstance(term, tuple) else (term,):
            value = term_of(atom)
            if type(value) is Var:
                use = Occurrence("variable", atom, owner, scope=self._scope)
            elif type(value) is not str:
                other: NameKind = "file" if kind == "file" else "string"
                use = Occurrence(other if type(value) is Text else "number", atom, owner)
            elif value in _OPERATORS and kind != "predicate":
                use = Occurrence("keyword", atom)
            else:
                use = Occurrence(kind, atom, owner, defines, None, choices)
            if not _is_hole(atom):
                self.found.append(use)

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
        """Its body has no role until a construction uses it."""
        for name in rest[:1]:
            if type(name) is SourceAtom:
                self._note(
                    "template", SourceAtom(f"@{name}", name.tokens, name.is_written), defines=True
                )

    def _described(self, items: Form, depth: int = 0) -> Form:
        """The items with the descriptions put in that can be."""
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
        for key, value in _pairs(rest[1:]):
            self._note("option", key, choices=GRAMMAR_OPTIONS)
            if key == "feature-types":
                self._feature_types(value)
            elif key == "hierarchy-features":
                self._note("feature", value)
            elif key == "fcg-configurations":
                self._settings(value)

    def _feature_types(self, declarations: Term) -> None:
        for declared in filter(is_list, _items(declarations)):
            self._note("feature", declared[0], defines=True)
            self._note("keyword", declared[1:2], choices=FEATURE_TYPES)
            if declared[1:] and (kind := term_of(declared[1])) in FEATURE_TYPES:
                self._types = {**self._types, str(declared[0]): FeatureType(str(kind))}

    def _settings(self, entries: Term) -> None:
        for key, *values in filter(is_list, _items(entries)):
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
        units = _items(rest[1]) if rest[1:] and keys is OPTIONS else ()
        options, types = list(_pairs(rest[2 if keys is OPTIONS else 1 :])), self._types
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

    def _option(self, key: Term, value: Term) -> None:
        if key in ("features", "first", "last"):
            self.features(_items(value))
        elif key == "meaning":
            self.predicates(value, "meaning")
        elif key in ("form", "context", "constituents"):
            for part in _items(value):
                self._unit(part)
        elif key in ("cxn-set", "label"):
            self._note("set", value)
        elif key == "attributes":
            for name, item in _pairs(_items(value)):
                self._note("option", name)
                self._note("set" if name == "label" else "value", item)
        elif key != "feature-types":
            self._note("keyword", value)

    def _unit(self, unit: Term) -> None:
        if not is_list(unit):
            self._note("keyword", unit, "form")
        elif unit[0] in OPERATORS:
            self._note("keyword", unit[0], choices=OPERATORS)
            at = next((i for i, x in enumerate(unit) if i and x in PART_OPTIONS), len(unit))
            for part in unit[1:at]:
                self._unit(part)
            for key, value in _pairs(unit[at:]):
                self._note("option", key, choices=PART_OPTIONS)
                self._contributing = key in ("features", "meaning")
                self._option(key, value)
            self._contributing = False
        else:
            self._note("keyword" if unit[0] == "root" else "value", unit[0], "unit")
            self.features(unit[1:])

    def features(self, features: Form, owner: str | None = None) -> None:
        for feature in features:
            if not is_list(feature):
                self._note("value", feature, owner)
            elif feature[0] in (HASH, "not", ONE_OF, ALL_OF):
                self._note("keyword", feature[0])
                self.features((feature[1:],) if feature[0] == HASH else feature[1:], owner)
            elif is_list(feature[0]):  # one bundle of a set of them
                self.features(feature, owner)
            else:
                self._note("feature", feature[0], owner, self._contributing)
                self._value(str(feature[0]), feature[1:])

    def _value(self, name: str, rest: Form) -> None:
        """This follows `fcg.patterns.reading`."""
        if len(rest) == 1 and is_list(choice := rest[0]) and choice[0] == ONE_OF:
            self._note("keyword", choice[0])
            for item in choice[1:]:
                if item == "as":
                    self._note("option", item)
                else:
                    self._value(name, (item,))
            return
        kind = self._types[name].kind if name in self._types else "default"
        parts = [item for item in rest if item != ">>" and not _is_hole(item)]
        lists = list(filter(is_list, parts))
        if kind.endswith("predicates"):
            for item in rest:
                self.predicates(item, name)
        elif (
            kind in ("set", "sequence")
            or len(lists) < len(parts)
            or all(len(x) == 1 and kind == "default" for x in lists)
        ):
            self._note("value", rest, name, self._contributing)
        else:
            self.features(rest, name)

    def predicates(self, predicates: Term, owner: str) -> None:
        if not is_list(predicates):
            self._note("value", predicates, owner)
        for predicate in predicates if is_list(predicates) else ():
            if not is_list(predicate):
                self._note("value", predicate, owner)
            elif predicate[0] == "not" and any(map(is_list, predicate[1:2])):
                self._note("keyword", predicate[0])
                self.predicates(predicate[1:], owner)
            elif owner == "form":
                self._note("keyword", predicate[0], choices=FORM_PREDICATES)
                for item in leaves(predicate[1:]):
                    self._note("keyword" if item == "regex" else "value", item, owner)
            else:
                self._note("predicate", predicate[0], owner, self._contributing)
                self._note("value", predicate[1:], owner, self._contributing)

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
        for key, value in _pairs(rest[1:]):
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
