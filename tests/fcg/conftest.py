from importlib.util import find_spec

import pytest

from fcg.logic import PYTHON, prolog


@pytest.fixture(scope="session")
def swipl():
    """The Prolog back end."""
    if not find_spec("janus_swi"):
        pytest.skip("SWI-Prolog and janus-swi are not installed")
    return prolog.backend()


@pytest.fixture(scope="session", params=["python", "prolog"])
def backend(request):
    return PYTHON if request.param == "python" else request.getfixturevalue("swipl")
