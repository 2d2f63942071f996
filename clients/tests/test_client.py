"""What the Python client does beyond the scenario that all clients share."""

import io
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import kemd
from rig import PROGRAMS, ROOT, Service, run


def test_a_public_key_is_cached_until_it_expires_or_is_changed(service, client, key, monkeypatch):
    assert client.recipient(key).version == 1
    service.ctl("key", "rotate", key)
    assert client.recipient(key).version == 1
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 301)
    assert client.recipient(key).version == 2
    client.rotate_key(key)
    assert client.recipient(key).version == 3


def test_a_saved_public_key_seals_offline(service, client, key):
    saved = service.ctl("key", "public", key)
    recipient = kemd.Recipient.from_json(saved.encode("utf-16"))
    assert client.open(recipient.seal(b"hi", b"c"), b"c") == b"hi"
    for change in ({"fingerprint": "00" * 32}, {"version": 0}, {"publicKey": None}):
        with pytest.raises(kemd.ConfigurationError):
            kemd.Recipient.from_json(json.dumps(json.loads(saved) | change))


@pytest.mark.parametrize("algorithm", ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "x-wing"])
def test_both_sides_get_the_same_raw_secret(client, algorithm):
    client.create_key(algorithm, algorithm)
    secret, ciphertext = client.encapsulate(algorithm)
    assert client.decapsulate(ciphertext) == secret


def test_an_unsuitable_key_is_refused_by_name(client):
    client.create_key("raw", purpose="decapsulate")
    with pytest.raises(kemd.UnsuitableKey, match="purpose"):
        client.seal("raw", b"")
    client.create_key("research", "tiger-128")
    with pytest.raises(kemd.UnsuitableKey, match="tiger-128"):
        client.offer_session("research")
    with pytest.raises(kemd.Refused, match="INVALID_KEY_NAME"):
        client.seal("../raw", b"")


def test_large_and_bad_items_fail_alone(client, key):
    large = bytes(3 << 20)
    envelope = client.seal(key, large)
    items = [envelope, bytes(7 << 20), b"", b"junk", envelope]
    first, *bad, last = client.open_all(key, [(item, b"") for item in items])
    assert first == last == large
    assert [isinstance(each, kemd.Refused) and not each.retryable for each in bad] == [True] * 3
    with pytest.raises(kemd.Refused, match="4 MiB"):
        client.seal(key, large, large)


def test_a_data_key_can_come_without_its_plaintext(client, key):
    made = client.generate_data_key(key, length=16, without_plaintext=True)
    assert (made.plaintext, len(client.open(made.envelope))) == (b"", 16)


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(min(size, 1000))

    def write(self, data):
        return super().write(data[:1000])


def test_a_file_moves_to_another_key_and_shows_truncation(client, key):
    data, sealed, moved, opened = os.urandom(2 << 16), Trickle(), Trickle(), Trickle()
    client.seal_file(key, Trickle(data), sealed)
    client.rewrap_file(Trickle(sealed.getvalue()), moved, to=client.create_key("target").name)
    client.open_file(Trickle(moved.getvalue()), opened)
    assert opened.getvalue() == data
    assert b"target" in moved.getvalue()[:100]
    for end in (0, 4, 8, 100, -(65536 + 16), -2 * (65536 + 16), -2 * (65536 + 16) - 1):
        with pytest.raises(kemd.OpenFailed):
            client.open_file(io.BytesIO(moved.getvalue()[:end]), io.BytesIO())


def test_a_data_key_is_bounded_in_uses_and_age(client, key, monkeypatch):
    store = {}
    cipher = kemd.RowCipher(client, key, store, max_uses=10)
    with ThreadPoolExecutor(4) as pool:
        values = list(pool.map(lambda _: cipher.encrypt(b"row", b"hi"), range(95)))
    assert len(store) == 10
    client.rotate_key(key)
    client.disable_version(key, 1)
    assert cipher.decrypt(b"row", values[0]) == b"hi"
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
    with pytest.raises(kemd.Refused, match="VERSION_NOT_ENABLED"):
        cipher.decrypt(b"row", values[0])
    cipher.encrypt(b"row", b"hi")
    assert len(store) == 11


def test_an_integer_row_is_refused_by_name_before_a_key_is_made(client, key):
    store = {}
    cipher = kemd.RowCipher(client, key, store)
    for call in (cipher.encrypt, cipher.decrypt):
        with pytest.raises(TypeError, match="row must be bytes, not int"):
            call(7, b"hi")
    assert not store


def test_nothing_is_encrypted_under_a_key_that_was_not_stored(client, key):
    class Full(dict):
        def __setitem__(self, *_):
            raise OSError("full")

    cipher = kemd.RowCipher(client, key, Full())
    for _ in range(2):
        with pytest.raises(OSError, match="full"):
            cipher.encrypt(b"row", b"hi")


def test_a_foreign_or_missing_data_key_fails_and_the_rest_still_move(client, key):
    store = {bytes(16): b"junk"}
    value = kemd.RowCipher(client, key, store).encrypt(b"row", b"hi")
    for name, keys in ((client.create_key("foreign").name, store), (key, {})):
        with pytest.raises(kemd.OpenFailed):
            kemd.RowCipher(client, name, keys).decrypt(b"row", value)
    client.rotate_key(key)
    with pytest.raises(kemd.OpenFailed):
        kemd.RowCipher(client, key, store).rewrap()
    client.disable_version(key, 1)
    assert kemd.RowCipher(client, key, store).decrypt(b"row", value) == b"hi"


def test_a_stored_table_of_data_keys_still_opens(tmp_path):
    stored, server = ROOT / "tests/fixtures/v2", Service(tmp_path)
    backup = (stored / "backup", "--recovery-key", stored / "recovery.pem")
    run(PROGRAMS / "kemctl", "--yes", "backup", "restore", *backup, "--data-dir", server.data)
    store = kemd.SqliteKeyStore(shutil.copy(stored / "data-keys.db", tmp_path), "cards")
    with server, server.client() as client:
        cards = kemd.RowCipher(client, "k", store, b"cards")
        assert cards.decrypt(b"7", (stored / "row").read_bytes()) == b"hello"
