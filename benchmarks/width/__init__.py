"""Every feature through each interface, at a usual size and at ten times that.

    python -m benchmarks.width [FEATURE...] [--scale 1|10]

Figures are CPU seconds. The command and the REPL are whole processes, with their start-up and their
children. Each figure is taken with an empty cache of grammars, unless its case is `cached`.
"""
