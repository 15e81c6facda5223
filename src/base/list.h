/*
 * PostgreSQL's linked lists, for things that must be found after their owner's code has returned.
 */
#ifndef PAIMON_BASE_LIST_H
#define PAIMON_BASE_LIST_H

#include "base/base.h"

#include "lib/ilist.h"

#endif
