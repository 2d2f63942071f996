"""The Python client's certificates and tokens."""

import shutil
import ssl
import textwrap
import time

import pytest

import kemd
from rig import stand_in

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "indented": lambda text: textwrap.indent(text, "  ").encode(),
    "one line": lambda text: text.replace("\n", " ").encode(),
}


def identity(client):
    return client.call("/v1/whoami")["identity"]


@pytest.fixture
def later(monkeypatch):
    def skip(seconds):
        clock = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: clock() + seconds)

    return skip


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_work_as_people_save_them(service, tmp_path, save):
    for name in ("ca.pem", "cert.pem", "key.pem"):
        (tmp_path / name).write_bytes(save((service.admin / name).read_text()))
    assert identity(kemd.Client(service.url, tmp_path)) == "cert:kemd-admin"
    (tmp_path / "token").write_bytes(save("Bearer a.b\n.c\n"))
    with stand_in(service, (200, {})) as server:
        kemd.Client(server.url, tmp_path, token_file=tmp_path / "token").call("/")
    assert server.calls[0][0]["Authorization"] == "Bearer a.b.c"


def test_a_secrets_names_der_and_a_chain_in_any_order_work(service, tmp_path):
    ca, cert, key = ((service.admin / f"{it}.pem").read_text() for it in ("ca", "cert", "key"))
    (tmp_path / "ca.crt").write_bytes(ssl.PEM_cert_to_DER_cert(ca))
    for name in ("tls.crt", "tls.key"):
        (tmp_path / name).write_text(ca + key + cert)
    assert identity(kemd.Client(service.url, tmp_path)) == "cert:kemd-admin"


@pytest.mark.parametrize("name", ["ca.pem", "cert.pem", "key.pem"])
def test_an_unusable_file_is_named(service, tmp_path, name):
    folder = shutil.copytree(service.admin, tmp_path / "copy")
    for damage in (b"", b"\x30junk", (folder / name).read_bytes()[:90]):
        (folder / name).write_bytes(damage)
        with pytest.raises(kemd.ConfigurationError, match=name):
            kemd.Client(service.url, folder)


def test_a_new_certificate_is_used_once_its_key_is_there_too(service, tmp_path, later):
    folder, new = service.issue("old", tmp_path / "old"), service.issue("new", tmp_path / "new")
    client = kemd.Client(service.url, folder)
    for name, expected in (("cert.pem", "cert:old"), ("key.pem", "cert:new")):
        assert identity(client) == "cert:old"
        shutil.copy(new / name, folder)
        later(2)
        assert identity(client) == expected
    with pytest.raises(kemd.PermissionDenied):
        client.open_all("k", [(bytes(1 << 20), b"")] * 3)


def test_a_new_token_is_used_and_an_empty_file_is_not(service, tmp_path, later):
    file = tmp_path / "token"
    file.write_text("one")
    with stand_in(service, (200, {})) as server:
        client = kemd.Client(server.url, service.admin, token_file=file)
        for text in ("", "two"):
            file.write_text(text)
            later(10)
            client.call("/")
    assert [call[0]["Authorization"] for call in server.calls] == ["Bearer one", "Bearer two"]
