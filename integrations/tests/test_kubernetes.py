import base64
import json
import re
import socket
import stat
from contextlib import contextmanager

import pytest
import yaml

from cluster import api_server
from harness import ROOT, get, wait_for
from recipes import Desk, metric, recipe

SOURCE = ROOT / "integrations/kemd-kms-plugin"
POD = SOURCE / "static-pod.yaml"
PASSWORD = "correct-horse-battery"
SEED = base64.b64encode(bytes(range(32))).decode()


def plugin(desk, **env):
    """The static pod's command, with its socket moved."""
    [container] = yaml.safe_load(POD.read_text())["spec"]["containers"]
    command = " ".join(container["command"]).replace("/run/kemd-kms", f"{desk.folder}/run")
    probe = container["livenessProbe"]["httpGet"]
    env["KEMCTL_CREDENTIALS"] = "kemd-kms"
    return desk.running(command, probe["port"], probe["path"], **env)


@contextmanager
def cluster(desk):
    config = desk.folder / "encryption.yaml"
    text = (SOURCE / "encryption.yaml").read_text()
    config.write_text(text.replace("/run/kemd-kms", f"{desk.folder}/run"))
    with plugin(desk), api_server(desk.folder, f"--encryption-provider-config={config}") as access:
        desk.env["KUBECONFIG"] = str(access)
        yield


def stored(desk, name):
    reply = desk.run(f"etcdctl get /registry/secrets/default/{name} --write-out json")
    return base64.b64decode(json.loads(reply)["kvs"][0]["value"])


def test_secrets_survive_a_rotation_a_retirement_and_a_restart_of_everything(tmp_path):
    desk = Desk(tmp_path)
    create = f"kubectl create secret generic --from-literal password={PASSWORD}"

    def version(name):
        return int(re.search(rb"cluster/(\d+)/", stored(desk, name))[1])

    def assert_readable(*names):
        for name in names:
            read = f"kubectl get secret {name} --template '{{{{.data.password}}}}' | base64 -d"
            assert desk.run(read) == PASSWORD

    def writes_to_version_2():
        desk.run(f"kubectl get --raw /readyz; {create} probe")
        found = version("probe")
        desk.run("kubectl delete secret probe")
        return found == 2

    with desk.kemd():
        desk.onboard("Kubernetes", "kemd-kms")
        with cluster(desk):
            desk.run(f"kubectl create serviceaccount -n kube-system default; {create} old")
            desk.run(f"kubectl create --dry-run=server --validate=strict -f {POD}")
            assert stored(desk, "old").startswith(b"k8s:enc:kms:v2:kemd:")
            assert PASSWORD.encode() not in stored(desk, "old")
            desk.run("kemctl key rotate cluster")
            wait_for("the new version", writes_to_version_2)
            desk.run(f"{create} new")
            assert (version("old"), version("new")) == (1, 2)
    with desk.kemd(), cluster(desk):
        assert_readable("old", "new")
        desk.run(recipe("Rotation"))
        assert version("old") == 2
        desk.run("kemctl key disable cluster --version 1")
    with desk.kemd(), cluster(desk):
        assert_readable("old", "new")


class Caller:
    """Calls the plugin as the API server would, but with any request."""

    def __init__(self, desk):
        self.desk = desk

    def command(self, method, request):
        options = f"-plaintext -import-path {SOURCE} -proto kms.proto -d '{json.dumps(request)}'"
        target = f"unix://{self.desk.folder}/run/kms.sock"
        return f"grpcurl {options} {target} v2.KeyManagementService/{method}"

    def call(self, method, **request):
        return json.loads(self.desk.run(self.command(method, request)))

    def refusal(self, method, **request):
        return self.desk.refusal(self.command(method, request))


@pytest.fixture
def kms(desk):
    desk.onboard("Kubernetes", "kemd-kms")
    with plugin(desk):
        yield Caller(desk)


def test_the_key_id_follows_promotion_and_never_comes_round_again(kms):
    ids = [kms.call("Status")["keyId"]]
    for change in ("rotate cluster", "promote cluster --version 1", "promote cluster --version 2"):
        kms.desk.run(f"kemctl key {change}")
        assert kms.call("Encrypt", plaintext=SEED)["keyId"] == ids[-1]
        ids.append(kms.call("Status")["keyId"])
    assert [id.split("/")[1] for id in ids] == ["1", "2", "1", "2"]
    assert len({*ids, kms.call("Status")["keyId"]}) == 4
    assert (metric(9465, "kemd_kms_key_version"), get(9465, "/readyz")[0]) == (2, 200)
    assert metric(9465, 'kemd_kms_requests_total{operation="encrypt",code="Ok"}') == 3
    assert "# TYPE kemd_kms_requests_total counter\n" in get(9465, "/metrics")[1]


def test_decrypt_takes_only_what_this_plugin_wrote(kms):
    sealed = kms.call("Encrypt", plaintext=SEED)
    assert kms.call("Decrypt", uid="from-kubernetes", **sealed) == {"plaintext": SEED}
    assert kms.desk.audit(requestId="from-kubernetes", caller="cert:cluster", outcome="OK")

    def foreign(key):
        context = f"kemd-kms-plugin/1/{sealed['keyId']}" if key == "other" else "another use"
        script = f"kemctl seal {key} --envelope --context '{context}' <<< x | base64 -w 0"
        return {"annotations": {"v1.envelope.kemd": kms.desk.run(script)}, "ciphertext": ""}

    kms.desk.run("kemctl key create other")
    for change, cause in [
        ({"keyId": "other/1/x"}, "not of this plugin's key"),
        ({"keyId": sealed["keyId"] + "0"}, "does not open"),
        ({"ciphertext": SEED}, "does not open"),
        ({"annotations": {}}, "is missing"),
        (foreign("other"), "does not open"),
        (foreign("cluster"), "does not open"),
    ]:
        said = kms.refusal("Decrypt", **sealed | change)
        assert "InvalidArgument" in said and cause in said
    assert "1,008" in kms.refusal("Encrypt", plaintext="A" * 1348)

    kms.desk.run("kemctl key disable cluster --version 1 --allow-primary")
    assert "FailedPrecondition" in kms.refusal("Decrypt", **sealed)
    assert "disabled" in kms.refusal("Status")


def test_the_socket_is_private_and_is_not_taken_from_a_running_plugin(kms):
    assert stat.S_IMODE((kms.desk.folder / "run/kms.sock").stat().st_mode) == 0o600
    second = "kemd-kms-plugin --key cluster --metrics-listen 127.0.0.1:0 --socket"
    assert "another plugin" in kms.desk.refusal(f"{second} run/kms.sock")
    assert "something else" in kms.desk.refusal(f"{second} kemd-data/policy.toml")


def test_a_silent_replica_is_passed_over(desk):
    desk.onboard("Kubernetes", "kemd-kms")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        servers = f"https://localhost:{silent.getsockname()[1]},https://localhost:8443"
        with plugin(desk, KEMCTL_SERVER=servers):
            assert [Caller(desk).call("Status")["healthz"] for _ in range(3)] == ["ok"] * 3


def test_status_fails_without_kemd_or_the_right_to_open_and_recovers(tmp_path):
    desk = Desk(tmp_path)
    kms, policy = Caller(desk), tmp_path / "kemd-data/policy.toml"
    with desk.kemd():
        desk.onboard("Kubernetes", "kemd-kms")
    whole = policy.read_text()
    with plugin(desk):
        assert re.search("Unavailable|DeadlineExceeded", kms.refusal("Status"))
        assert (get(9465, "/healthz")[0], get(9465, "/readyz")[0]) == (200, 503)
        policy.write_text(whole.replace('"public-key", "open"', '"public-key"'))
        with desk.kemd():
            assert "lacks the open right" in kms.refusal("Status")
        policy.write_text(whole)
        with desk.kemd():
            assert kms.call("Status")["healthz"] == "ok"
