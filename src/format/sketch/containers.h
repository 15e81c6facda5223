/*
 * Roaring's containers, of which both its serialized forms are made. A container holds the low 16
 * bits of the members that share all other bits, its key.
 *
 * CRoaring is not used here. It cannot read Java's 64-bit form, it does not check a container's
 * order or count, and each union in place would cost as much as the whole result so far.
 */
#ifndef PAIMON_FORMAT_SKETCH_CONTAINERS_H
#define PAIMON_FORMAT_SKETCH_CONTAINERS_H

#include "base/array.h"
#include "format/sketch/union.h"

/* With more members, a bit for each possible one takes less room than a list. */
#define MAX_LISTED_MEMBERS 4096

/* Numbered as in Java's Roaring64Bitmap. */
typedef enum ContainerKind
{
	CONTAINER_RUNS, /* a count, and for each run its start and its length minus 1 */
	CONTAINER_BITS,
	CONTAINER_LIST
} ContainerKind;

typedef struct Container
{
	uint64 key;
	ContainerKind kind;
	uint32 member_count;
	Bytes data;
} Container;

typedef ArrayOf(Container) ContainerArray;

/* Takes the container's data, and checks it against its kind and count. */
extern void container_read(Container *container, Cursor *cursor);

/* Sorts them by key and leaves one for each, which is not empty. */
extern void containers_unite(ContainerArray *containers);

#endif
