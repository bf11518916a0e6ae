"""What is particular to the files of Babel and PyFCG.

lisp           the Lisp code around a grammar, which is skipped
calls          the few Lisp calls that are followed
writer         a grammar as a Lisp file that Babel loads
ofef           PyFCG's JSON, read and written
keywords       the colon of `:arg0`, which matters to Babel
regexes        text that is literal here and a regular expression there
export.lisp    is loaded into Babel, to write a grammar out of it
"""
