/* The one routine that the server has and its static libraries lack. */
#include "fuzz.h"

void
qsort_interruptible(void *base, size_t nel, size_t elsize, qsort_arg_comparator cmp, void *arg)
{
	qsort_arg(base, nel, elsize, cmp, arg);
}
