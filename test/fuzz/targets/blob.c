/* A byte that chooses the column's type, one that counts the rows, and a blob file. */
#include "fuzz.h"

#include "format/blob/reader.h"

static const DataType *
new_type(const char *name)
{
	DataType *type = palloc(sizeof(DataType));

	*type = type_parse(name);
	return type;
}

static DataType
choose_type(int number)
{
	static const char *const keys[] = {"STRING",   "INT",	 "BOOLEAN",
									   "SMALLINT", "BIGINT", "DECIMAL(38, 0)"};
	DataType type = type_parse(number == 0 ? "BLOB" : number == 1 ? "ARRAY" : "MAP");

	if (number > 1)
		array_push(type.members,
				   (TypeMember){.type = new_type(keys[(number - 2) % lengthof(keys)])});
	if (number > 0)
		array_push(type.members, (TypeMember){.type = new_type("BLOB")});
	return type;
}

void
fuzz_target(Bytes input)
{
	Cursor cursor = cursor_over(input, &fuzzed_origin);
	DataType type = choose_type(cursor_byte(&cursor));
	int row_count = cursor_byte(&cursor);
	BlobFile *file =
		blob_open(fuzzed_file(cursor_take(&cursor, cursor_remaining(&cursor))), row_count);

	for (int row = 0; row < row_count; row++)
		if (blob_size(file, row) >= 0)
			inspect_value(&type, (Value){.bytes = blob_read(file, row, &type)});
}
