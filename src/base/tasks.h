/*
 * Runs independent tasks in this process and in parallel workers. All get the same input, and each
 * process takes the next task when it is free. So if no worker can be had, the leader does them
 * all.
 */
#ifndef PAIMON_BASE_TASKS_H
#define PAIMON_BASE_TASKS_H

#include "base/base.h"

/* A worker finds the function by its name, so it must be exported. */
typedef void (*TaskFunction)(Bytes input, int task, StringInfo output);

#define DECLARE_TASK_FUNCTION(name) PGDLLEXPORT void name(Bytes input, int task, StringInfo output)

/* How many processes should share maintenance work on this many bytes. */
extern int tasks_process_count(int64 bytes);

/* The same where the user asks for a number. As for VACUUM, the settings still limit it. */
extern int tasks_allowed_process_count(int requested);

/*
 * Runs the tasks 0 to task_count - 1, each in a fresh memory context. Returns their outputs, joined
 * in any order.
 */
extern Bytes tasks_run(const char *function_name, Bytes input, int task_count, int process_count);

#endif
