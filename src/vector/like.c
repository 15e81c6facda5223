/*
 * A pattern is a list of pieces with a percent sign between each two. Matching each at its first
 * occurrence leaves the most room for the rest, so there is no backtracking.
 */
#include "vector/like.h"

#include "vector/kernels.h"

/* Stands for "_" in a piece. UTF-8 never has this byte. */
#define ANY_CHARACTER 0xFF

#define NO_MATCH (-1)

typedef struct Piece
{
	Bytes text;
	bool has_wildcard;
} Piece;

struct LikePattern
{
	ArrayOf(Piece) pieces; /* the first is tied to the start, and the last to the end */
	Bytes prefix;		   /* every match starts with it */
	Bytes longest_literal; /* every match contains it */
};

const LikePattern *
like_compile(Bytes text)
{
	LikePattern *pattern = palloc0(sizeof(LikePattern));
	uint8 *next = palloc(text.size + 1);
	Piece piece = {{next, 0}, false};
	const uint8 *wildcard;

	for (size_t at = 0; at < text.size; at++)
	{
		uint8 c = text.data[at];

		if (c == '%')
		{
			array_push(pattern->pieces, piece);
			piece = (Piece){{next, 0}, false};
			continue;
		}
		if (c == '\\' && ++at == text.size)
			return NULL;
		*next++ = c == '_' ? ANY_CHARACTER : text.data[at];
		piece.text.size++;
		piece.has_wildcard |= c == '_';
	}
	array_push(pattern->pieces, piece);

	pattern->prefix = pattern->pieces.items[0].text;
	wildcard = memchr(pattern->prefix.data, ANY_CHARACTER, pattern->prefix.size);
	if (wildcard != NULL)
		pattern->prefix.size = wildcard - pattern->prefix.data;
	array_each(each, pattern->pieces)
		if (!each.has_wildcard && each.text.size > pattern->longest_literal.size)
			pattern->longest_literal = each.text;
	return pattern;
}

Bytes
like_longest_literal(const LikePattern *pattern)
{
	return pattern->longest_literal;
}

/* Returns where the piece ends if it starts at this offset, or NO_MATCH. */
static int64
match_at(const Piece *piece, Bytes text, size_t at)
{
	for (size_t i = 0; i < piece->text.size; i++)
	{
		uint8 c = piece->text.data[i];

		if (at == text.size ||
			(c == ANY_CHARACTER ? continues_character(text.data[at]) : c != text.data[at]))
			return NO_MATCH;
		at++;
		while (c == ANY_CHARACTER && at < text.size && continues_character(text.data[at]))
			at++;
	}
	return (int64) at;
}

/* The same for its first occurrence at or after the offset. */
static int64
match_from(const Piece *piece, Bytes text, size_t from)
{
	if (!piece->has_wildcard)
	{
		const uint8 *found =
			kernels->search(bytes_of(text.data + from, text.size - from), piece->text);

		return found != NULL ? found - text.data + (int64) piece->text.size : NO_MATCH;
	}
	for (; from + piece->text.size <= text.size; from++)
	{
		int64 end = match_at(piece, text, from);

		if (end != NO_MATCH)
			return end;
		CHECK_FOR_INTERRUPTS();
	}
	return NO_MATCH;
}

/* Does the text end with the piece, which may start no earlier than the offset? */
static bool
matches_end(const Piece *piece, Bytes text, size_t from)
{
	size_t at = text.size;

	for (size_t i = piece->text.size; i > 0; i--)
	{
		while (piece->text.data[i - 1] == ANY_CHARACTER && at > from &&
			   continues_character(text.data[at - 1]))
			at--;
		if (at-- == from)
			return false;
	}
	return match_at(piece, text, at) == (int64) text.size;
}

bool
like_matches(const LikePattern *pattern, Bytes text)
{
	int last = pattern->pieces.count - 1;
	int64 at = match_at(&pattern->pieces.items[0], text, 0);

	if (last == 0)
		return at == (int64) text.size;
	for (int i = 1; i < last && at != NO_MATCH; i++)
		at = match_from(&pattern->pieces.items[i], text, at);
	return at != NO_MATCH && matches_end(&pattern->pieces.items[last], text, at);
}

bool
like_may_match(const LikePattern *pattern, Bytes min, Bytes max)
{
	min.size = Min(min.size, pattern->prefix.size);
	return bytes_compare(min, pattern->prefix) <= 0 && bytes_compare(max, pattern->prefix) >= 0;
}
