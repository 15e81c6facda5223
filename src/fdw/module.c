/* The library's entry points and settings. */
#include "fdw/common/sql_function.h"

#include "utils/guc.h"

#include "base/settings.h"
#include "fdw/exec/analyze.h"
#include "fdw/exec/row_scan.h"
#include "fdw/foreign/import.h"
#include "fdw/modify/modify.h"
#include "fdw/plan/join_filter.h"
#include "fdw/plan/not_null.h"
#include "fdw/plan/scan_plan.h"
#include "fdw/xact/transaction.h"
#include "vector/kernels.h"

PG_MODULE_MAGIC;

typedef struct Switch
{
	const char *name;
	bool *variable;
	bool initially;
	const char *description;
	GucBoolAssignHook assign;
} Switch;

static void
assign_simd(bool allowed, void *unused)
{
	choose_kernels(allowed);
}

static const Switch switches[] = {
	{"paimon_fdw.enable_filter_pushdown", &settings.filter_pushdown, true,
	 "Runs conditions on column vectors, inside the scan."},
	{"paimon_fdw.enable_semijoin_pushdown", &settings.semijoin_pushdown, true,
	 "Filters a scan by the keys on the other side of its join."},
	{"paimon_fdw.enable_partition_pruning", &settings.partition_pruning, true,
	 "Skips partitions and manifests that cannot match."},
	{"paimon_fdw.enable_bucket_pruning", &settings.bucket_pruning, true,
	 "Skips buckets that cannot hold the wanted keys."},
	{"paimon_fdw.enable_file_pruning", &settings.file_pruning, true,
	 "Skips data files by their statistics."},
	{"paimon_fdw.enable_row_group_pruning", &settings.row_group_pruning, true,
	 "Skips row groups by their statistics."},
	{"paimon_fdw.enable_page_pruning", &settings.page_pruning, true, "Skips pages by their index."},
	{"paimon_fdw.enable_merge_skipping", &settings.merge_skipping, true,
	 "Leaves out the parts of a primary-key merge that metadata shows to be needless."},
	{"paimon_fdw.enable_bloom_filters", &settings.bloom_filters, true,
	 "Skips row groups by their Bloom filters."},
	{"paimon_fdw.enable_file_indexes", &settings.file_indexes, true,
	 "Skips data files and pages by Paimon's Bloom filter and bitmap indexes."},
	{"paimon_fdw.enable_vector_merge", &settings.bulk_merge, true,
	 "Merges integer primary keys a batch at a time."},
	{"paimon_fdw.enable_vector_instructions", &settings.simd, true,
	 "Uses the processor's vector instructions, if it has them.", assign_simd},
	{"paimon_fdw.enable_rescan_index", &settings.rescan_index, true,
	 "Indexes a table for the statement if it is scanned for one key after another."},
	{"paimon_fdw.enable_hash_directory", &settings.hash_directory, true,
	 "Copies a hash index to a temporary file if a transaction searches it again and again."},
	{"paimon_fdw.enable_read_ahead", &settings.read_ahead, true,
	 "Fetches from an object store before the bytes are needed, many requests at a time."},
	{"paimon_fdw.enable_limit_pushdown", &settings.limit_pushdown, true,
	 "Plans only as many files as a LIMIT needs."},
	{"paimon_fdw.enable_aggregate_pushdown", &settings.aggregate_pushdown, true,
	 "Aggregates on column vectors, inside the scan."},
	{"paimon_fdw.enable_metadata_aggregates", &settings.metadata_aggregates, true,
	 "Takes counts, minimums and maximums from manifests where they are exact."},
	{"paimon_fdw.debug_require_pushdown", &settings.require_pushdown, false,
	 "Fails a query if a condition or an aggregate does not run on vectors."},
	{"paimon_fdw.delete_tolerates_inserts", &settings.delete_tolerates_inserts, false,
	 "Lets a delete commit although rows were inserted into its partitions meanwhile."},
	{"paimon_fdw.allow_delayed_writes", &settings.allow_delayed_writes, false,
	 "Has no effect: a write shows when it is committed."},
	{"paimon_fdw.jobs_are_stopped", &settings.jobs_are_stopped, false,
	 "Vouches that the streaming jobs of the tables being changed are stopped."},
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): PostgreSQL chose the name */
PGDLLEXPORT void _PG_init(void);

SQL_FUNCTION(paimon_fdw_handler);

void
_PG_init(void)
{
	for (size_t i = 0; i < lengthof(switches); i++)
		DefineCustomBoolVariable(switches[i].name, switches[i].description, NULL,
								 switches[i].variable, switches[i].initially, PGC_USERSET,
								 switches[i].initially ? GUC_EXPLAIN : 0, NULL, switches[i].assign,
								 NULL);
	DefineCustomIntVariable("paimon_fdw.manifest_cache_size",
							"Sets the memory in which each connection keeps parsed manifests.",
							NULL, &settings.manifest_cache_kilobytes, 32 * 1024, 0, MAX_KILOBYTES,
							PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
	MarkGUCPrefixReserved("paimon_fdw");
	install_join_filter();
	install_not_null_hook();
	install_transaction_callbacks();
}

Datum
paimon_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	add_planner_callbacks(routine);
	add_scan_callbacks(routine);
	add_modify_callbacks(routine);
	add_analyze_callbacks(routine);
	add_import_callbacks(routine);
	PG_RETURN_POINTER(routine);
}
