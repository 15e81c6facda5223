/* What a name such as t$snapshots or t$branch_dev$ro asks for. */
#ifndef PAIMON_SYSTEM_SYSTEM_TABLE_H
#define PAIMON_SYSTEM_SYSTEM_TABLE_H

#include "system/listing.h"

typedef enum VariantKind
{
	VARIANT_PLAIN,
	VARIANT_ROW_TRACKING,
	VARIANT_READ_OPTIMIZED,
	VARIANT_AUDIT_LOG,
	VARIANT_LISTING
} VariantKind;

/* A table itself, or one of its system tables. */
typedef struct TableVariant
{
	const char *suffix; /* with its "$" */
	VariantKind kind;
	const Listing *listing; /* or NULL */
} TableVariant;

extern const TableVariant plain_variant;

typedef struct VariantName
{
	const char *table;
	const char *branch; /* or NULL */
	const TableVariant *variant;
} VariantName;

/* Fails for a system table that we lack. */
extern VariantName variant_name_parse(const char *name);

/* Fails if the table cannot have this variant. */
extern void require_variant(const TableVariant *variant, const TableSchema *schema);

/* Its columns, in Java's order. */
extern FieldArray variant_fields(const TableVariant *variant, const TableSchema *schema);

/* Sets what makes its scan differ from the table's. */
extern void variant_shape_scan(const TableVariant *variant, ScanSpec *spec);

static inline bool
variant_is_read_only(const TableVariant *variant)
{
	return variant->kind != VARIANT_PLAIN && variant->kind != VARIANT_ROW_TRACKING;
}

#endif
