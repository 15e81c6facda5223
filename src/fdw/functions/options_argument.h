/* Reads a jsonb object of Paimon table options. */
#ifndef PAIMON_FDW_FUNCTIONS_OPTIONS_ARGUMENT_H
#define PAIMON_FDW_FUNCTIONS_OPTIONS_ARGUMENT_H

#include "table/schema/option_checks.h"

/* Numbers and booleans become their text. */
extern OptionChangeArray options_from_jsonb(Datum object);

#endif
