/*
 * Paimon's .blob files (Java's BlobFormatWriter): a record for each row's value, then an index of
 * their lengths, then the index's size and a version. The index has each length as its difference
 * from the one before.
 */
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
