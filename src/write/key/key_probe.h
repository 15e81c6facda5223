/* Finds the rows that a table has under the keys of a statement, in bounded memory. */
#ifndef PAIMON_WRITE_KEY_KEY_PROBE_H
#define PAIMON_WRITE_KEY_KEY_PROBE_H

#include "table/view.h"

typedef struct KeyProbe KeyProbe;

/* A key is a value for each of these fields. The probe lives in the current context. */
extern KeyProbe *key_probe_create(FieldArray key_fields);

/* Takes a value for each of the table's fields. */
extern void key_probe_add(KeyProbe *probe, const Value *fields);

/*
 * Returns an added key, as "(k)=(1)", that has at least so many rows which pass the filter; or
 * NULL. The filter is on the table's fields. Rows that readers do not see yet count too. It can be
 * called only once.
 */
extern const char *key_probe_search(KeyProbe *probe, const TableView *view, Filter *filter,
									int min_rows);

#endif
