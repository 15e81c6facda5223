MODULE_big = paimon_fdw
OBJS = $(patsubst $(SOURCE_DIR)%.c,%.o,$(sort $(wildcard $(SOURCE_DIR)src/*/*.c $(SOURCE_DIR)src/*/*/*.c)))

EXTENSION = paimon_fdw
DATA = $(patsubst $(SOURCE_DIR)%,%,$(wildcard $(SOURCE_DIR)sql/paimon_fdw--*.sql))

# Every other file in sql/ is a test.
REGRESS = $(sort $(basename $(notdir $(filter-out $(SOURCE_DIR)sql/paimon_fdw--%,$(wildcard $(SOURCE_DIR)sql/*.sql)))))
REGRESS_OPTS = --encoding=UTF8 --no-locale --load-extension=paimon_fdw

SOURCE_DIR := $(dir $(firstword $(MAKEFILE_LIST)))

# Only the SQL-callable functions are exported, so our names cannot meet another library's.
PG_CPPFLAGS = -I$(SOURCE_DIR)src '-DPGDLLEXPORT=__attribute__((visibility("default")))'
PG_CFLAGS = -MMD -MP -fvisibility=hidden -ftree-vectorize -Wno-declaration-after-statement
SHLIB_LINK = -lzstd -llz4 -lsnappy -ljansson -ldeflate -lcurl -lexpat -ldl -lm
EXTRA_CLEAN = $(OBJS:.o=.d) croaring_probe.so

# The JIT has nothing to inline from a wrapper.
override with_llvm = no

.DEFAULT_GOAL = all
include $(SOURCE_DIR)test/harness/targets.mk

# The development targets run before PostgreSQL is installed.
ifneq (,$(filter-out $(DEVELOPMENT_TARGETS),$(or $(MAKECMDGOALS),all)))
PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
endif

# CRoaring is loaded at run time (src/vector/croaring.h), by the name that linking it would record.
croaring_probe.so:
	$(CC) -shared -o $@ -x c /dev/null $(LDFLAGS) -Wl,--no-as-needed -lroaring
src/vector/croaring.o: croaring_probe.so
src/vector/croaring.o: private override CPPFLAGS += \
	-DCROARING_SONAME='"$(shell objdump -p croaring_probe.so | grep -o 'libroaring\.so.*')"'

-include $(OBJS:.o=.d)
