"""From files to a `Grammar`.

load            `load` and `loads`, where to start reading
paths           which files a name such as "clevr" stands for
cache           large grammars that were loaded before
loader          goes through the forms, and follows includes and templates
builder         collects what the forms define, with `unique_names` for its constructions
"""
