# Every developer command. Each target gets the tools that it lacks; see docs/development.md.

SHELL := bash
PORT ?= 8080
FUZZ_SECONDS ?= 60

export CARGO_TARGET_DIR ?= $(CURDIR)/target
export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/venv/bin:$(CURDIR)/node_modules/.bin:$(PATH)

# Whatever needs wasmtime is built in release and nothing else is selected with it: another profile, or another
# package's features, would compile Cranelift again.
HOST := --locked --release -p podfit
CORE := --locked -p policy-api -p policy-core -p plots -p example-plugin --features policy-api/schema
WASM := --locked --target wasm32-unknown-unknown
IN_CHROMIUM := CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER=$(CURDIR)/scripts/run-in-chromium.sh

PAGE_PROFILE := $(if $(filter 1,$(PODFIT_QUICK_MODULE)),quick,page)
PLUGIN_PROFILE := $(if $(filter 1,$(PODFIT_QUICK_MODULE)),quick,module)

NODE_TOOLS := node_modules/.package-lock.json
PYTHON_TOOLS := .tools/venv/installed

.NOTPARALLEL:
.PHONY: help bench build site run test test-core test-host test-formats test-cluster test-parity test-browser test-install \
	example-plugin package schemas test-embedding fuzz cargo-fuzz \
	lint lint-rust lint-python lint-shell lint-js format wasm-target wasm-bindgen browser control-plane opa conftest bench-webhook

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-15s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: site ## Build the page and serve it on 127.0.0.1 (PORT=8080)
	node scripts/serve.js $(PORT)

build: wasm-target ## Build target/release/podfit
	cargo build $(HOST)

site: build wasm-bindgen $(NODE_TOOLS) ## Write the static site to dist/
	cargo build $(WASM) --profile $(PAGE_PROFILE) -p web-ui
	scripts/build-site.sh $(PAGE_PROFILE)

example-plugin: wasm-target ## Build target/house-rules.wasm from examples/plugin
	cargo build $(WASM) --profile $(PLUGIN_PROFILE) -p example-plugin
	cp $(CARGO_TARGET_DIR)/wasm32-unknown-unknown/$(PLUGIN_PROFILE)/example_plugin.wasm $(CARGO_TARGET_DIR)/house-rules.wasm

schemas: ## Write schemas/ again from the types
	PODFIT_WRITE_SCHEMAS=1 cargo test $(CORE) --lib --test schemas _current

package: site ## Write an archive of the binary, the module and the site to target/package/
	scripts/package.sh

test: browser test-core test-host test-formats test-cluster test-embedding test-parity test-browser test-install ## Run all layers of tests:

test-core: ## - Kubernetes' rules and the recorded cases, natively
	cargo test $(CORE)

test-host: wasm-target ## - the wasmtime host and the command line
	cargo test $(HOST)

test-formats: build $(NODE_TOOLS) ## - SARIF against its schema, and YAML against another parser
	node --test tests/formats/*.test.js

test-cluster: wasm-target control-plane ## - --live, snapshot and the webhook, against a real API server
	cargo test $(HOST) --test cluster

test-embedding: build example-plugin $(NODE_TOOLS) ## - the example plugin, the library's example and a host in Node
	cargo build $(HOST) --example embed
	node --test tests/node/*.test.js

test-parity: browser site ## - the same replies under wasmtime and in Chromium
	cargo test $(HOST) -p tests --test parity_wasmtime
	$(IN_CHROMIUM) cargo test $(WASM) -p tests --test parity_chromium

test-browser: browser site example-plugin ## - the page's components, and the built page as a user drives it
	$(IN_CHROMIUM) cargo test $(WASM) -p web-ui --lib
	node --test --test-concurrency=2 tests/browser/*.test.js

test-install: package ## - the archive, and cargo install --git of the last commit
	scripts/test-install.sh

bench: build conftest ## Measure check beside conftest, its bare parse and a native build; then single answers
	cargo build $(HOST) --example under_wasmtime
	cargo build --locked --profile module -p policy-core --example natively
	bench/run
	cargo bench --locked -p podfit --features bench --bench '*'

bench-webhook: build control-plane opa ## Measure podfit serve beside opa run --server
	tests/tools/control-plane -- bench/webhook $(CARGO_TARGET_DIR)/release/podfit

fuzz: cargo-fuzz fuzz/Cargo.lock ## Fuzz each parser for FUZZ_SECONDS=60, or those of FUZZ_TARGETS
	fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: fresh-questions
fresh-questions: ## Record new cases from a real control plane, and compare podfit's answers (SEED=7 KUBE=1.34.3)
	tests/tools/fresh-questions $(CORE)

lint: lint-js lint-python lint-shell lint-rust ## Run every linter and format check

lint-rust: wasm-target fuzz/Cargo.lock
	cargo fmt --all --check
	cargo clippy $(CORE) -p wasm-plugin --all-targets -- -D warnings
	cargo clippy $(HOST) -p tests --features podfit/bench --all-targets -- -D warnings
	cargo clippy $(HOST) -p tests --features podfit/bench --test cluster -- -D warnings
	cargo clippy $(WASM) -p web-ui -p tests --all-targets -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --no-default-features -- -D warnings

lint-python: $(PYTHON_TOOLS)
	ruff check
	ruff format --check
	mypy

lint-shell: $(PYTHON_TOOLS)
	scripts/lint-shell.sh

lint-js: $(NODE_TOOLS)
	biome ci --error-on-warnings
	tsc -p .
	tsc -p web-ui/js
	tsc -p web-ui/js/worker

format: $(NODE_TOOLS) $(PYTHON_TOOLS) ## Format Rust, Python, TypeScript and CSS
	cargo fmt --all
	cargo fmt --manifest-path fuzz/Cargo.toml
	ruff format
	biome check --write

wasm-target wasm-bindgen browser control-plane opa conftest cargo-fuzz:
	@scripts/tools.sh $@

# What is fuzzed has the product's versions of every library.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

$(NODE_TOOLS): package.json package-lock.json
	npm ci --ignore-scripts

$(PYTHON_TOOLS): scripts/lint-requirements.txt
	python3 -m venv .tools/venv
	.tools/venv/bin/pip install --quiet --requirement $<
	touch $@
