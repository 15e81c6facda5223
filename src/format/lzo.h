/* LZO1X, which few files use and which is too small to be worth another library. */
#ifndef PAIMON_FORMAT_LZO_H
#define PAIMON_FORMAT_LZO_H

#include "base/cursor.h"

/* Returns the expanded size, or -1 if the block is invalid or needs more room. */
extern int64 lzo_expand(Cursor input, uint8 *out, size_t room);

#endif
