from harness import ROOT, attempt, run


def test_renewing_never_replaces_the_master_key_or_the_ca(secrets, tmp_path):
    renew = [ROOT / "deploy/new-secrets", secrets, "kemd", "kemd"]
    ca, server = (secrets / "server/ca.crt").read_text(), (secrets / "server/tls.crt").read_text()
    (secrets / "master.key").unlink()

    (secrets / "ca").rename(tmp_path / "safe")
    assert "put ca/ back" in attempt(*renew).stderr
    assert (secrets / "server/tls.crt").read_text() == server

    (tmp_path / "safe").rename(secrets / "ca")
    run(*renew)
    assert (secrets / "server/tls.crt").read_text() != server
    assert (secrets / "server/ca.crt").read_text() == ca
    assert not (secrets / "master.key").exists()
