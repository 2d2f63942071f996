import os
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import PATIENCE, attempt, background, get, run, wait_for
from load import RUN, counts, k6_environment, replica

THRESHOLD_FAILED = 99
BRIEF = {"KEM_RATE": "10", "KEM_SECONDS": "4", "KEM_BATCH": "16"}


@pytest.mark.parametrize(
    ("scenario", "algorithm"),
    [
        ("smoke", "ml-kem-768"),
        ("rotation", "ml-kem-768"),
        ("ramp", "x-wing"),
        ("spike", "lac-128-v2"),
        ("soak", "tiger-256"),
        ("batch", "rlizard-cat1"),
        ("stream", "ml-kem-1024"),
    ],
)
def test_it_passes(scenario, algorithm, tmp_path):
    # A rotation has to finish, and its version be used, however busy the machine is.
    env = (
        k6_environment(tmp_path) | BRIEF | ({"KEM_SECONDS": "12"} if scenario == "rotation" else {})
    )
    output = run(RUN, scenario, KEM_ALGORITHM=algorithm, **env)
    assert f"# {scenario}: passed" in output
    assert sum(counts(tmp_path, scenario, "right_secrets").values()) > 0


@pytest.mark.parametrize("scenario", ["smoke", "rotation"])
def test_a_wrong_secret_fails_every_phase(scenario, tmp_path):
    result = attempt(RUN, scenario, KEM_TAMPER="true", **BRIEF, **k6_environment(tmp_path))
    assert result.returncode == THRESHOLD_FAILED
    assert f"# {scenario}: FAILED" in result.stdout
    for phase, wrong in counts(tmp_path, scenario, "wrong_secrets").items():
        assert wrong > 0 or phase.startswith("rotate"), phase


def test_a_slow_call_fails(tmp_path):
    impossible = {"KEM_JUDGE_SPEED": "true", "KEM_P99_MS": "1", "KEM_BATCH": "1024"}
    env = k6_environment(tmp_path) | impossible
    result = attempt(RUN, "batch", KEM_RATE="2", KEM_SECONDS="1", **env)
    assert result.returncode == THRESHOLD_FAILED
    assert "needs p(99)<1," in result.stdout


def test_a_refused_call_fails(tmp_path):
    env = k6_environment(tmp_path)
    result = attempt(RUN, "batch", KEM_RATE="2", KEM_SECONDS="1", KEM_BATCH="1025", **env)
    assert result.returncode == THRESHOLD_FAILED
    assert all(counts(tmp_path, "batch", "failed_calls").values())
    assert not any(counts(tmp_path, "batch", "retries").values())


def test_an_unanswered_call_is_counted(secrets, tmp_path):
    env = k6_environment(tmp_path, secrets) | {"KEM_RATE": "10", "KEM_SECONDS": "10"}
    with replica(secrets) as server, background(RUN, "ramp", **env) as load:
        wait_for("load", lambda: served(0) > 2)
        server.send_signal(signal.SIGSTOP)
        try:
            load.wait(PATIENCE)
        finally:
            server.send_signal(signal.SIGCONT)
    assert any(counts(tmp_path, "ramp", "unfinished_iterations").values())


def test_three_replicas_restart_in_turn_with_no_failed_call(secrets, postgres, tmp_path):
    """k6 rotates the key meanwhile. Nothing steers it away from a replica that is down."""

    def serves_more(number):
        goal = served(number) + 20
        wait_for("load", lambda: served(number) >= goal or load.poll() is not None)
        assert load.poll() is None

    with ExitStack() as stack:

        def start(number):
            return stack.enter_context(replica(secrets, number, KEMD_STORE_URL=postgres))

        replicas = [start(number) for number in range(3)]
        env = k6_environment(tmp_path, secrets, replicas=3)
        load = stack.enter_context(
            background(RUN, "rotation", KEM_RATE="40", KEM_SECONDS="900", **env)
        )
        serves_more(0)
        k6 = int(Path(f"/proc/{load.pid}/task/{load.pid}/children").read_text())
        try:
            for number, process in enumerate(replicas):
                process.terminate()
                assert process.wait(PATIENCE) == 0
                serves_more((number + 1) % 3)
                start(number)
                serves_more(number)
        finally:
            os.kill(k6, signal.SIGINT)
            load.wait(PATIENCE)

    assert not any(counts(tmp_path, "rotation", "failed_calls").values())
    assert not any(counts(tmp_path, "rotation", "wrong_secrets").values())
    retries = counts(tmp_path, "rotation", "retries")
    assert retries["single-grpc"] > 0
    assert retries["single-http"] > 0
    assert all(
        counts(tmp_path, "rotation", "new_version_secrets")[f"roundTrip-{p}"]
        for p in ("grpc", "http")
    )


def served(number):
    pattern = r'kemd_requests_total\{operation="decapsulate",.*outcome="OK"\} (\d+)'
    return sum(map(int, re.findall(pattern, get(9464 + number, "/metrics")[1])))
