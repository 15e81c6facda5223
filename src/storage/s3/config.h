/* How S3 is reached: what the foreign server, the user mapping and a REST catalog have said. */
#ifndef PAIMON_STORAGE_S3_CONFIG_H
#define PAIMON_STORAGE_S3_CONFIG_H

#include "storage/backend/methods.h"

#define S3_PATH_PREFIX "s3://"

typedef struct S3Keys
{
	const char *id; /* NULL for anonymous requests */
	const char *secret;
	const char *session_token; /* or NULL */
} S3Keys;

/* What the store is to do with each object that we create. */
typedef struct S3Encryption
{
	const char *method; /* as x-amz-server-side-encryption spells it; NULL for the bucket's own */
	const char *unmet;	/* names a demand that we cannot meet, and so create nothing; or NULL */
} S3Encryption;

typedef struct S3Config
{
	const char *endpoint; /* from endpoint_url(); NULL for AWS */
	const char *region;
	const char *ca_file; /* NULL for the system's authorities */
	bool path_style;
	bool is_oss; /* Alibaba's, which has its own header for "create if absent" */
	S3Keys keys;
	S3Encryption encryption;
} S3Config;

/* These are StorageMethods. */
extern const FdwOption s3_options[];
extern void s3_check_server(List *server);
extern void s3_check_user_mapping(List *user_mapping);
extern void s3_require_credentials(const char *server_name, List *user_mapping);

extern S3Config *s3_config_create(const StorageOptions *options);

/* The configured one, or else AWS's for the region. */
extern const char *s3_endpoint(const S3Config *config);

/* These are of the ObjectDialect. */
extern char *s3_identity(const void *config, const char *path);
extern void s3_require_encryption_met(const void *config, const char *table);
extern void s3_config_serialize(const void *config, StringInfo out);
extern void *s3_config_deserialize(Cursor *cursor);

#endif
