import pytest

from rig import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("kemd")) as running:
        yield running


@pytest.fixture
def client(service):
    with service.client() as connected:
        yield connected


@pytest.fixture
def key(client, request):
    name = "".join(c if c.isalnum() else "-" for c in request.node.name.lower())
    return client.create_key(name).name
