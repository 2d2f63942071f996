"""Schemas, roles, a full disk and restores."""

import pytest

from rig import ROOT, Replica, psql

FIXTURES = ROOT / "tests/fixtures/v1"
RESTORE = ["backup", "restore", FIXTURES / "backup", "--recovery-key", FIXTURES / "recovery.pem"]


def test_no_second_store_appears_unasked(rig, server, database):
    url = server.url(database)
    Replica(rig, url).started().call("keys", {"name": "k"})
    server.sql("CREATE SCHEMA postgres", database)
    assert Replica(rig, url).started().outcome("keys/k") == "OK"

    server.sql(f"ALTER DATABASE {database} SET search_path = postgres")
    astray = Replica(rig, url)
    assert not astray.start() and "a store in the schema public" in astray.log.read_text()

    separate = Replica(rig, f"{url}&options=-csearch_path%3Dpostgres").started()
    assert separate.outcome("keys/k") == "KEY_NOT_FOUND"


def test_a_role_that_may_not_create_tables_is_told_the_cure(rig, server, database):
    server.sql("CREATE ROLE newcomer LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC", database)
    replica = Replica(rig, server.url(database, user="newcomer"))
    assert not replica.start() and "GRANT CREATE ON SCHEMA public" in replica.log.read_text()
    server.sql("GRANT CREATE ON SCHEMA public TO newcomer", database)
    assert replica.start()


def test_a_role_with_only_the_released_grants_works_after_the_owner_upgrades(rig, server, database):
    server.sql((FIXTURES / "postgres.sql").read_text(), database)
    grant = "GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO worker"
    server.sql(f"CREATE ROLE worker LOGIN; {grant}; CREATE SCHEMA postgres", database)
    url, key = server.url(database, user="worker"), FIXTURES / "master.key"
    replica = Replica(rig, url, master_key_file=key)
    assert not replica.start() and "as the tables' owner" in replica.log.read_text()

    Replica(rig, server.url(database), master_key_file=key).started().kill()
    assert replica.started().call("keys/fixture/rotate", {})["primaryVersion"] == 8
    # How the first release begins each write.
    begin = "UPDATE head SET revision = revision + 1 RETURNING schema_version"
    assert psql(url, begin) == "1"


def test_a_full_disk_is_logged_and_shown(rig, server, database):
    """A trigger raises the error that PostgreSQL gives for it."""
    replica = Replica(rig, server.url(database)).started()
    server.sql(
        """CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER fail BEFORE INSERT ON versions EXECUTE FUNCTION fail()""",
        database,
    )
    for _ in range(2):
        assert replica.outcome("keys", {"name": "k"}) == "STORE_UNAVAILABLE"
    assert replica.metric("store_full") == 1
    assert replica.log.read_text().count("the store's disk is full") == 1
    server.sql("DROP TRIGGER fail ON versions", database)
    replica.call("keys", {"name": "k"})
    assert replica.metric("store_full") == 0


@pytest.mark.parametrize("arrives", [True, False])
@pytest.mark.parametrize("reconnects", [True, False])
def test_a_restore_whose_commit_goes_unanswered_says_what_happened(
    rig, server, database, arrives, reconnects
):
    proxy, loading = rig.proxy(server.port), []

    def lose_the_answer(link, data):
        if b"INTO versions" in data:
            loading.append(link)
        if link in loading and b"COMMIT\0" in data:
            link.silent = True
            link.server.sendall(data if arrives else b"")
            proxy.black_hole = not reconnects
            proxy.cut()
        return data

    proxy.tamper = lose_the_answer
    try:
        said = rig.kemctl(*RESTORE, store_url=server.url(database, proxy.port))
    except RuntimeError as failure:
        said = str(failure)
    held = server.sql("BEGIN; LOCK head; SELECT COUNT(*) FROM keys; COMMIT", database)
    assert held == ("1" if arrives else "0")
    if not reconnects:
        assert "either the whole backup or nothing" in said
    else:
        assert ("failed" not in said) if arrives else ("nothing was restored" in said)


def test_a_restore_outlasts_the_limit_for_a_query(rig, server, database):
    Replica(rig, server.url(database)).started().kill()
    server.sql(
        """CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(4); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER nap AFTER INSERT ON keys
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION nap()""",
        database,
    )
    rig.kemctl(*RESTORE, store_url=server.url(database), store_timeout="3s")
    assert server.sql("SELECT key_count, version_count FROM owners", database) == "1|6"
