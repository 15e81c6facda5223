/* A warehouse in which every file is the fuzzer's input, and every checksum holds. */
#include "fuzz.h"

struct InputFile
{
	Bytes content;
	Scratch scratch;
};

const Origin fuzzed_origin = {"fuzzed.table", "/fuzzed/file"};

static Bytes latest_content;

InputFile *
fuzzed_file(Bytes content)
{
	InputFile *file = palloc(sizeof(InputFile));

	file->content = latest_content = content;
	scratch_init(&file->scratch);
	return file;
}

InputFile *
input_of_bytes(Bytes content, const Origin *origin)
{
	return fuzzed_file(content);
}

Bytes
storage_read(const Storage *storage, const Origin *origin, bool missing_ok)
{
	return latest_content;
}

int64
input_size(const InputFile *file)
{
	return (int64) file->content.size;
}

const Origin *
input_origin(const InputFile *file)
{
	return &fuzzed_origin;
}

Scratch *
input_scratch(InputFile *file)
{
	return &file->scratch;
}

Bytes
input_read(InputFile *file, int64 offset, int64 size, Scratch *scratch)
{
	if (offset < 0 || size < 0 || offset > input_size(file) - size)
		fail_damaged(&fuzzed_origin, "a range lies outside it");
	return bytes_of(memcpy(scratch_reserve(scratch, size), file->content.data + offset, size),
					size);
}

/* Readers take other ways through a remote file, so half of all inputs count as one. */
bool
input_reads_ahead(const InputFile *file)
{
	return (file->content.size & 2) != 0;
}

void
input_expect(InputFile *file, const void *reader, const FileRange *ranges, int count)
{
}

void
input_fetch_expected(InputFile *file)
{
}

void
storage_prefetch(const Storage *storage, const Origin *origin, int64 size)
{
}

/* Takes the place of checksum_holds(), which would stop nearly every mutation. */
extern bool lenient_checksum_holds(Bytes bytes, uint32 expected) __asm__("__wrap_checksum_holds");

bool
lenient_checksum_holds(Bytes bytes, uint32 expected)
{
	inspect_value(&(DataType){TYPE_VARBINARY, LAYOUT_BYTES}, (Value){.bytes = bytes});
	return expected != PG_UINT32_MAX;
}
