/* An error as a value, so that paimon.capabilities() can show what an operation would raise. */
#ifndef PAIMON_BASE_REFUSAL_H
#define PAIMON_BASE_REFUSAL_H

#include "base/base.h"

typedef struct Refusal
{
	int sqlstate;
	const char *message;
	const char *detail; /* or NULL */
	const char *remedy; /* or NULL */
} Refusal;

extern Refusal *refusal_create(int sqlstate, const char *message, const char *detail,
							   const char *remedy);

/* 0A000: "cannot <action> Paimon table <table>: <feature> is not supported". */
extern Refusal *refusal_of_feature(const char *action, const char *table, const char *feature);

/* Raises the refusal as an ERROR, unless it is NULL. */
static inline void
refuse(const Refusal *refusal)
{
	if (refusal != NULL)
		ereport(ERROR, errcode(refusal->sqlstate), errmsg("%s", refusal->message),
				refusal->detail != NULL ? errdetail("%s", refusal->detail) : 0,
				refusal->remedy != NULL ? errhint("%s", refusal->remedy) : 0);
}

#endif
