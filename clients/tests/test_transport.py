"""The Python client's retries, deadlines and replicas."""

import pickle
import socket
import time

import pytest

import kemd
from rig import Service, free_port, stand_in

KEY = 200, {"name": "k", "algorithm": "x-wing", "primaryVersion": 1, "purpose": "both"}


def refusal(reason, retryable=True, delay="0s"):
    return 503, {"error": {"reason": reason, "retryable": retryable, "retryDelay": delay}}


def hang_up(handler):
    pass


def cut_short(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")


def stay_silent(handler):
    handler.rfile.read()


def drip(handler):
    handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n")
    while True:
        handler.wfile.write(b" ")
        time.sleep(0.02)


def test_a_change_is_sent_again_under_one_id(service):
    script = refusal("OVERLOADED"), hang_up, cut_short, (502, b"<html>"), KEY
    with stand_in(service, *script) as server:
        assert kemd.Client(server.url, service.admin).rotate_key("k").primary_version == 1
    assert len(server.calls) == 5
    assert len({request["requestId"] for _, request, _ in server.calls}) == 1


@pytest.mark.parametrize(
    ("step", "error", "calls"),
    [
        (refusal("OVERLOADED"), kemd.Refused, 3),
        (refusal("RATE_LIMITED", delay="3600s"), kemd.Refused, 1),
        (refusal("OPEN_FAILED", retryable=False), kemd.OpenFailed, 1),
        (hang_up, kemd.Disconnected, 1),
        ((200, b"<html>"), kemd.ProtocolError, 1),
        ((404, []), kemd.ProtocolError, 1),
    ],
)
def test_a_call_that_may_change_something_is_repeated_only_if_refused(service, step, error, calls):
    with stand_in(service, step) as server, pytest.raises(error) as caught:
        kemd.Client(server.url, service.admin, max_attempts=3).call("/v1/keys/k/update", {})
    assert len(server.calls) == calls
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("step", [stay_silent, drip])
def test_the_deadline_ends_a_call_and_the_next_goes_elsewhere(service, step):
    with stand_in(service, step) as slow, stand_in(service, KEY) as good:
        client = kemd.Client([slow.url, good.url], service.admin)
        with pytest.raises(kemd.DeadlineExceeded):
            client.with_timeout(1).get_key("k")
        client.get_key("k")
    assert 0 < int(good.calls[0][0]["grpc-timeout"].removesuffix("m")) <= 30_000


def test_the_deadline_ends_a_silent_handshake_and_a_silent_lookup(service, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = kemd.Client(f"127.0.0.1:{silent.getsockname()[1]}", service.admin, timeout=0.2)
        with pytest.raises(kemd.DeadlineExceeded):
            client.get_key("k")
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: time.sleep(3600))
        with pytest.raises(kemd.DeadlineExceeded):
            client.get_key("k")


def test_calls_take_turns_on_kept_connections_and_pass_over_failed_replicas(service, monkeypatch):
    with (
        stand_in(service, refusal("STORE_UNAVAILABLE")) as failing,
        stand_in(service, KEY) as first,
        stand_in(service, KEY) as second,
    ):
        monkeypatch.setattr(time, "monotonic", lambda: 1000.0)
        urls = f"127.0.0.1:{free_port()}, {failing.url}, {first.url}, {second.url}/"
        client = kemd.Client(urls, service.admin)
        for _ in range(6):
            client.get_key("k")
        assert [len(each.calls) for each in (failing, first, second)] == [1, 3, 3]
        assert len({peer for _, _, peer in first.calls}) == 1
        monkeypatch.setattr(time, "monotonic", lambda: 1006.0)
        client.get_key("k")
        assert len(failing.calls) == 2


def test_each_address_of_a_name_is_a_replica(service, monkeypatch):
    real, asked = socket.getaddrinfo, []

    def look_up(host, *arguments, **options):
        asked.append(host)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    client = kemd.Client(
        service.url.replace("127.0.0.1", "localhost"), service.admin, resolve_every=0
    )
    client.call("/v1/whoami")
    client.call("/v1/whoami")
    assert asked.count("localhost") == 2
    assert asked[1] == "127.0.0.1"


def test_another_ca_is_refused_by_either_side(service, tmp_path):
    with Service(tmp_path) as other:
        for ca in (service.admin / "ca.pem", other.admin / "ca.pem"):
            with pytest.raises(kemd.TlsError):
                kemd.Client(other.url, service.admin, ca_file=ca).call("/v1/whoami")


def test_a_batch_that_is_too_large_is_halved(service):
    sealed = 200, {"results": [{"envelope": "AA=="}] * 2}
    with stand_in(service, refusal("BATCH_TOO_LARGE", retryable=False), sealed) as server:
        client = kemd.Client(server.url, service.admin)
        assert client.seal_all("k", [(b"", b"")] * 4) == [b"\0"] * 4
        assert [len(request["items"]) for _, request, _ in server.calls] == [4, 2, 2]
        with pytest.raises(kemd.ProtocolError):
            client.seal_all("k", [(b"", b"")] * 3)


@pytest.mark.parametrize(
    "url", ["", "http://a", "https://a/b", "a:70000", "u@a", "a..b", "a b", []]
)
def test_a_bad_url_is_refused(service, url):
    with pytest.raises(kemd.ConfigurationError):
        kemd.Client(url, service.admin)
