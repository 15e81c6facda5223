#include "write/key/key_sieve.h"

#define SKETCH_MEMORY (1024 * 1024)

struct KeySieve
{
	FieldArray fields;
	KeySketch **sketches; /* NULL for a column in which there has been a NULL */
};

KeySieve *
key_sieve_create(FieldArray key_fields)
{
	KeySieve *sieve = palloc(sizeof(KeySieve));

	*sieve = (KeySieve){key_fields, palloc(key_fields.count * sizeof(KeySketch *))};
	for (int i = 0; i < key_fields.count; i++)
		sieve->sketches[i] =
			key_sketch_create(key_fields.items[i]->type.layout, SKETCH_MEMORY, SKETCH_MEMORY);
	return sieve;
}

void
key_sieve_add(KeySieve *sieve, const Value *key)
{
	for (int i = 0; i < sieve->fields.count; i++)
	{
		if (key[i].is_null)
			sieve->sketches[i] = NULL;
		else if (sieve->sketches[i] != NULL)
			key_sketch_add(sieve->sketches[i], &key[i]);
	}
}

Filter *
key_sieve_finish(KeySieve *sieve, FieldArray columns)
{
	Filter *filter = filter_junction(FILTER_AND);

	for (int i = 0; i < sieve->fields.count; i++)
	{
		int column = fields_find(columns, sieve->fields.items[i]->id);
		KeySketch *sketch = sieve->sketches[i];

		/* Filters take the two zeros for equal, and keys do not. */
		if (sketch == NULL || sketch->key_count == 0 || sketch->layout == LAYOUT_REAL)
			continue;

		/* Only a list lets a scan pick buckets, and the transaction's own files by their index. */
		if (sketch->few_keys != NULL)
		{
			filter_add(filter, filter_membership(column, sketch->few_keys, false));
			continue;
		}
		key_sketch_finish(sketch);
		filter_add(filter, filter_compare(column, sketch->layout, COMPARE_AT_LEAST, sketch->min));
		filter_add(filter, filter_compare(column, sketch->layout, COMPARE_AT_MOST, sketch->max));
		filter_add(filter, filter_sketch(column, sketch));
	}
	return filter;
}
