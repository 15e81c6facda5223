"""The results as Markdown."""

from collections.abc import Iterator

import machine
import tables
from distant_store import DELAY_MS
from engines import ENGINES, OURS
from races import Race
from timing import Result

# By race and engine. None stands for a failure.
Results = dict[tuple[str, str], Result | None]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def time_cell(results: Results, race: Race, engine: str) -> str:
    if (race.name, engine) not in results:
        return ""
    result = results[race.name, engine]
    return duration(result.seconds) if result else "failed"


def verdict(results: Results, race: Race) -> str:
    ours = results.get((race.name, OURS))
    if not ours:
        return ""
    if peak := ours.last.peak_memory_mb:
        return f"peak {peak:.0f} MB private, target under {race.memory_target_mb} MB"

    rivals = {peer: results.get((race.name, peer)) for peer in race.peers}
    if race.baseline:
        rivals[f"our {race.baseline}"] = results.get((race.baseline, OURS))
    times = [(result.seconds, rival) for rival, result in rivals.items() if result]
    if not times:
        return ""
    seconds, fastest = min(times)
    speed = f"{seconds / ours.seconds:.2f}x {fastest}"
    theirs = rivals[fastest]
    if theirs and theirs.last.written_bytes:
        size = ours.last.written_bytes / theirs.last.written_bytes
        return f"{speed}, in files {size:.2f}x the size"
    return speed


def table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def traffic_rows(race: Race, engine: str, result: Result) -> Iterator[list[str]]:
    for name, run in (("first", result.first), ("last", result.last)):
        if run.traffic:
            fetched = f"{run.traffic.fetched_bytes / 1e6:.2f} MB"
            if race.needed_columns:
                needed = tables.column_bytes(tables.cached(race.table), race.needed_columns)
                fetched += f", {run.traffic.fetched_bytes / needed:.2f}x its columns"
            requests = str(run.traffic.requests)
            yield [race.name, engine, name, duration(run.seconds), requests, fetched]
        if result.first is result.last:
            return


def traffic_table(races: list[Race], results: Results) -> str:
    rows = [
        row
        for race in races
        for engine in ENGINES
        if (result := results.get((race.name, engine)))
        for row in traffic_rows(race, engine, result)
    ]
    if not rows:
        return ""
    head = [["Race", "Engine", "Run", "Time", "Requests", "Fetched"], ["---"] * 3 + ["--:"] * 3]
    return f"On MinIO, with {DELAY_MS} ms added to every request:\n\n{table(head + rows)}\n\n"


def markdown(races: list[Race], results: Results) -> str:
    rows = [["Race", "Cores", *ENGINES, "Speed against the fastest rival"]]
    rows.append(["---", *["--:"] * (1 + len(ENGINES)), "---"])
    for race in races:
        times = [time_cell(results, race, engine) for engine in ENGINES]
        rows.append([race.name, str(race.cores), *times, verdict(results, race)])
    versions = sorted({result.version for result in results.values() if result})
    setting = "; ".join([machine.describe(), *versions])
    return f"{table(rows)}\n\n{traffic_table(races, results)}{setting}."
