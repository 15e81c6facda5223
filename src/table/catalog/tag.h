/* Tags: named copies of a snapshot's JSON, whose files expiry keeps (Java: Tag, TagManager). */
#ifndef PAIMON_TABLE_CATALOG_TAG_H
#define PAIMON_TABLE_CATALOG_TAG_H

#include "table/catalog/snapshot.h"

extern const Origin *tag_file(const Table *table, const char *name);

/* Fails if there is no such tag. */
extern TableSnapshot *tag_read(const Table *table, const char *name);

/* Fails unless the tag can be created, or deleted. */
extern void tag_check_create(const Table *table, const TableSchema *schema, const char *name);
extern void tag_check_delete(const Table *table, const TableSchema *schema, const char *name);

/* If it fails with *is_in_doubt set, the tag may exist, and is not among the staged files. */
extern void tag_create(const Table *table, const TableSchema *schema, const char *name,
					   const TableSnapshot *snapshot, StagedFiles *staged, bool *is_in_doubt);

/* Files that only this tag kept become orphans. */
extern void tag_delete(const Table *table, const char *name);

#endif
