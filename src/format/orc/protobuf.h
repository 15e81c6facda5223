/* Protocol Buffers, in which ORC keeps its metadata. */
#ifndef PAIMON_FORMAT_ORC_PROTOBUF_H
#define PAIMON_FORMAT_ORC_PROTOBUF_H

#include "base/cursor.h"

typedef enum WireType
{
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5
} WireType;

/* A field has an integer or bytes. The other is zero, or empty. */
typedef struct ProtoField
{
	uint64 number;
	uint64 integer;
	Bytes bytes;
} ProtoField;

/* Returns false at the message's end. */
static inline bool
proto_next(Cursor *message, ProtoField *field)
{
	uint64 tag;

	if (cursor_remaining(message) == 0)
		return false;
	CHECK_FOR_INTERRUPTS();
	tag = cursor_varint(message);
	*field = (ProtoField){.number = tag >> 3};
	if ((tag & 7) == WIRE_VARINT)
		field->integer = cursor_varint(message);
	else if ((tag & 7) == WIRE_FIXED64)
		field->integer = cursor_le64(message);
	else if ((tag & 7) == WIRE_BYTES)
		field->bytes = cursor_take(message, cursor_varint(message));
	else if ((tag & 7) == WIRE_FIXED32)
		field->integer = cursor_le32(message);
	else
		fail_damaged(message->origin, "its metadata has the unknown wire type %d", (int) (tag & 7));
	return true;
}

/* The first field with this number. If there is none, the result is all zeros. */
static inline ProtoField
proto_find(Bytes message, uint64 number, const Origin *origin)
{
	Cursor cursor = cursor_over(message, origin);

	for (ProtoField field; proto_next(&cursor, &field);)
		if (field.number == number)
			return field;
	return (ProtoField){0};
}

static inline void
proto_append_integer(StringInfo out, uint64 number, uint64 value)
{
	append_varint(out, number << 3 | WIRE_VARINT);
	append_varint(out, value);
}

static inline void
proto_append_bytes(StringInfo out, uint64 number, Bytes bytes)
{
	append_varint(out, number << 3 | WIRE_BYTES);
	append_varint(out, bytes.size);
	append_bytes(out, bytes.data, bytes.size);
}

#endif
