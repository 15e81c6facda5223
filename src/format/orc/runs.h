/* ORC's run-length encodings of bits, bytes and integers. */
#ifndef PAIMON_FORMAT_ORC_RUNS_H
#define PAIMON_FORMAT_ORC_RUNS_H

#include "format/orc/stream.h"

#define ORC_MAX_RUN 512

typedef enum RunEncoding
{
	RUNS_OF_BITS,
	RUNS_OF_BYTES,
	RUNS_VERSION_1,
	RUNS_VERSION_2
} RunEncoding;

typedef struct OrcRuns
{
	OrcStream stream;
	RunEncoding encoding;
	bool is_signed;

	/* The rest of a run that a read ended in. */
	int next;
	int end;
	int64 run[ORC_MAX_RUN];
	uint8 bits; /* the next is the highest */
	int bit_count;
} OrcRuns;

extern void orc_runs_start(OrcRuns *runs, FileRange range, RunEncoding encoding, bool is_signed);
extern void orc_runs_read(OrcRuns *runs, int64 *out, int count);

/* Takes the stream's numbers from the positions of a row index entry. */
extern void orc_runs_seek(OrcRuns *runs, Cursor *positions);

#endif
