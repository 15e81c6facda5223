/* The arguments of paimon.expire_partitions(). */
#ifndef PAIMON_FDW_FUNCTIONS_EXPIRY_ARGUMENTS_H
#define PAIMON_FDW_FUNCTIONS_EXPIRY_ARGUMENTS_H

#include "action/expire/expire.h"

#include "fmgr.h"

extern ExpiryRequest expiry_request(FunctionCallInfo fcinfo);

#endif
