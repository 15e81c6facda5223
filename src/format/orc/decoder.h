/* Decodes one column of a stripe, with the columns inside it, in order. */
#ifndef PAIMON_FORMAT_ORC_DECODER_H
#define PAIMON_FORMAT_ORC_DECODER_H

#include "format/orc/metadata.h"
#include "format/reader.h"

typedef struct OrcDecoder OrcDecoder;

extern OrcDecoder *orc_decoder_create(OrcFile *file, const OrcType *column, const DataType *type,
									  const FormatOptions *options);

/* What the decoder keeps for the stripe goes into the current context, here and when seeking. */
extern void orc_decoder_start(OrcDecoder *decoder, const OrcStripe *stripe);

/* Goes to an entry of the row index. Without an index, it returns false and stays where it is. */
extern bool orc_decoder_seek(OrcDecoder *decoder, int entry);

/* Count is at most BATCH_ROWS. The vector is valid until the next call. */
extern void orc_decoder_read(OrcDecoder *decoder, int count, Vector *out);

#endif
