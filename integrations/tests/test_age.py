import re
import shutil
import socket
from pathlib import Path

import pytest

from harness import ROOT
from recipes import recipe

DECRYPT = "age -d -i identity.txt hello.age"


@pytest.fixture
def files(desk):
    assert desk.run(recipe("age")).endswith("hello\n")
    return desk


def short_recipient(desk):
    return re.search(r"age1kemd1\w+", (desk.folder / "identity.txt").read_text())[0]


def test_stock_age_encrypts_and_both_tools_decrypt_across_rotations(files):
    assert files.run(recipe("sops")) == "password: hunter2\n"
    assert "hunter2" not in (files.folder / "app.yaml").read_text()
    files.run("kemctl key public files --format age > second.txt")
    without_plugin = f"{Path(shutil.which('age')).parent}:/usr/bin:/bin"
    files.run("age -R second.txt -o second.age <<< second", PATH=without_plugin)
    for _ in range(2):
        assert files.run(f"{DECRYPT}; age -d -i identity.txt second.age") == "hello\nsecond\n"
        assert "hunter2" in files.run("sops decrypt app.yaml", SOPS_AGE_KEY_FILE="identity.txt")
        files.run("kemctl key rotate files --algorithm ml-kem-1024")


def test_the_short_recipient_follows_the_primary_version(files):
    files.run(f"age -r {short_recipient(files)} -o short.age <<< short")
    assert b"\n-> mlkem768x25519 " in (files.folder / "short.age").read_bytes()
    assert files.run("age -d -i identity.txt short.age") == "short\n"
    assert files.audit(operation="batch_open")[-1].items() >= {"version": 2, "items": 1}.items()

    files.run(f"age -r {short_recipient(files)} -R recipient.txt -o both.age <<< both")
    classic = f'age -r {short_recipient(files)} -r "$(age-keygen | age-keygen -y)" -a <<< x'
    assert "post-quantum" in files.refusal(classic)
    files.run("kemctl key rotate files --algorithm ml-kem-1024")
    assert "needs an x-wing key" in files.refusal(f"age -r {short_recipient(files)} -a <<< x")
    assert "needs an x-wing key" in files.refusal("kemctl key public files --format age")


def test_an_identity_of_age_imports_and_opens_its_old_files(desk):
    desk.run("age-keygen -pq -o key.txt; age -e -i key.txt -o hello.age <<< old")
    desk.run("kemctl key import old --in key.txt; age-plugin-kemd --identity old > identity.txt")
    assert desk.run("kemctl key public old --format age") == desk.run("age-keygen -y key.txt")
    assert desk.run(DECRYPT) == "old\n"
    assert "age-keygen -pq" in desk.refusal("age-keygen | kemctl key import classic")


def test_a_file_for_another_key_is_left_to_the_next_identity(files):
    files.run("age-keygen -pq -o other.txt; age -e -i other.txt -o other.age <<< other")
    assert "no identity matched" in files.refusal("age -d -i identity.txt other.age")
    assert files.run("age -d -i identity.txt -i other.txt other.age") == "other\n"
    files.run("kemctl key import other --in other.txt")
    files.run("age-plugin-kemd --identity other >> identity.txt")
    assert files.run("age -d -i identity.txt other.age") == "other\n"


def test_a_disabled_version_is_named(files):
    files.run("kemctl key disable files --version 1")
    said = files.refusal(DECRYPT)
    assert "version 1 of key files is not enabled" in said
    assert "no identity matched" in said

    files.run("age-plugin-kemd --identity files --key-version 1 > pinned.txt")
    files.run(f"age -r {short_recipient(files)} -o short.age <<< short")
    assert files.run("age -d -i pinned.txt -i identity.txt short.age") == "short\n"


def test_a_key_that_cannot_open_has_no_recipient(desk):
    desk.run("kemctl key create raw --algorithm x-wing --purpose decapsulate")
    assert "purpose" in desk.refusal("kemctl key public raw --format age")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"mlkem768x25519 ", b"mlkem768x25519 extra ", "one argument"),
        (b"mlkem768x25519 ", b"mlkem768x25519 AAAA", "1,120 bytes"),
        (b"\n---", b"AAAA\n---", "32 bytes"),
    ],
)
def test_a_malformed_stanza_is_an_error_that_costs_no_trial(files, old, new, cause):
    path, trials = files.folder / "hello.age", files.audit(operation="batch_open")
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    assert cause in files.refusal(DECRYPT)
    assert files.audit(operation="batch_open") == trials


def test_a_service_that_cannot_be_used_is_an_error(files):
    assert "cannot reach" in files.refusal(DECRYPT, KEMCTL_SERVER="https://localhost:1")
    assert "absolute path" in files.refusal(DECRYPT, KEMCTL_CREDENTIALS="kemd-data/admin")
    files.run("kemctl credentials issue stranger --out stranger")
    said = files.refusal(DECRYPT, KEMCTL_CREDENTIALS=f"{files.folder}/stranger")
    assert "lacks the read right" in said
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://localhost:{silent.getsockname()[1]}"
        assert "in time" in files.refusal(DECRYPT, KEMCTL_SERVER=url, KEMCTL_TIMEOUT="1s")


def test_trials_are_capped_and_touch_nothing_that_an_alert_reads(files):
    files.run("for _ in {1..19}; do age-keygen -pq | age-keygen -y; done >> recipient.txt")
    files.run("age -R recipient.txt <<< hello > hello.age")
    files.run("for _ in {1..13}; do kemctl key rotate files; done")
    before = sum(record["items"] for record in files.audit(operation="batch_open"))
    assert "at most 256 trials" in files.refusal(DECRYPT)
    assert sum(record["items"] for record in files.audit(operation="batch_open")) == before + 256
    files.run("age-plugin-kemd --identity files --key-version 1 > identity.txt")
    assert files.run(DECRYPT) == "hello\n"

    rules = (ROOT / "deploy/helm/files/alerts.yaml").read_text()
    watched = "|".join(re.findall(r'(?:outcome|reason)=~?"([^"]+)"', rules))
    seen = {record["outcome"] for record in files.audit()}
    assert "OPEN_FAILED" in seen
    assert "OVERLOADED" in watched
    assert not [outcome for outcome in seen if re.fullmatch(watched, outcome)]
