/* PostgreSQL's intrusive lists, for the layers that may not include its headers themselves. */
#ifndef PAIMON_BASE_LIST_H
#define PAIMON_BASE_LIST_H

#include "base/base.h"

#include "lib/ilist.h"

#endif
