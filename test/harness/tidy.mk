# Read after the Makefile, so that clang-tidy sees the compiler's flags and skips unchanged files.

.PHONY: tidy
tidy: $(OBJS:.o=.tidy)

# The object stands for the headers. As system headers, PostgreSQL's macros raise no warnings.
%.tidy: %.c %.o $(SOURCE_DIR).clang-tidy
	clang-tidy --quiet $< -- -isystem $(includedir_server) $(CPPFLAGS) -fno-caret-diagnostics
	touch $@
