#include "vector/kernels.h"

#include "base/cursor.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define GROUP 8

/* These are plain loops. COMPILE_FOR_SIMD compiles each again below, for wider registers. */

static pg_attribute_always_inline uint32
greatest(const uint32 *values, int count)
{
	uint32 result = 0;

	for (int i = 0; i < count; i++)
		result = Max(result, values[i]);
	return result;
}

static pg_attribute_always_inline int
magnitude_bits(const int64 *values, int count)
{
	uint64 bits = 1;

	for (int i = 0; i < count; i++)
		bits |= (uint64) values[i] ^ (uint64) values[i] << 1;
	return pg_leftmost_one_pos64(bits) + 1;
}

static pg_attribute_always_inline int64
sum(const int64 *values, int count)
{
	int64 result = 0;

	for (int i = 0; i < count; i++)
		result += values[i];
	return result;
}

static pg_attribute_always_inline void
multiply(const int64 *restrict a, const int64 *restrict b, int count, int64 *restrict out)
{
	for (int i = 0; i < count; i++)
		out[i] = a[i] * b[i];
}

static pg_attribute_always_inline void
combine(const int64 *restrict a, int64 a_factor, const int64 *restrict b, int64 b_factor, int count,
		int64 *restrict out)
{
	if (a_factor == 1 && b_factor == 1)
		for (int i = 0; i < count; i++)
			out[i] = a[i] + b[i];
	else if (a_factor == 1 && b_factor == -1)
		for (int i = 0; i < count; i++)
			out[i] = a[i] - b[i];
	else
		for (int i = 0; i < count; i++)
			out[i] = a[i] * a_factor + b[i] * b_factor;
}

static void
unpack(const uint8 *packed, int bit_width, int groups, uint32 *out)
{
	uint64 mask = (UINT64CONST(1) << bit_width) - 1;

	for (size_t i = 0, bit = 0; i < (size_t) groups * GROUP; i++, bit += bit_width)
		out[i] = load_le64(packed + bit / 8) >> (bit % 8) & mask;
}

static inline int
select_range_from(const int64 *cells, int first, int count, IntegerRange range, RowNumber *out)
{
	int kept = 0;

	for (int i = first; i < count; i++)
	{
		out[kept] = (RowNumber) i;
		kept += ((uint64) cells[i] - range.low <= range.width) != range.outside;
	}
	return kept;
}

static int
select_range(const int64 *cells, int count, IntegerRange range, RowNumber *out)
{
	return select_range_from(cells, 0, count, range, out);
}

static int
select_equal(const uint32 *values, const RowNumber *rows, int count, uint32 wanted, RowNumber *out)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		out[kept] = rows[i];
		kept += values[i] == wanted;
	}
	return kept;
}

static const uint8 *
search(Bytes text, Bytes wanted)
{
	return memmem(text.data, text.size, wanted.data, wanted.size);
}

static const Kernels portable_kernels = {
	unpack, greatest, select_range, select_equal, search, magnitude_bits, sum, multiply, combine};

const Kernels *kernels = &portable_kernels;

#ifdef __x86_64__

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))
#define AVX512 __attribute__((target("avx512f,avx512dq")))

/* The widest values of which four bytes always hold one, wherever in a byte it starts. */
#define MAX_SHUFFLED_WIDTH 25

/* For each mask of eight bits, the indexes of those that are set. */
static RowNumber set_bit_indexes[256][GROUP];

/* For each width, where each value of a group starts. */
static uint32 byte_offsets[MAX_SHUFFLED_WIDTH + 1][GROUP];
static uint32 bit_offsets[MAX_SHUFFLED_WIDTH + 1][GROUP];

static void
fill_tables(void)
{
	for (int mask = 0; mask < (int) lengthof(set_bit_indexes); mask++)
		for (int bit = 0, count = 0; bit < GROUP; bit++)
			if ((mask >> bit & 1) != 0)
				set_bit_indexes[mask][count++] = (RowNumber) bit;
	for (int width = 0; width <= MAX_SHUFFLED_WIDTH; width++)
		for (int i = 0; i < GROUP; i++)
		{
			byte_offsets[width][i] =
				0x03020100 + 0x01010101 * (i * width / 8 - (i < 4 ? 0 : 4 * width / 8));
			bit_offsets[width][i] = i * width % 8;
		}
}

/*
 * Each half of a register takes four values: a shuffle gives each its bytes, and a shift aligns it.
 */
AVX2 static void
unpack_avx2(const uint8 *packed, int bit_width, int groups, uint32 *out)
{
	int second_half = 4 * bit_width / 8;
	__m256i shuffle, shifts, mask;

	if (bit_width > MAX_SHUFFLED_WIDTH)
	{
		unpack(packed, bit_width, groups, out);
		return;
	}

	shuffle = _mm256_loadu_si256((const __m256i *) byte_offsets[bit_width]);
	shifts = _mm256_loadu_si256((const __m256i *) bit_offsets[bit_width]);
	mask = _mm256_set1_epi32((1 << bit_width) - 1);
	for (; groups > 0; groups--, packed += bit_width, out += GROUP)
	{
		__m256i bytes =
			_mm256_loadu2_m128i((const __m128i *) (packed + second_half), (const __m128i *) packed);

		_mm256_storeu_si256(
			(__m256i *) out,
			_mm256_and_si256(_mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts), mask));
	}
}

/* AVX2 compares only as signed, so both sides have their top bit flipped. */
AVX2 static int
select_range_avx2(const int64 *cells, int count, IntegerRange range, RowNumber *out)
{
	__m256i low = _mm256_set1_epi64x((int64) range.low ^ PG_INT64_MIN);
	__m256i width = _mm256_set1_epi64x((int64) range.width ^ PG_INT64_MIN);
	int flip = range.outside ? 0 : 0xFF;
	int kept = 0;
	int i = 0;

	for (; i + GROUP <= count; i += GROUP)
	{
		__m256i first = _mm256_cmpgt_epi64(
			_mm256_sub_epi64(_mm256_loadu_si256((const __m256i *) (cells + i)), low), width);
		__m256i second = _mm256_cmpgt_epi64(
			_mm256_sub_epi64(_mm256_loadu_si256((const __m256i *) (cells + i + 4)), low), width);
		int passed = (_mm256_movemask_pd(_mm256_castsi256_pd(first)) |
					  _mm256_movemask_pd(_mm256_castsi256_pd(second)) << 4) ^
					 flip;

		_mm_storeu_si128((__m128i *) (out + kept),
						 _mm_add_epi16(_mm_loadu_si128((const __m128i *) set_bit_indexes[passed]),
									   _mm_set1_epi16((int16) i)));
		kept += __builtin_popcount(passed);
	}
	return kept + select_range_from(cells, i, count, range, out + kept);
}

AVX2 static int
select_equal_avx2(const uint32 *values, const RowNumber *rows, int count, uint32 wanted,
				  RowNumber *out)
{
	int kept = 0;
	int i = 0;

	for (; i + GROUP <= count; i += GROUP)
	{
		int passed = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(
			_mm256_loadu_si256((const __m256i *) (values + i)), _mm256_set1_epi32((int) wanted))));

		/* Index i becomes the two bytes 2i and 2i + 1, for the shuffle. */
		__m128i bytes = _mm_add_epi16(
			_mm_mullo_epi16(_mm_loadu_si128((const __m128i *) set_bit_indexes[passed]),
							_mm_set1_epi16(0x0202)),
			_mm_set1_epi16(0x0100));

		_mm_storeu_si128((__m128i *) (out + kept),
						 _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *) (rows + i)), bytes));
		kept += __builtin_popcount(passed);
	}
	return kept + select_equal(values + i, rows + i, count - i, wanted, out + kept);
}

/* Tests 32 offsets at once for the first, middle and last byte, and compares only where all fit. */
AVX2 static const uint8 *
search_avx2(Bytes text, Bytes wanted)
{
	size_t last = wanted.size - 1;
	size_t at = 0;
	int misses = 0;

	if (wanted.size == 0)
		return text.data;

	/* Text that keeps almost matching would take quadratic time here, and does not in memmem(). */
	for (; at + last + sizeof(__m256i) <= text.size && (size_t) misses * last <= 4 * at + 256;
		 at += sizeof(__m256i))
	{
		const uint8 *start = text.data + at;
		__m256i starts = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *) start),
										   _mm256_set1_epi8((char) wanted.data[0]));
		__m256i middles =
			_mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *) (start + last / 2)),
							  _mm256_set1_epi8((char) wanted.data[last / 2]));
		__m256i ends = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *) (start + last)),
										 _mm256_set1_epi8((char) wanted.data[last]));

		for (uint32 candidates =
				 _mm256_movemask_epi8(_mm256_and_si256(_mm256_and_si256(starts, middles), ends));
			 candidates != 0; candidates &= candidates - 1, misses++)
			if (memcmp(start + __builtin_ctz(candidates), wanted.data, last) == 0)
				return start + __builtin_ctz(candidates);
	}
	return search(bytes_of(text.data + at, text.size - at), wanted);
}

/* Defines <name>_avx2 and <name>_avx512. */
#define COMPILE_FOR_SIMD(result, name, parameters, arguments)                                      \
	AVX2 static result name##_avx2 parameters                                                      \
	{                                                                                              \
		return name arguments;                                                                     \
	}                                                                                              \
	AVX512 static result name##_avx512 parameters                                                  \
	{                                                                                              \
		return name arguments;                                                                     \
	}

COMPILE_FOR_SIMD(uint32, greatest, (const uint32 *values, int count), (values, count))
COMPILE_FOR_SIMD(int, magnitude_bits, (const int64 *values, int count), (values, count))
COMPILE_FOR_SIMD(int64, sum, (const int64 *values, int count), (values, count))
COMPILE_FOR_SIMD(void, multiply, (const int64 *a, const int64 *b, int count, int64 *out),
				 (a, b, count, out))
COMPILE_FOR_SIMD(void, combine,
				 (const int64 *a, int64 a_factor, const int64 *b, int64 b_factor, int count,
				  int64 *out),
				 (a, a_factor, b, b_factor, count, out))

static const Kernels avx2_kernels = {unpack_avx2,		greatest_avx2, select_range_avx2,
									 select_equal_avx2, search_avx2,   magnitude_bits_avx2,
									 sum_avx2,			multiply_avx2, combine_avx2};

static const Kernels avx512_kernels = {unpack_avx2,		  greatest_avx512, select_range_avx2,
									   select_equal_avx2, search_avx2,	   magnitude_bits_avx512,
									   sum_avx512,		  multiply_avx512, combine_avx512};

#endif

void
choose_kernels(bool allow_simd)
{
	kernels = &portable_kernels;
#ifdef __x86_64__
	if (!allow_simd || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi"))
		return;
	fill_tables();

	/* Processors from before VBMI2 slow their clock when they use 512-bit registers. */
	kernels = __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512dq")
				  ? &avx512_kernels
				  : &avx2_kernels;
#endif
}
