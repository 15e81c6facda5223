/* Numbers the distinct values of one column chunk, in the order of their arrival. */
#ifndef PAIMON_FORMAT_PARQUET_DICTIONARY_WRITER_H
#define PAIMON_FORMAT_PARQUET_DICTIONARY_WRITER_H

#include "base/array.h"

typedef struct DictionaryEntry
{
	uint64 word;   /* a number's bits, a short string, or a long one's hash */
	uint32 offset; /* of a string in the text */
	uint32 page;   /* the last page that had this string, counted from 1 */
} DictionaryEntry;

typedef struct DictionaryWriter
{
	ArrayOf(DictionaryEntry) entries;
	StringInfoData text; /* the entries in the plain encoding; the caller appends numbers */
	uint32 *slots;		 /* an entry's code plus one; 0 where free */
	int slot_bits;
} DictionaryWriter;

/* All of these allocate in the current context. */
extern void dictionary_init(DictionaryWriter *dictionary);
extern void dictionary_code_numbers(DictionaryWriter *dictionary, const int64 *numbers, int count,
									uint32 *codes);

/*
 * Also moves the strings that are new to this page to the front, and returns how many they are.
 * Only those can change the page's bounds.
 */
extern int dictionary_code_strings(DictionaryWriter *dictionary, Bytes *strings, int count,
								   uint32 page, uint32 *codes);
extern Bytes dictionary_string(const DictionaryWriter *dictionary, uint32 code);

/* Frees all but the text and the number of entries. */
extern void dictionary_close(DictionaryWriter *dictionary);

#endif
