"""What the fault test demands, judged against what the store itself was seen to hold."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass

from rig import Json, Postgres, Refused, Replica

STALENESS = 3.0

# A key's name, and a version's number and fingerprint: after a failover, a number can come twice.
Version = tuple[str, int, str]


@dataclass(frozen=True)
class State:
    """The records in the store, read behind the replicas' backs."""

    revision: int
    primaries: dict[str, int]
    states: dict[Version, str]

    @staticmethod
    def read(server: Postgres) -> "State":
        revision, *lines = server.sql(
            """BEGIN ISOLATION LEVEL REPEATABLE READ;
            SELECT revision FROM head;
            SELECT convert_from(record, 'UTF8') FROM keys;
            SELECT convert_from(record, 'UTF8') FROM versions;
            COMMIT"""
        ).splitlines()
        records = [json.loads(line)["record"] for line in lines]
        return State(
            int(revision),
            {it["name"]: it["primary_version"] for it in records if "primary_version" in it},
            {version_of(it["name"], it): it["state"] for it in records if "state" in it},
        )


@dataclass(frozen=True)
class Decapsulation:
    replica: int
    version: Version
    began: float
    ended: float
    outcome: str


class Disables:
    """For each version, the spans of time through which the store held it disabled."""

    def __init__(self) -> None:
        self.spans: defaultdict[Version, list[list[float]]] = defaultdict(list)
        self._open: set[Version] = set()

    def observe(self, server: Postgres) -> State:
        """Nothing enables a version, so it suffices to look between each failover and its writes."""
        before = time.monotonic()
        state = State.read(server)
        disabled = {version for version, it in state.states.items() if it == "disabled"}
        for version in disabled - self._open:
            self.spans[version].append([time.monotonic(), before])
        for version in disabled & self._open:
            self.spans[version][-1][1] = before
        self._open = disabled
        return state

    def bind(self, call: Decapsulation) -> bool:
        spans = self.spans.get(call.version, [])
        return any(since + STALENESS < call.began and call.ended < until for since, until in spans)


def judge(calls: list[Decapsulation], disables: Disables) -> list[str]:
    wrong = [call for call in calls if call.outcome == "WRONG_SECRET"]
    late = [call for call in calls if call.outcome == "OK" and disables.bind(call)]
    return sorted(
        {f"wrong secret: replica {it.replica}, {label(it.version)}" for it in wrong}
        | {f"disable not obeyed: replica {it.replica}, {label(it.version)}" for it in late}
    )


def disagreements(replica: Replica, state: State, samples: list[tuple[str, Json]]) -> list[str]:
    """Where the replica's answers differ from `state`. Raises `Refused` if it gives none."""
    found = []
    for name, number in state.primaries.items():
        version = version_of(name, replica.call(f"keys/{name}/public-key"))
        if version[1] != number or version not in state.states:
            found.append(f"hands out {label(version)}, which is not the store's primary")
    for name, sample in samples:
        version, outcome = version_of(name, sample), replica.decapsulate(name, sample)
        if outcome not in {"OK", "WRONG_SECRET", *VERDICTS}:
            raise Refused(outcome, "")
        held = state.states.get(version, "absent")
        if (outcome == "OK") != (held == "enabled"):
            found.append(f"answers {outcome} for {label(version)}, which is {held}")
    return found


def version_of(name: str, fields: Json) -> Version:
    return name, fields["version"], fields["fingerprint"]


def label(version: Version) -> str:
    return f"{version[0]} version {version[1]}"


VERDICTS = {"VERSION_NOT_ENABLED", "VERSION_NOT_FOUND", "FINGERPRINT_MISMATCH"}
