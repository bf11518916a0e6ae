"""The meta-layer: what is tried on an utterance that routine processing cannot understand.

A *diagnostic* names a problem with a word, and each *repair* that the grammar asks for may propose
*fixes* for it (Beuls, van Trijp and Wellens 2012). For "please show the cbue",

    unknown-word "please"   skip-word: leave it out
    unknown-word "cbue"     skip-word: leave it out     near-spelling: read it as "cube"

The cheapest fixes that lead to a solution are taken. If mending the unknown words is not enough,
the diagnostic `unfit-word` is raised for all the others.
"""
