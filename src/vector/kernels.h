/*
 * The innermost loops, in a portable version and ones for AVX2 and AVX-512. The library picks one
 * when it is loaded, so a package built anywhere runs everywhere.
 */
#ifndef PAIMON_VECTOR_KERNELS_H
#define PAIMON_VECTOR_KERNELS_H

#include "vector/batch.h"

/* What the kernels may load past the end of packed bits, and store past the end of their rows. */
#define KERNEL_SLACK 32

/* Holds for x if x - low <= width, as unsigned numbers; or, if outside is set, if it does not. */
typedef struct IntegerRange
{
	uint64 low;
	uint64 width;
	bool outside;
} IntegerRange;

typedef struct Kernels
{
	/* Unpacks groups of eight values of this many bits each. */
	void (*unpack)(const uint8 *packed, int bit_width, int groups, uint32 *out);

	uint32 (*greatest)(const uint32 *values, int count);

	/* Writes the indexes of the cells in the range, and returns how many they are. */
	int (*select_range)(const int64 *cells, int count, IntegerRange range, RowNumber *out);

	/* Writes each rows[i] for which values[i] is the wanted one, and returns how many they are. */
	int (*select_equal)(const uint32 *values, const RowNumber *rows, int count, uint32 wanted,
						RowNumber *out);

	/* The first occurrence, or NULL. */
	const uint8 *(*search)(Bytes text, Bytes wanted);

	/* An upper bound on the bits of any magnitude. */
	int (*magnitude_bits)(const int64 *values, int count);

	/* The caller has ruled out overflow for these. */
	int64 (*sum)(const int64 *values, int count);
	void (*multiply)(const int64 *a, const int64 *b, int count, int64 *out);

	/* a * a_factor + b * b_factor */
	void (*combine)(const int64 *a, int64 a_factor, const int64 *b, int64 b_factor, int count,
					int64 *out);
} Kernels;

extern const Kernels *kernels;

/* Picks the best that the processor can run, or the portable ones if SIMD is not allowed. */
extern void choose_kernels(bool allow_simd);

#endif
