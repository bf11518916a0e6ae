"""The forms of a .cxn file, each read from the lists that `dsl.reader` gives.

forms            what all readers of forms share
constructions    def-fcg-cxn
phrases          def-phrase, with `word_order` for its :form
one_of           choices of values
descriptions     def-description
variants         the three above together: from a definition to plain constructions
templates        def-template and for-each, with `cells` for the rows of a table
configuration    :fcg-configurations
examples         def-tests
entities         def-concept, def-relation, def-category and def-perception
"""
