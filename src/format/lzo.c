#include "format/lzo.h"

#define FAR_DISTANCE 16384
#define MANY_LITERALS 4

typedef struct Match
{
	size_t distance; /* 0 ends the block */
	size_t length;
	size_t literals; /* that follow it */
} Match;

/* A length too long for the instruction's bits goes on in further bytes. */
static size_t
take_length(Cursor *input, int instruction, int mask)
{
	size_t length = mask;
	int byte;

	if ((instruction & mask) != 0)
		return instruction & mask;
	while ((byte = cursor_byte(input)) == 0)
		length += 255;
	return length + byte;
}

/* What an instruction below 16 means depends on how many literals came before it. */
static Match
take_match(Cursor *input, int instruction, size_t literals_before)
{
	Match match = {.literals = instruction & 3};
	int word;

	if (instruction < 16)
	{
		bool far = literals_before >= MANY_LITERALS;

		match.length = far ? 3 : 2;
		match.distance = (cursor_byte(input) << 2) + (instruction >> 2) + (far ? 2049 : 1);
		return match;
	}
	if (instruction >= 64)
	{
		match.length = (instruction >> 5) + 1;
		match.distance = (cursor_byte(input) << 3) + (instruction >> 2 & 7) + 1;
		return match;
	}
	match.length = take_length(input, instruction, instruction >= 32 ? 31 : 7) + 2;
	word = cursor_le16(input);
	match.literals = word & 3;
	match.distance = (word >> 2) + (instruction >= 32 ? 1 : (instruction & 8) << 11);
	if (instruction < 32 && match.distance != 0)
		match.distance += FAR_DISTANCE;
	return match;
}

int64
lzo_expand(Cursor input, uint8 *out, size_t room)
{
	size_t size = 0;
	size_t literals = 0;

	if (cursor_remaining(&input) > 0 && *input.next > 17)
		literals = cursor_byte(&input) - 17;
	for (;;)
	{
		int instruction;
		Match match;

		if (literals > room - size)
			return -1;
		memcpy(out + size, cursor_take(&input, literals).data, literals);
		size += literals;
		instruction = cursor_byte(&input);
		if (instruction < 16 && literals == 0)
		{
			literals = take_length(&input, instruction, 15) + 3;
			continue;
		}
		match = take_match(&input, instruction, literals);
		if (match.distance == 0)
			return cursor_remaining(&input) == 0 ? (int64) size : -1;
		if (match.distance > size || match.length > room - size)
			return -1;
		for (; match.length > 0; match.length--, size++)
			out[size] = out[size - match.distance];
		literals = match.literals;
	}
}
