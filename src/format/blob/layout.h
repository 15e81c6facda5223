/* Paimon's .blob files: one large value for each row, and an index of their lengths. */
#ifndef PAIMON_FORMAT_BLOB_LAYOUT_H
#define PAIMON_FORMAT_BLOB_LAYOUT_H

#define BLOB_FORMAT_VERSION 1
#define BLOB_RECORD_MAGIC 1481511375

/* A record is a magic number, the value, its own length and a checksum. */
#define BLOB_RECORD_OVERHEAD (4 + 8 + 4)

/* What the index has in place of a length. */
#define BLOB_NULL (-1)
#define BLOB_PLACEHOLDER (-2) /* an older file has the row's value */

#endif
