/* What a fuzz target is given in place of a server. */
#ifndef PAIMON_FUZZ_H
#define PAIMON_FUZZ_H

#include "format/reader.h"

/* Each target defines this. It may raise errors. */
extern void fuzz_target(Bytes input);

/*
 * Runs a step in a context of its own, as a statement would. It may end in an error that names the
 * file, or be cancelled for taking long. Any other error is a finding.
 */
extern void attempt(void (*step)(Bytes input), Bytes input);
extern void cancel_attempt(void) pg_attribute_noreturn();

extern void finding(const char *format, ...) pg_attribute_printf(1, 2) pg_attribute_noreturn();

#define require(condition) ((condition) ? (void) 0 : finding("expected %s", #condition))

/* The input, which is the content of any file that is opened. */
extern size_t fuzzed_size;
extern const Origin fuzzed_origin;
extern InputFile *fuzzed_file(Bytes content);

/* Looks at every byte of a value, so that the sanitizers do. */
extern void inspect_value(const DataType *type, Value value);

/* Reads every column that columns.json names: with gaps, and then all its rows. */
extern void read_data_file(FileReader *file);

#endif
