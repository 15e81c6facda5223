/*
 * Typed arrays that grow. A zeroed one is empty. An array stays in the memory context that was
 * current at its first push.
 */
#ifndef PAIMON_BASE_ARRAY_H
#define PAIMON_BASE_ARRAY_H

#include "base/base.h"

#define ArrayOf(type)                                                                              \
	struct                                                                                         \
	{                                                                                              \
		type *items;                                                                               \
		int count;                                                                                 \
		int capacity;                                                                              \
	}

typedef ArrayOf(const char *) StringArray;
typedef ArrayOf(int64) IntegerArray;

#define array_push(array, ...)                                                                     \
	do                                                                                             \
	{                                                                                              \
		if ((array).count == (array).capacity)                                                     \
			(array).items = array_grow((array).items, &(array).capacity, sizeof(*(array).items));  \
		(array).items[(array).count] = (__VA_ARGS__);                                              \
		(array).count++;                                                                           \
	} while (0)

/* Pushes each element of another array, which is evaluated once. */
#define array_push_all(array, more)                                                                \
	do                                                                                             \
	{                                                                                              \
		__auto_type more_ = (more);                                                                \
                                                                                                   \
		array_each(pushed_, more_)                                                                 \
			array_push(array, pushed_);                                                            \
	} while (0)

#define array_last(array) ((array).items[(array).count - 1])

/* A loop that declares item, and gives it a copy of each element in turn. */
#define array_each(item, array)                                                                    \
	for (__typeof__(*(array).items) item, *item##_at = (array).items;                              \
		 item##_at != NULL && item##_at < (array).items + (array).count &&                         \
		 (item = *item##_at, true);                                                                \
		 item##_at++)

/* compare receives pointers to two elements, and the argument. */
#define array_sort(array, compare, argument)                                                       \
	qsort_interruptible((array).items, (array).count, sizeof(*(array).items), compare, argument)

extern void *array_grow(void *items, int *capacity, size_t item_size);

/* Returns -1 if the string is absent. */
extern int string_array_find(StringArray strings, const char *wanted);

/* The trimmed parts of a list. A blank or NULL list has none. */
extern StringArray string_split(const char *list, char separator);

extern void string_array_sort(StringArray strings);

#endif
