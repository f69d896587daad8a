CARGO ?= cargo
RELEASE = target/release
LINT_TOOLS = target/lint-venv/bin

PREFIX ?= /usr/local
SHARE = $(DESTDIR)$(PREFIX)/share

# Naming the target keeps the flag away from procedural macros, which cannot be static.
HOST = $(shell rustc --print host-tuple)
STATIC = target/$(HOST)/release
EXECUTABLES = tabmill $(basename $(notdir $(wildcard bin/mr-*.rs)))
DIST = tabmill-$(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$(HOST)

.PHONY: build demo test generate test-seeds test-system test-dist test-packages test-duckdb test-mrjob test-parquet test-hadoop test-random-jobs fuzz lint bench bench-cluster tested static install dist

build:
	$(CARGO) build --release --locked

demo: build
	$(RELEASE)/tabmill run topwords pipelines/examples/notes --tokens words --lowercase -k 10

test:
	$(CARGO) test --workspace --locked

# Rewrites the files that follow from the flags over records and the table of functions.
generate:
	TABMILL_GENERATE=1 $(CARGO) test --locked --test end-to-end generated::

# Needs Chromium, tmux, strace, and user namespaces for small disks.
test-system:
	$(CARGO) test --locked --test end-to-end -- --ignored

test-dist: dist
	rm -r target/dist/$(DIST)
	tar -C target/dist -xzf target/dist/$(DIST).tar.gz
	tests/installed target/dist/$(DIST)/bin
	stat -c %s target/dist/$(DIST)/bin/mr-* | sort -n | awk '{ size[NR] = $$1 } END { \
		median = size[int(NR / 2) + 1]; print "median size:", median; exit median >= $(MOST_MEDIAN_BYTES) }'
	$(CARGO) package --workspace --exclude tabmill-fuzz --locked --allow-dirty --no-verify

# Builds each package from its own archive, and installs with cargo, which takes minutes.
test-packages:
	$(CARGO) package --workspace --exclude tabmill-fuzz --locked --allow-dirty
	tests/cargo-install

# Needs cargo-fuzz. For one parser: make fuzz TARGETS=records
TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
SECONDS ?= 180
fuzz:
	for target in $(TARGETS); do \
		mkdir -p fuzz/corpus/$$target; \
		$(CARGO) fuzz run --sanitizer none --features targets $$target \
			fuzz/corpus/$$target fuzz/seeds/$$target \
			-- -max_total_time=$(SECONDS) -dict=fuzz/words -close_fd_mask=2 || exit; \
	done

# Runs each fuzz target once on each of its seeds. Needs a C++ compiler, but not cargo-fuzz.
# With --workspace the dependencies get the features that they have in the other builds.
WITH_FUZZ_TARGETS = --features tabmill-fuzz/targets
test-seeds:
	RUSTC_WORKSPACE_WRAPPER='$(CURDIR)/fuzz/with-cfg' \
		$(CARGO) build --workspace $(WITH_FUZZ_TARGETS) $(addprefix --bin ,$(TARGETS)) --locked
	for target in $(TARGETS); do \
		target/debug/$$target -artifact_prefix=target/ fuzz/seeds/$$target/* || exit; \
	done

# Compares random expressions with DuckDB. For other cases: make test-duckdb SEEDS=60..1000
SEEDS ?= 0..60
DUCKDB_VENV = target/duckdb-venv
test-duckdb: $(DUCKDB_VENV)/installed
	$(CARGO) build --workspace --locked
	$(DUCKDB_VENV)/bin/python tests/duckdb/compare.py target/debug/tabmill $(SEEDS)

# Runs mrjob's own Hadoop runner through the shim.
test-mrjob: target/mrjob-venv/installed
	$(CARGO) build --workspace --locked
	PATH='$(CURDIR)/target/debug:$(CURDIR)/target/mrjob-venv/bin':"$$PATH" \
		python3 -m unittest discover --start-directory tests/mrjob

# Reads the Parquet of pyarrow, DuckDB and Polars, and has them read ours.
test-parquet: target/parquet_peers-venv/installed
	$(CARGO) build --workspace --locked
	PATH='$(CURDIR)/target/debug':"$$PATH" \
		$(<D)/bin/python -m unittest discover --start-directory tests/parquet_peers

target/%-venv/installed: tests/%/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# Needs Java 17, Maven, iproute2 and user namespaces. The cluster has room for two tests at a time.
# A second cluster gathers no logs, as by default, so a task's stderr must come from its node.
ON_CLUSTER = TESTED_EXECUTABLES='$(CURDIR)/target/tested/bin' \
	tests/hadoop/with-cluster $(CARGO) test --locked --test hadoop --
test-hadoop: tested
	$(CARGO) test --locked --test hadoop --no-run
	$(ON_CLUSTER) --test-threads 2 $(TESTS)
	$(if $(TESTS),,GATHERS_LOGS=false $(ON_CLUSTER) faults::a_failure_shows)

# The executables as they are shipped to a cluster.
tested:
	$(MAKE) install DESTDIR= PREFIX=target/tested

# Compares random Streaming jobs with Hadoop, and needs no cluster. `make test-hadoop` tries 200.
JOBS ?= 0..10000
test-random-jobs:
	HADOOP_HOME=$$(tests/hadoop/install) RANDOM_JOBS=$(JOBS) \
		$(CARGO) test --locked --test hadoop -- --nocapture random::

lint: $(LINT_TOOLS)/ruff
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --test hadoop $(WITH_FUZZ_TARGETS) --locked \
		-- -D warnings --cfg fuzzing
	scripts/import_cycles.py
	$(LINT_TOOLS)/ruff check
	$(LINT_TOOLS)/ruff format --check
	$(LINT_TOOLS)/mypy

$(LINT_TOOLS)/ruff: .ci/lint-requirements.txt
	python3 -m venv target/lint-venv
	$(LINT_TOOLS)/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# For some workloads only: make bench WORKLOADS='wordcount one-line'
bench: build
	benches/run $(WORKLOADS)

bench-cluster: tested
	PATH='$(CURDIR)/target/tested/bin':"$$PATH" benches/cluster/run $(WORKLOADS)

# For any processor of this kind and any C library, whatever flags the environment holds.
# A cluster gets a copy of these for each job, so they are kept small. With a fixed address they
# need no table of relocations, and since a panic aborts they need none for unwinding.
STATIC_FLAGS = -C target-feature=+crt-static -C relocation-model=static -C force-unwind-tables=no
# Where Rust links with its own lld, that also folds functions whose code is the same, and drops
# the tables that are left.
ifneq ($(wildcard $(shell rustc --print sysroot)/lib/rustlib/$(filter x86_64-%-gnu,$(HOST))/bin/gcc-ld),)
STATIC_FLAGS += -C link-arg=-Wl,--icf=all,-T,scripts/no-unwind-tables.ld
endif
# The Chinese dictionary's packer asks for zstd's formats from before 2016, which nothing reads.
STATIC_CFLAGS = -UZSTD_LEGACY_SUPPORT
# zstd's second decoder of sequences only speeds up windows of over 16 MiB.
STATIC_CFLAGS += -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT
# The median size of the stripped mr-* executables must stay below this many bytes.
MOST_MEDIAN_BYTES = 6000000
static:
	env -u CARGO_ENCODED_RUSTFLAGS RUSTFLAGS='$(STATIC_FLAGS)' CFLAGS='$(STATIC_CFLAGS)' \
		CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1 \
		$(CARGO) build --release --locked --target $(HOST)
	! ldd $(addprefix $(STATIC)/,$(EXECUTABLES)) 2>&1 | grep '=>'

install: static
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -s -m 755 $(addprefix $(STATIC)/,$(EXECUTABLES)) '$(DESTDIR)$(PREFIX)/bin'
	$(STATIC)/tabmill man '$(SHARE)/man/man1'
	install -d '$(SHARE)/bash-completion/completions' '$(SHARE)/zsh/site-functions' '$(SHARE)/fish/vendor_completions.d'
	$(STATIC)/tabmill completions bash > '$(SHARE)/bash-completion/completions/tabmill'
	$(STATIC)/tabmill completions zsh > '$(SHARE)/zsh/site-functions/_tabmill'
	$(STATIC)/tabmill completions fish > '$(SHARE)/fish/vendor_completions.d/tabmill.fish'

dist: static
	rm -rf target/dist
	$(MAKE) install DESTDIR= PREFIX=target/dist/$(DIST)
	cp -R README.md docs target/dist/$(DIST)
	mkdir target/dist/$(DIST)/pipelines
	cp -R pipelines/examples target/dist/$(DIST)/pipelines
	tar -C target/dist -czf target/dist/$(DIST).tar.gz $(DIST)
	@echo target/dist/$(DIST).tar.gz
