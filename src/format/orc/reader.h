/*
 * Reads an ORC file.
 *
 * A file is a series of stripes. In a stripe, each column has a few streams: which rows are not
 * NULL, the data, and for some types lengths or a dictionary. A row index tells where in those
 * streams every so many rows begin. metadata.h finds the streams, stream.h expands them, runs.h
 * decodes their integers, and decoder.h makes vectors of them.
 */
#ifndef PAIMON_FORMAT_ORC_READER_H
#define PAIMON_FORMAT_ORC_READER_H

#include "format/reader.h"

extern FileReader *orc_open(InputFile *file, FormatOptions options);

#endif
