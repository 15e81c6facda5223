/* paimon.delete_where(). */
#ifndef PAIMON_FDW_FUNCTIONS_DELETE_WHERE_H
#define PAIMON_FDW_FUNCTIONS_DELETE_WHERE_H

#include "base/base.h"

/* The function deletes without the executor, so it could not fire them. */
extern void require_no_delete_triggers(Oid relation_id);

#endif
