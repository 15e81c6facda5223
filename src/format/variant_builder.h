/* Encodes a VARIANT value, innermost parts first. */
#ifndef PAIMON_FORMAT_VARIANT_BUILDER_H
#define PAIMON_FORMAT_VARIANT_BUILDER_H

#include "base/map.h"
#include "format/variant.h"

/* It lives in the context that is current at variant_builder_init(), and borrows names. */
typedef struct VariantBuilder
{
	StringInfoData value;
	ArrayOf(Bytes) names;
	Map *ids; /* by name; NULL while there is none */
} VariantBuilder;

typedef struct VariantMember
{
	Bytes name;
	int offset;
} VariantMember;

/* An object or an array whose members are being appended to the builder. */
typedef struct VariantContainer
{
	VariantKind kind;
	int start;
	ArrayOf(VariantMember) members;
} VariantContainer;

extern void variant_builder_init(VariantBuilder *builder);

/*
 * Gives these names the ids that they have there, so that values which use them can be appended as
 * they are. Call it first.
 */
extern void variant_adopt_names(VariantBuilder *builder, const VariantNames *names);

/* A timestamp is in microseconds. The type is not TIME. */
extern void variant_append_scalar(VariantBuilder *builder, const DataType *type, Value value);

static inline VariantContainer
variant_open(const VariantBuilder *builder, VariantKind kind)
{
	return (VariantContainer){kind, builder->value.len};
}

/* The member's value follows. An array ignores the name. */
static inline void
variant_add_member(const VariantBuilder *builder, VariantContainer *container, Bytes name)
{
	array_push(container->members, (VariantMember){name, builder->value.len - container->start});
}

extern void variant_close(VariantBuilder *builder, VariantContainer *container);

/* Appends the value and its metadata, as the two items that a VARIANT has in vector/nested.h. */
extern void variant_finish(const VariantBuilder *builder, StringInfo items);

#endif
