"""The results as Markdown."""

import machine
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
    if ours.peak_memory_mb:
        return f"peak {ours.peak_memory_mb:.0f} MB private, target under {race.memory_target_mb} MB"

    rivals = {peer: results.get((race.name, peer)) for peer in race.peers}
    if race.baseline:
        rivals[f"our {race.baseline}"] = results.get((race.baseline, OURS))
    times = [(result.seconds, rival) for rival, result in rivals.items() if result]
    if not times:
        return ""
    seconds, fastest = min(times)
    speed = f"{seconds / ours.seconds:.2f}x {fastest}"
    theirs = rivals[fastest]
    if theirs and theirs.written_bytes:
        return f"{speed}, in files {ours.written_bytes / theirs.written_bytes:.2f}x the size"
    return speed


def table(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def markdown(races: list[Race], results: Results) -> str:
    rows = [["Race", "Cores", *ENGINES, "Speed against the fastest rival"]]
    rows.append(["---", *["--:"] * (1 + len(ENGINES)), "---"])
    for race in races:
        times = [time_cell(results, race, engine) for engine in ENGINES]
        rows.append([race.name, str(race.cores), *times, verdict(results, race)])
    versions = sorted({result.version for result in results.values() if result})
    return f"{table(rows)}\n\n{'; '.join([machine.describe(), *versions])}."
