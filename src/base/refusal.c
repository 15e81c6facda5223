#include "base/refusal.h"

Refusal *
refusal_create(int sqlstate, const char *message, const char *detail, const char *remedy)
{
	Refusal *refusal = palloc(sizeof(Refusal));

	*refusal = (Refusal){sqlstate, message, detail, remedy};
	return refusal;
}

Refusal *
refusal_of_feature(const char *action, const char *table, const char *feature)
{
	return refusal_create(
		ERRCODE_FEATURE_NOT_SUPPORTED,
		psprintf("cannot %s Paimon table \"%s\": %s is not supported", action, table, feature),
		NULL, "Use Flink or Spark for this.");
}
