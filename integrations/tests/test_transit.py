import json

import hvac
import pytest

from harness import get, wait_for
from recipes import recipe

FILES = {"CACERT": "ca.pem", "CLIENT_CERT": "cert.pem", "CLIENT_KEY": "key.pem"}
VAULT = """
storage "file" { path = "vault-data" }
listener "tcp" {
  address     = "127.0.0.1:8200"
  tls_disable = true
}
api_addr      = "http://127.0.0.1:8200"
disable_mlock = true
"""


@pytest.fixture
def tools(desk):
    desk.onboard("Vault transit", "vault")
    return desk


def test_sops(tools):
    assert tools.run(recipe("sops over transit")) == "password: hunter2\n"
    assert "enc: vault:v1:" in (tools.folder / "db.yaml").read_text()
    env = {f"VAULT_{name}": f"sops/{path}" for name, path in FILES.items()}
    tools.run("kemctl key rotate sops")
    assert "hunter2" in tools.run("sops decrypt db.yaml", **env)
    tools.run("kemctl key disable sops --version 1")
    assert "VERSION_NOT_ENABLED" in tools.refusal("sops decrypt db.yaml", **env)


def test_hvac(tools, monkeypatch):
    (tools.folder / "recipe.py").write_text(recipe("hvac"))
    # requests would let these override the CA that hvac is given.
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    assert tools.run("python recipe.py") == "aGVsbG8=\n"

    def transit(folder):
        cert, key, ca = [f"{tools.folder}/{folder}/{name}.pem" for name in ("cert", "key", "ca")]
        url = "https://localhost:8443"
        return hvac.Client(url, token="s.unused", cert=(cert, key), verify=ca).secrets.transit

    ours, admin = transit("app"), transit("kemd-data/admin")
    key = ours.generate_data_key("app", "plaintext", context="Y3R4")["data"]
    admin.rotate_key("app")
    assert admin.read_key("app")["data"]["latest_version"] == 2
    moved = admin.rewrap_data("app", key["ciphertext"], context="Y3R4")["data"]["ciphertext"]
    assert moved.startswith("vault:v2:")
    batch = [{"ciphertext": text, "context": "Y3R4"} for text in (key["ciphertext"], moved)]
    opened = ours.decrypt_data("app", batch_input=batch)["data"]["batch_results"]
    assert opened == [{"plaintext": key["plaintext"]}] * 2

    with pytest.raises(hvac.exceptions.InvalidRequest, match="OPEN_FAILED"):
        ours.decrypt_data("app", moved)
    with pytest.raises(hvac.exceptions.Forbidden, match="rotate right"):
        ours.rotate_key("app")
    with pytest.raises(hvac.exceptions.InvalidPath, match="KEY_NOT_FOUND"):
        admin.read_key("absent")
    with pytest.raises(hvac.exceptions.InvalidPath, match="transit has no"):
        admin.sign_data("app", "aGk=")


def test_opentofu_encrypts_its_state(tools):
    output = 'output "password" { value = "hunter2" }\n'
    (tools.folder / "main.tf").write_text(recipe("OpenTofu") + output)
    env = {f"BAO_{name}": f"tofu/{path}" for name, path in FILES.items()}
    tools.run("tofu init; tofu apply -auto-approve", **env)
    state = (tools.folder / "terraform.tfstate").read_text()
    assert "encrypted_data" in json.loads(state)
    assert "hunter2" not in state
    tools.run("kemctl key rotate tofu")
    assert tools.run("tofu output -raw password", **env) == "hunter2"
    tools.run("kemctl key disable tofu --version 1")
    assert "VERSION_NOT_ENABLED" in tools.refusal("tofu output -no-color -raw password", **env)


def test_vault_unseals_itself_after_a_restart_and_a_rotation(tools):
    (tools.folder / "vault.hcl").write_text(VAULT + recipe("Vault's auto-unseal"))
    client = hvac.Client("http://127.0.0.1:8200")

    def vault(path="/v1/sys/health"):
        return tools.running("vault server -config vault.hcl", 8200, path)

    with vault("/v1/sys/init"):
        client.token = client.sys.initialize(recovery_shares=1, recovery_threshold=1)["root_token"]
        wait_for("Vault", lambda: get(8200, "/v1/sys/health")[0] == 200)
        client.write_data("cubbyhole/kept", data={"password": "hunter2"})
    for change in ("true", "kemctl key rotate vault", "kemctl key disable vault --version 1"):
        tools.run(change)
        with vault():
            assert client.read("cubbyhole/kept")["data"] == {"password": "hunter2"}
