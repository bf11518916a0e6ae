import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import dsl

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """Keeps the tests' large grammars out of the user's own cache."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    if "FCG_DATA" not in os.environ:
        pytest.skip("set FCG_DATA to a folder with the real data")
    return Path(os.environ["FCG_DATA"]).resolve()


@pytest.fixture(scope="session")
def clevr():
    return dsl.load("clevr")
