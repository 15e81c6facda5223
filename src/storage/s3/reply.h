/* The half of S3's ObjectDialect that reads replies, and words their failures. */
#ifndef PAIMON_STORAGE_S3_REPLY_H
#define PAIMON_STORAGE_S3_REPLY_H

#include "storage/object/dialect.h"

extern bool s3_says_absent(const HttpReply *reply);
extern bool s3_says_name_taken(const HttpReply *reply);
extern bool s3_says_done(ObjectAction action, const HttpReply *reply);

extern bool s3_read_listing(const HttpReply *reply, ListingPage *page);
extern const char *s3_read_upload_id(const HttpReply *reply);
extern const char *s3_read_part_tag(const HttpCall *call);

extern ObjectFailure s3_explain_failure(const void *config, const HttpCall *call,
										const HttpReply *reply);
extern ObjectFailure s3_explain_garbled(const void *config);

#endif
