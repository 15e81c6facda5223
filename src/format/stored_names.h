/*
 * Finds a column, or a field of a ROW, that a file does not have under the schema's name. Paimon
 * adopts the files of a Hive table as they are, and those can name their columns in other ways.
 */
#ifndef PAIMON_FORMAT_STORED_NAMES_H
#define PAIMON_FORMAT_STORED_NAMES_H

#include "base/failure.h"
#include "vector/type.h"

/*
 * Returns the index in "stored", the file's names, of the column that the schema calls "wanted".
 * "expected" has all the schema's names.
 *
 * Returns -1 only if the file has no unexpected column, and so is just older than the wanted one.
 * If it has one, that could be holding the values, and we fail rather than read NULLs.
 */
extern int stored_name_find(StringArray stored, StringArray expected, const char *wanted,
							const Origin *origin);

/* The same for a member of a ROW. Fails also if that is absent and cannot be NULL. */
extern int stored_member_find(StringArray stored, const DataType *row, const TypeMember *wanted,
							  const Origin *origin);

#endif
