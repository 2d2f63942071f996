import json
from contextlib import ExitStack

from cluster import api_server
from recipes import Desk, metric

POLICY = """
[[grant]]
callers = ["jwt@cluster:system:serviceaccount:{namespace}:*"]
keys = ["{namespace}.*"]
rights = ["create"]
"""


def test_tokens_keep_working_through_a_change_of_the_signing_key(tmp_path):
    desk = Desk(tmp_path)
    desk.env["KUBECONFIG"] = f"{tmp_path}/kubeconfig"
    (tmp_path / "policy.toml").write_text(POLICY)
    issuer = {
        "name": "cluster",
        "issuer": "https://127.0.0.1:6443",
        "audience": "kemd",
        "ca": f"{tmp_path}/apiserver.crt",
        "token_file": f"{tmp_path}/kemd.token",
    }
    settings = {"KEMD_JWT_ISSUERS": json.dumps([issuer]), "KEMD_POLICY_FILE": "policy.toml"}

    def mint(name):
        """What a kubelet does for the application's pod, and for kemd's."""
        desk.run(f"kubectl create token app --audience kemd > {name}")
        desk.run("kubectl create token app > renewed; mv renewed kemd.token")

    def published_keys():
        return json.loads(desk.run("kubectl get --raw /openid/v1/jwks"))["keys"]

    with ExitStack() as stack:
        with api_server(tmp_path):
            desk.run("kubectl create serviceaccount app; cp accounts.key old.key")
            mint("old")
            before = published_keys()
            stack.enter_context(desk.running("kemd", 9464, "/readyz", **settings))
            desk.run("kemctl --token-file old key create default.a")
            assert "create right" in desk.refusal("kemctl --token-file old key create other.a")
        desk.run("kemctl --token-file old key create default.b")

        # Each start makes a new signing key.
        with api_server(tmp_path, f"--service-account-key-file={tmp_path}/old.key"):
            mint("new")
            assert len(published_keys()) == len(before) + 1
            desk.run("kemctl --token-file new key create default.c")
            desk.run("kemctl --token-file old key create default.d")
            assert metric(9464, "kemd_issuers_failing") == 0
