import json
import os

from containers import Launch, hosts_file
from harness import PATIENCE, wait_until_ready


def test_it_decapsulates_unprivileged_on_a_read_only_root(image, tmp_path):
    data = image.new_volume(tmp_path / "data", "/var/lib/kemd")
    launch = Launch(mounts=[data, hosts_file(tmp_path)])
    kind, *health_check = image.config["Healthcheck"]["Test"]
    assert kind == "CMD"
    assert image.complete(Launch(command=health_check)) == 1

    with image.start(launch) as container:

        def shell(script):
            result = container.execute("sh", "-ec", script)
            assert result.returncode == 0, result.stderr
            return result.stdout

        wait_until_ready(container.process, 9464)
        assert container.execute(*health_check).returncode == 0
        status = shell("cat /proc/1/status")
        assert "Name:\tkemd\n" in status
        assert "Uid:\t65532\t65532\t" in status
        assert "CapEff:\t0000000000000000" in status
        assert "Read-only file system" in container.execute("touch", "/file").stderr

        assert "KMS v2" in shell("kemd-kms-plugin --help")
        shell("kemctl key create demo")
        sample = json.loads(shell("kemctl --output json encapsulate demo"))
        decapsulate = "kemctl --output json decapsulate demo --version 1"
        reply = json.loads(shell(f"echo {sample['ciphertext']} | {decapsulate}"))
        assert reply["sharedSecret"] == sample["sharedSecret"]

        container.terminate()
        assert container.process.wait(PATIENCE) == 0


def test_the_workers_follow_the_cpu_limit(image, tmp_path):
    assert len(os.sched_getaffinity(0)) > 1, "a limit of one CPU would change nothing"
    data = image.new_volume(tmp_path / "data", "/var/lib/kemd")
    with image.start(Launch(mounts=[data, hosts_file(tmp_path)], cpus=1)) as container:
        wait_until_ready(container.process, 9464)
        status = container.execute("kemctl", "--output", "json", "status")
        assert json.loads(status.stdout)["workers"] == 1
