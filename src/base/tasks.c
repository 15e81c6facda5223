#include "base/tasks.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "fmgr.h"
#include "optimizer/paths.h"
#include "pgstat.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"
#include "utils/snapmgr.h"

#include "base/progress.h"

#define LIBRARY "$libdir/paimon_fdw"
#define QUEUE_SIZE ((size_t) 65536)
#define PROGRESS_INTERVAL_MILLIS 100

typedef enum SharedKey
{
	KEY_BOARD,
	KEY_QUEUES
} SharedKey;

/* What the processes share. */
typedef struct TaskBoard
{
	char function_name[NAMEDATALEN];
	uint32 task_count;
	pg_atomic_uint32 next_task;
	pg_atomic_uint64 progress;
	size_t input_size;
	uint8 input[FLEXIBLE_ARRAY_MEMBER];
} TaskBoard;

PGDLLEXPORT void paimon_task_worker(dsm_segment *segment, shm_toc *toc);

int
tasks_process_count(int64 bytes)
{
	return bytes >= (int64) min_parallel_table_scan_size * BLCKSZ
			   ? 1 + max_parallel_maintenance_workers
			   : 1;
}

int
tasks_allowed_process_count(int requested)
{
	return Min(requested, 1 + max_parallel_maintenance_workers);
}

static void
fill_board(TaskBoard *board, const char *function_name, Bytes input, int task_count)
{
	strlcpy(board->function_name, function_name, NAMEDATALEN);
	board->task_count = task_count;
	pg_atomic_init_u32(&board->next_task, 0);
	pg_atomic_init_u64(&board->progress, 0);
	board->input_size = input.size;
	memcpy(board->input, input.data, input.size);
}

static void
take_tasks(TaskBoard *board, StringInfo output)
{
	TaskFunction function =
		(TaskFunction) load_external_function(LIBRARY, board->function_name, true, NULL);
	MemoryContext context = context_create("Paimon task");
	MemoryContext caller = MemoryContextSwitchTo(context);

	for (uint32 task; (task = pg_atomic_fetch_add_u32(&board->next_task, 1)) < board->task_count;)
	{
		function(bytes_of(board->input, board->input_size), (int) task, output);
		MemoryContextReset(context);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
}

void
paimon_task_worker(dsm_segment *segment, shm_toc *toc)
{
	TaskBoard *board = shm_toc_lookup(toc, KEY_BOARD, false);
	shm_mq *queue = (shm_mq *) ((char *) shm_toc_lookup(toc, KEY_QUEUES, false) +
								ParallelWorkerNumber * QUEUE_SIZE);
	StringInfo output = makeStringInfo();
	shm_mq_handle *handle;

	shm_mq_set_sender(queue, MyProc);
	handle = shm_mq_attach(queue, segment, NULL);
	progress_share(&board->progress);
	take_tasks(board, output);
	shm_mq_send(handle, output->len, output->data, false, true);
}

static void
receive_output(ParallelContext *parallel, shm_mq *queue, int worker, StringInfo output)
{
	shm_mq_handle *handle = shm_mq_attach(queue, parallel->seg, parallel->worker[worker].bgwhandle);
	shm_mq_result result;
	size_t size;
	void *data;

	while ((result = shm_mq_receive(handle, &size, &data, true)) == SHM_MQ_WOULD_BLOCK)
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
						 PROGRESS_INTERVAL_MILLIS, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();

		/* This reports the steps that the workers have made meanwhile. */
		progress_advance(0);
	}
	if (result != SHM_MQ_SUCCESS)
	{
		/* This raises the worker's own error, if it sent one. */
		WaitForParallelWorkersToAttach(parallel);
		CHECK_FOR_INTERRUPTS();
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("a parallel worker ended without a result"));
	}
	append_bytes(output, data, size);
}

Bytes
tasks_run(const char *function_name, Bytes input, int task_count, int process_count)
{
	size_t board_size = offsetof(TaskBoard, input) + input.size;
	StringInfo output = makeStringInfo();
	ParallelContext *parallel;
	TaskBoard *board;
	char *queues;

	if (Min(task_count, process_count) <= 1)
	{
		board = palloc(board_size);
		fill_board(board, function_name, input, task_count);
		take_tasks(board, output);
		return bytes_of_buffer(output);
	}

	/* Workers inherit the active snapshot, and COMMIT has none. */
	PushActiveSnapshot(ActiveSnapshotSet() ? GetActiveSnapshot() : GetTransactionSnapshot());
	EnterParallelMode();
	parallel =
		CreateParallelContext(LIBRARY, "paimon_task_worker", Min(task_count, process_count) - 1);
	shm_toc_estimate_chunk(&parallel->estimator, board_size);
	shm_toc_estimate_chunk(&parallel->estimator, parallel->nworkers * QUEUE_SIZE);
	shm_toc_estimate_keys(&parallel->estimator, 2);
	InitializeParallelDSM(parallel);

	board = shm_toc_allocate(parallel->toc, board_size);
	fill_board(board, function_name, input, task_count);
	shm_toc_insert(parallel->toc, KEY_BOARD, board);
	queues = shm_toc_allocate(parallel->toc, parallel->nworkers * QUEUE_SIZE);
	for (int i = 0; i < parallel->nworkers; i++)
		shm_mq_set_receiver(shm_mq_create(queues + i * QUEUE_SIZE, QUEUE_SIZE), MyProc);
	shm_toc_insert(parallel->toc, KEY_QUEUES, queues);
	LaunchParallelWorkers(parallel);
	ereport(DEBUG1, errmsg_internal("paimon_fdw: launched %d parallel workers",
									parallel->nworkers_launched));

	PG_TRY();
	{
		progress_share(&board->progress);
		take_tasks(board, output);
		for (int i = 0; i < parallel->nworkers_launched; i++)
			receive_output(parallel, (shm_mq *) (queues + i * QUEUE_SIZE), i, output);
		WaitForParallelWorkersToFinish(parallel);
	}
	PG_FINALLY();
	{
		progress_share(NULL);
	}
	PG_END_TRY();
	DestroyParallelContext(parallel);
	ExitParallelMode();
	PopActiveSnapshot();
	return bytes_of_buffer(output);
}
