/* The CRC-32 of gzip and java.util.zip.  */
#ifndef PAIMON_FORMAT_CHECKSUM_H
#define PAIMON_FORMAT_CHECKSUM_H

#include "base/base.h"

extern uint32 checksum_crc32(Bytes bytes);
extern uint32 checksum_crc32_extend(uint32 checksum, Bytes more);
extern bool checksum_holds(Bytes bytes, uint32 expected);

#endif
