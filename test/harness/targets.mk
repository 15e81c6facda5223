# Targets for trying and developing the extension. Each installs the packages that it lacks, and
# none needs pg_config beforehand or touches the machine's own PostgreSQL.
#
#   make demo [WAREHOUSE=dir]                   a tour, or psql on your own tables
#   make test [SUITES=sql,isolation,interop]    PYTEST_ADDOPTS='-k word' narrows the last
#   make test POSTGRES=all                      or some of 15,16,17,18, or a minor release: 15.1
#   make test [ASSERTIONS=yes] [PARALLEL=yes]   with assertions on, or with parallel plans forced
#   make test-peers                             our changes beside the jobs of a real Flink
#   make fuzz [TARGETS=orc,avro] [CPU=600]      searches for faults in the parsers
#   make deb, make dist                         a Debian package or a source archive, in dist/
#   make test-packages                          installs those, and runs the README's examples
#   make sanitize [SUITES=sql,interop]          the same, under AddressSanitizer and UBSan
#   make soak [MINUTES=10]                      Java and PostgreSQL change tables side by side
#   make fixtures                               has Java write test/fixtures again
#   make lint, make format
#   make bench [RACES=q6,delete] [PEERS=none]   see test/bench/bench.py

DEVELOPMENT_TARGETS = demo test sanitize soak fuzz fixtures lint format bench
DEVELOPMENT_TARGETS += deb dist test-packages test-peers
.PHONY: $(DEVELOPMENT_TARGETS)

HARNESS = $(SOURCE_DIR)test/harness
comma = ,

demo:
	@$(HARNESS)/install-packages server
ifdef WAREHOUSE
	@$(HARNESS)/with-server --read-any-file $(HARNESS)/explore "$$WAREHOUSE"
else
	@$(HARNESS)/with-server $(HARNESS)/demo
endif

test:
	@$(HARNESS)/install-packages server java python
	@$(HARNESS)/run-tests $(subst $(comma), ,$(SUITES))

test-peers:
	@$(HARNESS)/install-packages server java python
	@$(HARNESS)/run-tests peers

sanitize:
	@$(HARNESS)/install-packages server java python
	@SANITIZE=yes $(HARNESS)/run-tests $(subst $(comma), ,$(or $(SUITES),sql isolation))

soak:
	@$(HARNESS)/install-packages server java python
	@bin=$$($(HARNESS)/python-env) && PAIMON_SOAK_MINUTES=$(or $(MINUTES),10) $(HARNESS)/with-server \
		"$$bin/python" -m pytest --capture=no $(SOURCE_DIR)test/interop/faults/test_soak.py

fuzz:
	@$(HARNESS)/install-packages server fuzz
	@$(SOURCE_DIR)test/fuzz/run search $(or $(CPU),600) $(subst $(comma), ,$(TARGETS))

fixtures:
	@$(HARNESS)/install-packages java python
	@bin=$$($(HARNESS)/python-env) && "$$bin/python" $(SOURCE_DIR)test/fixtures/generate.py

deb:
	@$(HARNESS)/install-packages server packaging
	@$(SOURCE_DIR)packaging/build-package deb

dist:
	@$(SOURCE_DIR)packaging/build-package archive

test-packages:
	@$(HARNESS)/install-packages server python packaging
	@bin=$$($(HARNESS)/python-env) && "$$bin/python" -m pytest $(SOURCE_DIR)test/packages

lint:
	@$(HARNESS)/install-packages server python lint
	@$(HARNESS)/lint

format:
	@$(HARNESS)/install-packages python lint
	@$(HARNESS)/lint --format

bench:
	@$(HARNESS)/install-packages server java python
	@bin=$$($(HARNESS)/python-env bench) && \
		PYTHONPATH=$(SOURCE_DIR)test $(HARNESS)/with-server "$$bin/python" $(SOURCE_DIR)test/bench/bench.py
