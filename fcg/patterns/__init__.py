"""Patterns: what a written feature asks of a stored value, by the feature's type.

With `tags` declared a set, `(tags (a NOT b))` is read as

    Entry("tags", Unordered(elements=(Whole("a"),), excluded=(Whole("b"),)))

which matches the stored value `(c a)`, and merges with `(c)` to give `(c a)`.

Each kind of pattern holds all its own rules. To add a feature type or an operator, write a
subclass of `Pattern` with `match` and `merge`, and return it from `read_feature`. The other methods
have safe defaults: overriding them makes the search quicker and its explanations more exact.
"""

from fcg.patterns.bundles import Bundle, FeaturePattern, entry_name
from fcg.patterns.operators import Attached, Not, Overwriting
from fcg.patterns.pattern import (
    ANY,
    Context,
    Key,
    Lost,
    Mismatch,
    NoFastPath,
    Path,
    Pattern,
    bounded,
)
from fcg.patterns.positional import Ordered, Whole
from fcg.patterns.reading import FEATURE_TYPES, is_negation, read_feature
from fcg.patterns.sets import Unordered

__all__ = [
    "ANY",
    "FEATURE_TYPES",
    "Attached",
    "Bundle",
    "Context",
    "FeaturePattern",
    "Key",
    "Lost",
    "Mismatch",
    "NoFastPath",
    "Not",
    "Ordered",
    "Overwriting",
    "Path",
    "Pattern",
    "Unordered",
    "Whole",
    "bounded",
    "entry_name",
    "is_negation",
    "read_feature",
]
