import doctest

import pytest

from neural import batches, clauses, loss
from neural.evaluation import measures, syntaxgym


@pytest.mark.parametrize("module", [batches, clauses, loss, measures, syntaxgym])
def test_worked_examples(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
