/* Memory contexts in which each allocation is a malloc() of its own, for AddressSanitizer. */
#include "fuzz.h"

#include "lib/ilist.h"

/* A small file can rightly expand to much, but memory must grow as the bytes arrive. */
#define MAX_UNEARNED_SIZE ((size_t) 24 * 1024 * 1024)
#define MAX_GROWTH_FACTOR 5
#define MAX_EXPANSION 32768

/* Past this the attempt is dropped, to keep the fuzzer quick. */
#define MAX_TOTAL_SIZE ((size_t) 40 * 1024 * 1024)

typedef struct Context
{
	dlist_node sibling;
	dlist_head children;
	dlist_head chunks;
	MemoryContextCallback *callbacks;
} Context;

typedef struct Chunk
{
	dlist_node node;
	Context *context;
	size_t size;
} Chunk;

static Context top;
static size_t total_size;
static size_t peak_size; /* for this input */

MemoryContext TopMemoryContext = (MemoryContext) &top;
MemoryContext CurrentMemoryContext = (MemoryContext) &top;

MemoryContext
AllocSetContextCreateInternal(MemoryContext parent, const char *name, Size minContextSize,
							  Size initBlockSize, Size maxBlockSize)
{
	Context *context = calloc(1, sizeof(Context));

	if (parent == TopMemoryContext)
		peak_size = 0;
	dlist_push_head(&((Context *) parent)->children, &context->sibling);
	return (MemoryContext) context;
}

void
MemoryContextRegisterResetCallback(MemoryContext context, MemoryContextCallback *cb)
{
	cb->next = ((Context *) context)->callbacks;
	((Context *) context)->callbacks = cb;
}

void
MemoryContextReset(MemoryContext context)
{
	Context *own = (Context *) context;
	dlist_mutable_iter each;

	dlist_foreach_modify(each, &own->children) MemoryContextDelete((MemoryContext) each.cur);
	for (; own->callbacks != NULL; own->callbacks = own->callbacks->next)
		own->callbacks->func(own->callbacks->arg);
	dlist_foreach_modify(each, &own->chunks) pfree((Chunk *) each.cur + 1);
}

void
MemoryContextDelete(MemoryContext context)
{
	MemoryContextReset(context);
	dlist_delete(&((Context *) context)->sibling);
	free(context);
}

void *
MemoryContextAlloc(MemoryContext context, Size size)
{
	Chunk *chunk;

	peak_size = Max(peak_size, total_size);
	if (size > Max(MAX_UNEARNED_SIZE, peak_size * MAX_GROWTH_FACTOR))
		finding("%zu bytes are allocated on the file's word alone", size);
	if (total_size + size > MAX_TOTAL_SIZE)
		cancel_attempt();
	chunk = malloc(sizeof(Chunk) + size);
	*chunk = (Chunk){.context = (Context *) context, .size = size};
	dlist_push_head(&chunk->context->chunks, &chunk->node);
	total_size += size;
	return chunk + 1;
}

void
pfree(void *pointer)
{
	Chunk *chunk = (Chunk *) pointer - 1;

	total_size -= chunk->size;
	dlist_delete(&chunk->node);
	free(chunk);
}

void *
repalloc(void *pointer, Size size)
{
	const Chunk *old = (Chunk *) pointer - 1;
	void *moved = MemoryContextAlloc((MemoryContext) old->context, size);

	memcpy(moved, pointer, Min(size, old->size));
	pfree(pointer);
	return moved;
}

void *
MemoryContextAllocExtended(MemoryContext context, Size size, int flags)
{
	void *memory = MemoryContextAlloc(context, size);

	return (flags & MCXT_ALLOC_ZERO) != 0 ? memset(memory, 0, size) : memory;
}

void *
MemoryContextAllocHuge(MemoryContext context, Size size)
{
	return MemoryContextAlloc(context, size);
}

void *
MemoryContextAllocZero(MemoryContext context, Size size)
{
	return MemoryContextAllocExtended(context, size, MCXT_ALLOC_ZERO);
}

void *
palloc_extended(Size size, int flags)
{
	return MemoryContextAllocExtended(CurrentMemoryContext, size, flags);
}

void *
palloc(Size size)
{
	return palloc_extended(size, 0);
}

void *
palloc0(Size size)
{
	return palloc_extended(size, MCXT_ALLOC_ZERO);
}

char *
pnstrdup(const char *in, Size len)
{
	return (char *) bytes_copy(bytes_of(in, strnlen(in, len))).data;
}

char *
pstrdup(const char *in)
{
	return pnstrdup(in, strlen(in));
}

/* Takes the place of scratch_reserve(), whose headroom and reuse would hide a stray read. */
extern void *exact_scratch_reserve(Scratch *scratch, size_t size) __asm__("__wrap_scratch_reserve");

void *
exact_scratch_reserve(Scratch *scratch, size_t size)
{
	/* Growing is earned while the input could really expand to more than it had. */
	if (scratch->capacity < fuzzed_size * MAX_EXPANSION)
		peak_size = Max(peak_size, total_size);
	if (scratch->data != NULL)
		pfree(scratch->data);
	scratch->data = NULL;
	scratch->data = MemoryContextAlloc(scratch->context, size);
	scratch->capacity = size;
	return scratch->data;
}
