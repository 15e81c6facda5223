"""Races paimon_fdw against other readers and writers of Paimon tables. Run by `make bench`.

RACES=q6,delete   the races of races.py to run; by default, all but those named *-memory
PEERS=java,duckdb the peers to race, or "none"; by default, all
PAIMON_FDW_CACHE  where the tables are kept; by default, ~/.cache/paimon_fdw

Each engine gets the same pinned core, one warm-up, and the median of three runs. A change is timed
through its commit, on a fresh hard-linked copy of the table. Java checks every answer.
"""

import os
import sys
from collections.abc import Collection

import machine
import report
import tables
import timing
from engines import ENGINES, OURS
from races import RACES, Race


def selection(variable: str, known: Collection[str], default: Collection[str]) -> Collection[str]:
    names = os.environ.get(variable, "").replace(",", " ").split()
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"bench: {variable} cannot be {unknown[0]}; choose from {', '.join(known)}")
    return names or default


def chosen_races() -> list[Race]:
    default = [race.name for race in RACES if race.by_default and race.cores <= len(machine.CORES)]
    names = selection("RACES", [race.name for race in RACES], default)
    baselines = [race.baseline for race in RACES if race.name in names]
    return [race for race in RACES if race.name in names or race.name in baselines]


def attempt(engine: str, race: Race) -> timing.Result | None:
    # Whatever one engine raises, the other races are still worth having.
    try:
        result = timing.measure(engine, race)
    except Exception as error:
        print(f"{race.name}: {engine} failed: {error}", file=sys.stderr)
        return None
    print(f"{race.name}: {engine} took {report.duration(result.seconds)}", file=sys.stderr)
    return result


def main() -> int:
    races = chosen_races()
    all_peers = [engine for engine in ENGINES if engine != OURS]
    peers = selection("PEERS", [*all_peers, "none"], all_peers)
    for race in races:
        if race.cores > len(machine.CORES):
            sys.exit(f"bench: {race.name} needs {race.cores} cores")
        tables.original(race.table)

    machine.pin(os.getpid(), cores=1)
    results = {
        (race.name, engine): attempt(engine, race)
        for race in races
        for engine in [OURS, *(peer for peer in race.peers if peer in peers)]
    }
    print(report.markdown(races, results))
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
