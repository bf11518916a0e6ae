"""The search over transient structures, for inputs to which the chart does not apply.

| Module | Its job |
|---|---|
| `problem`, `goals`, `budget` | What one search is given. The chart uses these too |
| `memory`, `spares` | Proposes applications as units appear |
| `dive`, `partial` | The first path, and the best failures |
| `coverage` | A quick proof of failure |
| `forecast`, `viability`, `interference` | What may happen, is of use, or is independent |
| `best_first`, `state`, `reduction`, `contents` | The complete search |
| `greedy`, `joins` | The search strategy that follows only the heaviest application |
"""
