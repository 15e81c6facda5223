# Builds a libFuzzer program for each file of targets/, in the current folder.

FUZZ := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
ROOT := $(abspath $(FUZZ)/../..)
vpath %.c $(ROOT)

TARGETS = $(basename $(notdir $(wildcard $(FUZZ)/targets/*.c)))
SUPPORT = $(patsubst $(ROOT)/%.c,%.o,$(wildcard $(FUZZ)/*.c $(FUZZ)/stand_in/*.c))
PARSERS = $(patsubst $(ROOT)/%.c,%.o,$(filter-out %writer.c %/output_schema.c, \
	$(wildcard $(addprefix $(ROOT)/src/, \
		$(patsubst %,base/%.c,array base clock failure json map refusal) \
		$(patsubst %,vector/%.c,batch bitmap croaring kernels type value value_set) \
		$(patsubst %,table/manifest/%.c,deletion_vector manifest manifest_reader) \
		$(patsubst %,table/value/%.c,binary_row value_*) table/schema/schema.c \
		format/*.c format/*/*.c action/expire/time_format_*.c))))

CC = clang-14

# As in the server, signed numbers wrap. A Bytes of no size may be NULL, and have 0 added to it.
SANITIZERS = -fsanitize=fuzzer,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all
CFLAGS = -O1 -gline-tables-only -fwrapv -fno-strict-aliasing -ffunction-sections -MMD -MP \
	-Wno-ignored-attributes $(SANITIZERS) $(COPT)
CPPFLAGS := -D_GNU_SOURCE -DFUZZ_FOLDER='"$(FUZZ)"' -I$(ROOT)/src -I$(FUZZ) \
	-isystem $(shell $(PG_CONFIG) --includedir-server)

# What no target reaches is dropped, so it needs no stand-in.
LDFLAGS := -Wl,--gc-sections,-z,start-stop-gc,--wrap=scratch_reserve,--wrap=checksum_holds \
	-L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir)
LDLIBS = -lpgcommon -lpgport -lzstd -llz4 -lsnappy -ljansson -ldeflate -ldl -lm

all: $(TARGETS)

$(TARGETS): %: test/fuzz/targets/%.o $(SUPPORT) parsers.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

parsers.a: $(PARSERS)
	rm -f $@
	ar rcsT $@ $^

# Coverage of the stand-ins would only slow the fuzzer and mislead it.
$(SUPPORT): CFLAGS += -fno-sanitize=fuzzer

# gcc defines this by itself, and clang does not.
src/vector/croaring.o: CPPFLAGS += -D__SANITIZE_ADDRESS__

%.o: %.c $(FUZZ)/fuzzers.mk
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

-include $(patsubst %.o,%.d,$(PARSERS) $(SUPPORT)) $(TARGETS:%=test/fuzz/targets/%.d)
