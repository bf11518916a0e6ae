"""Reading a grammar while it is edited, for the language server and the REPL's completion.

segments        cuts a text into definitions, finished or not
incremental     loads and checks again, with `memo` for what has not changed
source_atoms    atoms that know where they were written
occurrences     what each name in a definition stands for, with `bodies` for constructions
"""
