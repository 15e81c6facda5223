#include "format/parquet/dictionary_writer.h"

#include "base/cursor.h"
#include "base/hash.h"

#define FIRST_SLOT_BITS 6
#define PROBE_STEP 0x9E3779B1 /* odd, and long enough to leave a run of neighbours */
#define LONG_STRING_MARK (UINT64CONST(0xFF) << 56)

void
dictionary_init(DictionaryWriter *dictionary)
{
	*dictionary = (DictionaryWriter){.slots = palloc0(sizeof(uint32) << FIRST_SLOT_BITS),
									 .slot_bits = FIRST_SLOT_BITS};
	initStringInfo(&dictionary->text);
}

Bytes
dictionary_string(const DictionaryWriter *dictionary, uint32 code)
{
	const uint8 *stored = (uint8 *) dictionary->text.data + dictionary->entries.items[code].offset;

	return bytes_of(stored + sizeof(uint32), load_le32(stored));
}

/* Close numbers get close slots, so that they share cache lines and do not collide. */
static inline uint32
first_slot(const DictionaryWriter *dictionary, uint64 word)
{
	int bits = dictionary->slot_bits;

	return (word + ((word >> bits) * HASH_SALT_A >> (64 - bits))) & ((1U << bits) - 1);
}

static inline uint32
next_slot(const DictionaryWriter *dictionary, uint32 slot)
{
	return (slot + PROBE_STEP) & ((1U << dictionary->slot_bits) - 1);
}

static void
double_slots(DictionaryWriter *dictionary)
{
	pfree(dictionary->slots);
	dictionary->slots = palloc0(sizeof(uint32) << ++dictionary->slot_bits);
	for (int code = 0; code < dictionary->entries.count; code++)
	{
		uint32 slot = first_slot(dictionary, dictionary->entries.items[code].word);

		while (dictionary->slots[slot] != 0)
			slot = next_slot(dictionary, slot);
		dictionary->slots[slot] = code + 1;
	}
}

static uint32
add_entry(DictionaryWriter *dictionary, uint32 slot, uint64 word, const Bytes *string)
{
	array_push(dictionary->entries, (DictionaryEntry){word, dictionary->text.len, 0});
	dictionary->slots[slot] = dictionary->entries.count;
	if (string != NULL)
	{
		append_le32(&dictionary->text, string->size);
		append_bytes(&dictionary->text, string->data, string->size);
	}

	/* A collision costs a mispredicted branch, so a small table is kept emptier. */
	if (dictionary->entries.count << (dictionary->slot_bits < 16 ? 3 : 1) >
		1 << dictionary->slot_bits)
		double_slots(dictionary);
	return dictionary->entries.count - 1;
}

static pg_attribute_always_inline uint32
provide_code(DictionaryWriter *dictionary, uint64 word, const Bytes *string)
{
	for (uint32 slot = first_slot(dictionary, word);; slot = next_slot(dictionary, slot))
	{
		uint32 code = dictionary->slots[slot];

		if (unlikely(code-- == 0))
			return add_entry(dictionary, slot, word, string);
		if (dictionary->entries.items[code].word == word &&
			(string == NULL || string->size < sizeof(word) ||
			 bytes_equal(*string, dictionary_string(dictionary, code))))
			return code;
	}
}

void
dictionary_code_numbers(DictionaryWriter *dictionary, const int64 *numbers, int count,
						uint32 *codes)
{
	for (int i = 0; i < count; i++)
		codes[i] = provide_code(dictionary, numbers[i], NULL);
}

/*
 * A string of up to seven bytes is packed into the word, with its size in the top byte, so that
 * equal words mean equal strings. A longer one gives its hash.
 */
static inline uint64
word_of_string(Bytes string)
{
	const uint8 *data = string.data;
	uint64 size = string.size;

	if (size >= sizeof(uint64))
		return hash_of_bytes(string) | LONG_STRING_MARK;
	if (size >= sizeof(uint32))
		return size << 56 | (uint64) load_le32(data + size - 4) << (8 * (size - 4)) |
			   load_le32(data);
	return size == 0 ? 0 : size << 56 | data[size - 1] << 16 | data[size / 2] << 8 | data[0];
}

int
dictionary_code_strings(DictionaryWriter *dictionary, Bytes *strings, int count, uint32 page,
						uint32 *codes)
{
	int new_count = 0;

	for (int i = 0; i < count; i++)
	{
		DictionaryEntry *entry;

		codes[i] = provide_code(dictionary, word_of_string(strings[i]), &strings[i]);
		entry = &dictionary->entries.items[codes[i]];
		if (unlikely(entry->page != page))
		{
			entry->page = page;
			strings[new_count++] = strings[i];
		}
	}
	return new_count;
}

void
dictionary_close(DictionaryWriter *dictionary)
{
	pfree(dictionary->slots);
	if (dictionary->entries.items != NULL)
		pfree(dictionary->entries.items);
	dictionary->slots = NULL;
	dictionary->entries.items = NULL;
}
