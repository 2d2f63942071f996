import json

from containers import Launch, hosts_file
from harness import ROOT, assert_decapsulates, kemctl, run, wait_until_ready


def test_its_kemd_services_keep_a_key_across_restarts(image, postgres, tmp_path):
    """Compose reads the file. With no Docker engine, runc then runs what it describes."""
    command = ["docker-compose", "--file", ROOT / "deploy/compose.yaml", "config", "--format=json"]
    services = json.loads(run(*command, POSTGRES_PASSWORD="test-password"))["services"]
    volumes = [volume for service in services.values() for volume in service["volumes"]]
    assert all((ROOT / each["source"]).is_file() for each in volumes if each["type"] == "bind")

    [volume] = services["kemd"]["volumes"]
    mounts = [
        image.new_volume(tmp_path / "data", volume["target"]),
        hosts_file(tmp_path, *services),
    ]
    admin, sample = tmp_path / "data/admin", None
    for _ in range(2):
        assert image.complete(Launch(services["master-key"]["entrypoint"], mounts=mounts)) == 0
        with image.start(Launch(env=services["kemd"]["environment"], mounts=mounts)) as container:
            wait_until_ready(container.process, 9464)
            assert kemctl(admin, "status")["store"] == "postgresql"
            assert len(kemctl(admin, "master-key", "status")["masterKeys"]) == 1
            if not sample:
                kemctl(admin, "key", "create", "demo")
                sample = kemctl(admin, "encapsulate", "demo")
            assert_decapsulates(admin, "demo", sample)
