/*
 * Finds a column, or a field of a ROW, that a file does not have under the schema's name. Paimon
 * adopts the files of a Hive table as they are, and those can name their columns in other ways.
 */
#ifndef PAIMON_FORMAT_STORED_NAMES_H
#define PAIMON_FORMAT_STORED_NAMES_H

#include "base/failure.h"
#include "vector/type.h"

/*
 * Returns the place among the stored names of the wanted one, which is among the expected.
 *
 * Returns -1 only if the file has no column besides expected ones, and so is older than the wanted
 * one. Fails if any of its columns could be holding the values.
 */
extern int stored_name_find(StringArray stored, StringArray expected, const char *wanted,
							const Origin *origin);

/* The same for a member of a ROW. Fails also if that is absent and cannot be NULL. */
extern int stored_member_find(StringArray stored, const DataType *row, const TypeMember *wanted,
							  const Origin *origin);

#endif
