"""The chart: all analyses of an input in polynomial space, where the grammar builds phrases.

"the man in the park on the hill" has two analyses as a noun phrase. Both have consumed the same
words, and no lock can tell them apart, so the chart has them as one item with two derivations
(Oepen and Carroll 2000). Whatever is built on that item is built once.

| Module | Its job |
|---|---|
| `signatures` | What locks can see of a unit |
| `traits` | Whether packing is sound for a grammar |
| `combiner` | Applies a construction to signatures, once for all inputs |
| `automaton` | Follows the rows of all constructions at once, and predicts |
| `dive`, `spans`, `covers` | Comprehension: the first path, the chart, and its solutions |
| `meanings`, `obligations` | Formulation |
| `forest`, `labels`, `rankings` | Counting and ordering the derivations |
| `replay` | From a derivation to transient structures |
| `phrases`, `packing` | The chart as a public object |

The chart does no matching of its own. Where it cannot be sure of the exact results it raises
`Unpackable`, and `fcg.search` takes the input.
"""
