#include "read/merge/ranked_merge.h"

static RankedList
merge_two(RankedList a, RankedList b, RankedKey *out)
{
	const RankedKey *left = a.items;
	const RankedKey *right = b.items;
	const RankedKey *left_end = left + a.count;
	const RankedKey *right_end = right + b.count;
	RankedKey *next = out;

	while (left < left_end && right < right_end)
	{
		const RankedKey *both[] = {left, right};
		bool left_goes = left->key <= right->key;
		bool right_goes = right->key <= left->key;

		*next++ = *both[right_goes & (!left_goes | (right->rank > left->rank))];
		left += left_goes;
		right += right_goes;
	}
	memcpy(next, left, (left_end - left) * sizeof(RankedKey));
	next += left_end - left;
	memcpy(next, right, (right_end - right) * sizeof(RankedKey));
	return (RankedList){out, (int) (next - out + (right_end - right))};
}

static RankedList
take_shortest(RankedList *lists, int *count)
{
	int shortest = 0;
	RankedList taken;

	for (int i = 1; i < *count; i++)
		if (lists[i].count < lists[shortest].count)
			shortest = i;
	taken = lists[shortest];
	lists[shortest] = lists[--*count];
	return taken;
}

/*
 * Merging the two shortest lists each time moves the fewest keys: on average, each at most log2(n)
 * + 1 times. That bounds the scratch space.
 */
RankedList
merge_ranked_lists(RankedList *lists, int list_count, Scratch *scratch)
{
	size_t total = 0;
	RankedKey *free_space;

	for (int i = 0; i < list_count; i++)
		total += lists[i].count;
	free_space =
		scratch_reserve(scratch, total * (pg_ceil_log2_32(list_count) + 1) * sizeof(RankedKey));
	while (list_count > 1)
	{
		RankedList first = take_shortest(lists, &list_count);
		RankedList second = take_shortest(lists, &list_count);

		Assert((uint8 *) (free_space + first.count + second.count) <=
			   scratch->data + scratch->capacity);
		lists[list_count] = merge_two(first, second, free_space);
		free_space += lists[list_count++].count;
	}
	return lists[0];
}
