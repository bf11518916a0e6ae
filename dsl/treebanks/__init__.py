"""Dependency trees: where they come from, and how a grammar comprehends them.

trees       words, trees and PropBank's frames
reading     the trees of a file or a folder
conllu      from CoNLL-U
spacy       from raw text, with `clearnlp` to recast spaCy's English labels
units       a tree as an initial structure
frames      the frames of a solution
"""
