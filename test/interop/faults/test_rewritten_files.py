"""Java overwrites hints and consumers in place, at any moment of our reading them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.faults import Fault
from support.faults.trials import Trials

pytestmark = pytest.mark.local_files

CONSUMER = "consumer/consumer-job"
NEXT_SNAPSHOT = 'SELECT next_snapshot_id FROM "t$consumers"'


@pytest.mark.parametrize(
    ("file", "text", "query", "old", "new"),
    [
        ("snapshot/LATEST", "", "TABLE t", 7, 7),
        (CONSUMER, '{"nextSnapshot": 9}', NEXT_SNAPSHOT, 10, 9),
        (CONSUMER, '{"nextSnapshot": 100}', NEXT_SNAPSHOT, 10, 100),
    ],
    ids=["emptied", "shorter", "longer"],
)
def test_a_query_sees_the_old_or_the_new(faulty, faulty_lake, file, text, query, old, new):
    table = faulty_lake.create("n INT")
    table.write([(7,)])
    table.set_consumer("job", 10)
    (table.path / CONSUMER).write_text('{"nextSnapshot": 10}')
    faulty_lake.import_table(table.system("consumers"))
    trials = Trials(faulty, faulty_lake)

    trace = trials.trace(query)
    answers = []
    for call in range(len(trace)):
        trials.reset()
        with trials.session() as pg, ThreadPoolExecutor() as pool:
            with faulty.injecting(trials.folder, Fault.PAUSE, call):
                running = pool.submit(pg.value, query)
                faulty.await_call(call)
                (table.path / file).write_text(text)
            answers.append(running.result())
    # The query sees the new text unless it was held only after it had read the file.
    turn = answers.count(new)
    assert turn > 0
    assert answers == [new] * turn + [old] * (len(trace) - turn)
