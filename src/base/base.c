/* Small routines on bytes, strings and memory contexts. */
#include "base/base.h"

#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/uuid.h"

Bytes
bytes_copy(Bytes bytes)
{
	uint8 *copy = palloc(bytes.size + 1);

	if (bytes.size > 0)
		memcpy(copy, bytes.data, bytes.size);
	copy[bytes.size] = '\0';
	return bytes_of(copy, bytes.size);
}

bool
bytes_are_text(Bytes bytes)
{
	return bytes.size < MaxAllocSize &&
		   pg_encoding_verifymbstr(PG_UTF8, (const char *) bytes.data, (int) bytes.size) ==
			   (int) bytes.size;
}

bool
string_starts_with(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool
string_ends_with(const char *string, const char *suffix)
{
	size_t length = strlen(string);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

char *
string_trim(const char *string)
{
	static const char spaces[] = " \t\n\r\f\v";
	const char *start = string + strspn(string, spaces);
	size_t length = strlen(start);

	while (length > 0 && strchr(spaces, start[length - 1]) != NULL)
		length--;
	return pnstrdup(start, length);
}

bool
parse_integer(const char *text, int64 *result)
{
	char *end;

	if (!isdigit((unsigned char) text[text[0] == '-' || text[0] == '+']))
		return false;
	errno = 0;
	*result = strtoi64(text, &end, 10);
	return errno == 0 && *end == '\0';
}

char *
shortest_decimal(double number, bool single_precision)
{
	return single_precision ? float_to_shortest_decimal((float) number)
							: double_to_shortest_decimal(number);
}

char *
random_uuid(void)
{
	LOCAL_FCINFO(call, 0);

	InitFunctionCallInfoData(*call, NULL, 0, InvalidOid, NULL, NULL);
	return DatumGetCString(DirectFunctionCall1(uuid_out, gen_random_uuid(call)));
}

void
scratch_init(Scratch *scratch)
{
	*scratch = (Scratch){.context = CurrentMemoryContext};
}

void *
scratch_reserve(Scratch *scratch, size_t size)
{
	if (scratch->data == NULL || size > scratch->capacity)
	{
		if (scratch->data != NULL)
			pfree(scratch->data);
		scratch->data = NULL;
		/* The headroom spares reallocating for each slightly larger page. */
		scratch->capacity = size + size / 8;
		scratch->data = MemoryContextAllocHuge(scratch->context, scratch->capacity);
	}
	return scratch->data;
}

void
on_context_reset(MemoryContextCallbackFunction release, void *argument)
{
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));

	callback->func = release;
	callback->arg = argument;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
}

void *
require_memory(void *allocated)
{
	if (allocated == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	return allocated;
}
