"""`fcg check`: the likely faults of a grammar that loads.

checker      the checks
findings     what they report, and the comments that silence it
positions    where in its definition a feature was written
"""
