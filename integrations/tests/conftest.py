import socket

import pytest

from recipes import Desk


def pytest_sessionstart():
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        pytest.exit("run these through .ci/run, which gives them a network of their own")


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    with desk.kemd():
        yield desk
