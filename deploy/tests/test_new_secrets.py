from harness import PROGRAMS, ROOT, attempt, run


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


def test_kemctl_issues_and_revokes_with_its_ca(secrets, tmp_path):
    shop, credentials = tmp_path / "shop", [PROGRAMS / "kemctl", "--yes", "credentials"]
    key = ["-newkey", "rsa:2048", "-noenc", "-keyout", tmp_path / "key.pem"]
    run("openssl", "req", "-new", *key, "-subj", "/CN=any", "-out", tmp_path / "request")
    request = ["--csr", tmp_path / "request", "--out", shop]
    run(*credentials, "issue", "shop", *request, "--data-dir", secrets)
    verify = ["openssl", "verify", "-CAfile", secrets / "server/ca.crt"]
    run(*verify, shop / "cert.pem")
    run(*credentials, "revoke", "--name", "shop", "--data-dir", secrets)
    verify += ["-crl_check", "-CRLfile", secrets / "ca/crl.pem"]
    assert "revoked" in attempt(*verify, shop / "cert.pem").stderr
    run(*verify, secrets / "admin/cert.pem")
