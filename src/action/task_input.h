/*
 * The input that a leader gives to its tasks (base/tasks.h): what they all share, and a part for
 * each. A task finds its own part without reading the others, of which there can be very many.
 */
#ifndef PAIMON_ACTION_TASK_INPUT_H
#define PAIMON_ACTION_TASK_INPUT_H

#include "table/manifest/paths.h"

/* As one task sees it. */
typedef struct TaskInput
{
	Table *table;
	const TableSchema *schema;
	const char *uuid;	 /* of the leader's FileMaker; see write/file/worker_files.h */
	size_t memory_limit; /* for this process */
	Cursor part;
} TaskInput;

/* Appends the part of one task. */
typedef void (*PartWriter)(const void *argument, int task, StringInfo out);

/* The processes share maintenance_work_mem. */
extern Bytes task_input_write(const FileMaker *leader, int task_count, int process_count,
							  PartWriter write_part, const void *argument);

/* The result borrows from the bytes. */
extern TaskInput task_input_read(Bytes input, int task);

#endif
