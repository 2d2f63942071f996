"""Standbys, failovers, silence and poolers."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import OWNER, TOOLS, Postgres, Replica, free_port, psql, run, succeeds, wait_for

QUICK = {"store_timeout": "2s", "store_poll_interval": "100ms"}


def test_only_the_primary_counts_and_a_lossy_failover_is_reported(rig):
    primary = Postgres(rig)
    first = Replica(rig, primary.url()).started()
    first.call("keys", {"name": "k"})
    replication = rig.proxy(primary.port)
    standby = Postgres(rig, primary=replication.port)
    replication.black_hole = True
    replication.silence()

    refused = Replica(rig, standby.url())
    assert not refused.start() and "standby" in refused.log.read_text()

    hosts = ",".join(f"127.0.0.1:{it.port}" for it in (replication, standby, primary))
    url = f"postgres://postgres@{hosts}/postgres?connect_timeout=2"
    replica = Replica(rig, url).started()
    replica.call("keys/k/rotate", {})
    lost = replica.call("keys/k/encapsulate", {})
    primary.crash()
    standby.promote()

    wait_for("the fork to be noticed", lambda: replica.metric("store_forks_total"))
    assert "forked" in replica.log.read_text()
    assert replica.decapsulate("k", lost) == "VERSION_NOT_FOUND"
    replica.call("keys/k/rotate", {})
    assert replica.decapsulate("k", lost) == "FINGERPRINT_MISMATCH"


def test_a_restored_dump_is_a_fork(rig, server, database):
    replica = Replica(rig, server.url(database)).started()
    replica.call("keys", {"name": "k"})
    dump = run(TOOLS / "pg_dump", "--clean", server.url(database))
    replica.call("keys/k/rotate", {})
    assert replica.call("keys/k/public-key")["version"] == 2
    wait_for(
        "the restore", lambda: succeeds(lambda: server.sql(f"BEGIN; {dump}\nCOMMIT", database))
    )
    wait_for("the fork to be noticed", lambda: replica.metric("store_forks_total"))
    assert replica.call("keys/k/public-key")["version"] == 1
    replica.call("keys/k/rotate", {})


def test_silent_connections_are_replaced(rig, server, database):
    proxy = rig.proxy(server.port)
    replica = eventually_started(rig, server.url(database, proxy.port), store_connections=2)
    proxy.silence()
    with ThreadPoolExecutor(4) as pool:

        def outcomes():
            return set(pool.map(replica.outcome, ["keys/k"] * 4))

        # Either a call or the poll is the first to take a silent connection.
        wait_for(
            "the silence to be met",
            lambda: "STORE_UNAVAILABLE" in outcomes() or "no answer" in replica.log.read_text(),
        )
        wait_for("recovery", lambda: outcomes() == {"KEY_NOT_FOUND"})


@pytest.mark.parametrize(("marker", "kept"), [(b"COMMIT\0", 0), (b"INTO versions", 1000)])
def test_a_frozen_writer_is_ended(rig, server, database, marker, kept):
    """Between two statements, and in the middle of one."""
    proxy = rig.proxy(server.port)
    frozen = eventually_started(rig, server.url(database, proxy.port))
    healthy = eventually_started(rig, server.url(database))
    writers, silenced = [], []

    def freeze(link, data):
        if b"UPDATE head" in data:
            writers.append(link)
        if link in writers and marker in data:
            link.silent = True
            silenced.append(link)
            return data[:kept]
        return data

    proxy.tamper = freeze
    wait_for("the freeze", lambda: frozen.outcome("keys", {"name": "a"}) and silenced)
    wait_for("a change", lambda: healthy.outcome("keys", {"name": "b"}) in ("OK", "KEY_EXISTS"))
    assert server.sql("SELECT name FROM keys", database) == "b"


def test_reads_that_time_out_leave_no_sessions_waiting(rig, server, database):
    replica = eventually_started(rig, server.url(database))
    lock = "BEGIN; LOCK TABLE keys; SELECT pg_sleep(600)"
    rig.spawn(TOOLS / "psql", server.url(database), "-c", lock, log=rig.home / "psql.log")
    sessions = f"SELECT pid FROM pg_stat_activity WHERE datname = '{database}' AND wait_event ="
    wait_for("the lock", lambda: server.sql(f"{sessions} 'PgSleep'"))
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(replica.outcome, ["keys/k"] * 4)) == {"STORE_UNAVAILABLE"}
    waiting = f"{sessions} 'relation' AND query LIKE '%JOIN keys%'"
    wait_for("the sessions to end", lambda: not server.sql(waiting))


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_commits_are_synchronous_behind_pgbouncer(rig, server, database, mode):
    server.sql(f"ALTER DATABASE {database} SET synchronous_commit = off")
    url = server.url(database, pgbouncer(rig, server.port, mode))
    replicas = [Replica(rig, url).started() for _ in range(2)]
    # A deferred trigger runs as part of the commit.
    server.sql(
        """CREATE TABLE modes (mode text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO modes VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER note AFTER INSERT ON events
            INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()""",
        database,
    )
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: replicas[n % 2].call("keys", {"name": f"k{n}"}), range(12)))
    sample = replicas[0].call("keys/k0/encapsulate", {})
    assert replicas[1].decapsulate("k0", sample) == "OK"
    replicas[0].call("keys/k0/versions/1/disable", {"allowPrimary": True})
    wait_for("the disable", lambda: replicas[1].decapsulate("k0", sample) == "VERSION_NOT_ENABLED")
    assert server.sql("SELECT mode, COUNT(*) FROM modes GROUP BY mode", database) == "on|13"
    assert psql(url, "SHOW synchronous_commit; SHOW statement_timeout").split() == ["off", "0"]


def test_a_standby_that_a_pooler_slips_in_does_not_count(rig, server, database):
    proxy = rig.proxy(server.port)
    url = server.url(database, pgbouncer(rig, proxy.port, "transaction"))
    replica = Replica(rig, url, store_max_staleness="2s").started()
    proxy.target = Postgres(rig, primary=server.port).port
    proxy.cut()
    wait_for("a refusal", lambda: "is a standby" in refusal(replica))
    wait_for("unreadiness", lambda: not replica.probe("/readyz"))


def refusal(replica):
    with pytest.raises(Exception, match="KEY_NOT_FOUND|STORE_UNAVAILABLE") as caught:
        replica.call("keys/k")
    return str(caught.value)


def eventually_started(rig, url, **settings):
    """With limits this short, a busy machine can fail a start."""
    replica = Replica(rig, url, **QUICK, **settings)
    wait_for("a start", replica.start)
    return replica


def pgbouncer(rig, target, mode):
    folder, port = rig.folder(OWNER), free_port()
    (folder / "users").write_text('"postgres" ""\n')
    (folder / "pgbouncer.ini").write_text(f"""[databases]
* = host=127.0.0.1 port={target}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = trust
auth_file = {folder}/users
pool_mode = {mode}
server_round_robin = 1
server_login_retry = 1
""")
    program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
    rig.spawn(program, folder / "pgbouncer.ini", log=folder / "log", user=OWNER)
    url = f"postgres://postgres@127.0.0.1:{port}/postgres"
    wait_for("PgBouncer", lambda: succeeds(lambda: psql(url, "SELECT 1")))
    return port
