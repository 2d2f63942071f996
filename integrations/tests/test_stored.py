"""What an earlier build stored still opens."""

import json
import re

from harness import ROOT
from recipes import Desk
from test_kubernetes import Caller

STORED = ROOT / "tests/fixtures/v2"


def test_labels_states_and_each_tools_ciphertext(tmp_path):
    desk = Desk(tmp_path)
    desk.run(f"kemctl --yes backup restore {STORED}/backup --recovery-key {STORED}/recovery.pem")
    plugin = "kemd-kms-plugin --key cluster --socket run/kms.sock"
    with desk.kemd(), desk.running(plugin, 9465, "/healthz"):
        _, k, off = json.loads(desk.run("kemctl --output json key list --archived"))["keys"]
        assert (k["labels"], k["description"]) == (["team=shop"], "Cards")
        assert (off["disabled"], off["archived"]) == (True, True)

        assert desk.run(f"age -d -i {STORED}/age-identity {STORED}/age-file") == "hello\n"
        short = re.search(r"age1kemd1\w+", (STORED / "age-identity").read_text())[0]
        assert desk.run(f"age -r {short} <<< hi | age -d -i {STORED}/age-identity") == "hi\n"
        sealed = json.loads((STORED / "kms.json").read_text())
        assert Caller(desk).call("Decrypt", **sealed) == {"plaintext": "aGVsbG8="}
        decrypt = f"vault write -field=plaintext transit/decrypt/k @{STORED}/transit.json"
        files = {"CACERT": "ca", "CLIENT_CERT": "cert", "CLIENT_KEY": "key"}
        env = {f"VAULT_{name}": f"kemd-data/admin/{file}.pem" for name, file in files.items()}
        assert desk.run(decrypt, VAULT_ADDR="https://localhost:8443", **env).strip() == "aGVsbG8="
