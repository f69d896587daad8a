CARGO ?= cargo
RELEASE = target/release
LINT_TOOLS = target/lint-venv/bin

.PHONY: build demo test lint bench

build:
	$(CARGO) build --release --locked

demo: build
	$(RELEASE)/tabmill run topwords pipelines/examples/notes --tokens words --lowercase -k 10

test:
	$(CARGO) test --workspace --locked

lint: $(LINT_TOOLS)/ruff
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --locked -- -D warnings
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
