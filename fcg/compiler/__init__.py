"""From a construction as written to the functions that find and apply it, per direction.

| For each | Module | Holds |
|---|---|---|
| Construction | `shape` | Its `Card`: a shape, which many share, and its own atoms |
| Shape | `survey`, `outline` | What its locks mention, and the phrase that it builds |
| Construction in use | `plan`, `family` | Its tests and merges, and its `Rule` in a `Family` |
| | `application`, `fast_path` | How it is applied, by definition and by generated code |
| Family | `finder`, `pools` | Generated code that proposes where it may apply |
| Grammar | `index` | All of these, with the `vocabulary`, the `anchors` and the `rows` |
"""
