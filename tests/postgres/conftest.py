import itertools

import pytest

from rig import Postgres, Rig

NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def server():
    with Rig() as rig:
        yield Postgres(rig)


@pytest.fixture
def rig():
    with Rig() as rig:
        yield rig


@pytest.fixture
def database(server):
    name = f"test_{next(NUMBERS)}"
    server.sql(f"CREATE DATABASE {name}")
    return name
