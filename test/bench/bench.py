"""Races paimon_fdw against other readers and writers of Paimon tables. Run by `make bench`.

RACES=q6,delete   the races of races.py to run; by default, all but those named *-memory
RACES=tpch        the 22 TPC-H queries, against heap tables; QUERIES=2,17 runs only those
RACES=statements  transactions of 1,000 and of 10,000 one-row statements, beside heap tables
PEERS=java,duckdb the peers to race, or "none"; by default, all
PAIMON_FDW_CACHE  where the tables are kept; by default, ~/.cache/paimon_fdw

Each engine gets the same pinned core, one warm-up, and the median of three runs. A change is timed
through its commit, on a fresh hard-linked copy of the table. Java checks every answer.

The races named s3-* find their tables on MinIO, behind a proxy that adds 20 ms to every request.
"""

import os
import sys
from collections.abc import Collection
from contextlib import nullcontext

import distant_store
import machine
import report
import statements
import tables
import timing
import tpch
from engines import ENGINES, OURS
from races import RACES, Race


def selection(variable: str, known: Collection[str], default: Collection[str]) -> Collection[str]:
    names = os.environ.get(variable, "").replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"bench: {variable} cannot be {unknown[0]}; choose from {', '.join(known)}")
    return names or default


def chosen_names() -> Collection[str]:
    default = [race.name for race in RACES if race.by_default and race.cores <= len(machine.CORES)]
    return selection("RACES", [*(race.name for race in RACES), tpch.NAME, statements.NAME], default)


def with_baselines(names: Collection[str]) -> list[Race]:
    baselines = [race.baseline for race in RACES if race.name in names]
    return [race for race in RACES if race.name in names or race.name in baselines]


def attempt(
    engine: str, race: Race, store: distant_store.DistantStore | None
) -> timing.Result | None:
    # Whatever one engine raises, the other races are still worth having.
    try:
        result = timing.measure(engine, race, store if race.on_s3 else None)
    except Exception as error:
        print(f"{race.name}: {engine} failed: {error}", file=sys.stderr)
        return None
    print(f"{race.name}: {engine} took {report.duration(result.seconds)}", file=sys.stderr)
    return result


def run_races(races: list[Race]) -> bool:
    all_peers = [engine for engine in ENGINES if engine != OURS]
    peers = selection("PEERS", [*all_peers, "none"], all_peers)
    for race in races:
        if race.cores > len(machine.CORES):
            sys.exit(f"bench: {race.name} needs {race.cores} cores")
        tables.cached(race.table)

    with distant_store.running() if any(race.on_s3 for race in races) else nullcontext() as store:
        machine.pin(os.getpid(), cores=1)
        results = {
            (race.name, engine): attempt(engine, race, store)
            for race in races
            for engine in [OURS, *(peer for peer in race.peers if peer in peers)]
        }
    print(report.markdown(races, results))
    return all(results.values())


def main() -> int:
    names = chosen_names()
    queries = selection("QUERIES", tpch.QUERIES, tpch.QUERIES)
    races = with_baselines(names)
    succeeded = run_races(races) if races else True
    if tpch.NAME in names:
        succeeded &= tpch.race(queries)
    if statements.NAME in names:
        statements.race()
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
