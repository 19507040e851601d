OUT := $(or $(CARGO_TARGET_DIR),target)
STILE := $(OUT)/debug/stile
VERSION := $(shell sed -n 's/^version = "\(.*\)"$$/\1/p' Cargo.toml)

# What `image` and `dist` package: release, or debug.
PROFILE := release
PACKAGED := $(OUT)/$(PROFILE)/stile
IMAGE := stile:$(VERSION)

# Another version than the pinned one, for the control plane.
ifdef KUBERNETES
export STILE_KUBERNETES := $(KUBERNETES:v%=%)
endif

# Without OpenSSL's headers, it is built from source.
FEATURES := $(shell [ -n "$$OPENSSL_DIR" ] || pkg-config --exists openssl 2>/dev/null || echo --features stile-cli/vendored-openssl)
# Always the whole workspace, so that every target shares one build of the dependencies.
CARGO_FLAGS := --workspace --locked $(FEATURES)
# Asking for an example makes cargo choose the features that the tests need too. Without it, kube and most of Stile
# would be built a second time for the tests.
AS_FOR_TESTS := --examples
CARGO_TEST := cargo test $(CARGO_FLAGS) --no-fail-fast

# The test programs of each stage, by their names in any crate. Any other belongs to test-unit, so none is left out.
CLI_TESTS := cli properties
SERVER_TESTS := server
CLUSTER_TESTS := admission_policies cluster kubectl_yaml renderers soak
AVAILABILITY_TESTS := availability
ALL_TESTS = $(or $(shell cargo metadata --no-deps --format-version 1 | grep -o '"kind":\["test"\][^}]*' | sed 's/.*"name":"\([^"]*\)".*/\1/'),\
	$(error cargo lists no test programs))
UNIT_TESTS = $(filter-out $(CLI_TESTS) $(SERVER_TESTS) $(CLUSTER_TESTS) $(AVAILABILITY_TESTS),$(sort $(ALL_TESTS)))
QUICK_STAGES := test-unit test-doc test-cli test-server
STAGES := $(QUICK_STAGES) test-cluster test-availability

.PHONY: help cases build debug release demo run test test-quick $(STAGES) test-limits e2e-kind lint flags crds check-crds schema manifest check-chart image dist
.PHONY: lint-python check-release deny pictures
.PHONY: deploy undeploy install uninstall previous control-plane kubectl helm helm3 kustomize crane cosign bench bench-micro link-order soak chaos fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' Makefile

build: ## Build target/debug/stile
	cargo build $(CARGO_FLAGS) $(AS_FOR_TESTS) --bin stile --bin stile-demo

debug: build

release: ## Build target/release/stile
	cargo build --release --locked --package stile-cli $(FEATURES)

demo: build control-plane ## Show Stile patching and refusing, on a throw-away control plane
	@$(OUT)/debug/stile-demo

run: build control-plane ## Keep that control plane and Stile running, and print the KUBECONFIG
	@$(OUT)/debug/stile-demo --keep-running

test: RUN := $(STAGES)
test: ## Run every test, the quick ones first; KUBERNETES=1.30.3 runs them on that version
test-quick: RUN := $(QUICK_STAGES)
test-quick: ## Run the tests that need no control plane
test test-quick:
	@failed=; for stage in $(RUN); do $(MAKE) --no-print-directory $$stage || failed="$$failed $$stage"; done; \
		[ -z "$$failed" ] || { echo "error: these stages failed:$$failed" >&2; exit 1; }

test-unit: ## Run each crate's own tests, the languages' among them
	$(CARGO_TEST) --lib --bins $(UNIT_TESTS:%=--test %)

test-doc: ## Run the examples in doc comments
	$(CARGO_TEST) --doc

cases: ## Run the policy cases; CASES=TEXT picks the files that have that in their path
	$(CARGO_TEST) --test cli -- every_case_holds

test-cli: ## Run the policy cases and the tests of the commands
	$(CARGO_TEST) $(CLI_TESTS:%=--test %)

test-server: build crane cosign ## Run the tests of `stile serve` on files
	$(CARGO_TEST) $(SERVER_TESTS:%=--test %)

test-cluster: build control-plane helm helm3 kustomize crane cosign ## Run the tests behind an API server, and those with Helm and kustomize
	$(CARGO_TEST) $(CLUSTER_TESTS:%=--test %)

test-availability: build previous control-plane ## Run several replicas through faults and an upgrade
	$(CARGO_TEST) $(AVAILABILITY_TESTS:%=--test %) -- $$([ -e $(OUT)/previous/stile ] || echo --skip upgrade::)
	@[ -e $(OUT)/previous/stile ] || echo "warning: THE UPGRADE TEST WAS NOT RUN, since this checkout lacks the previous release" >&2

previous: build ## Build the previous release from the git history, for the upgrade test
	hack/previous.sh $(OUT) $(CARGO_FLAGS) $(AS_FOR_TESTS)

test-limits: release ## Hold a release build to the time and memory that docs/limits.md gives for a refusal
	STILE_RELEASE_BINARY=$(OUT)/release/stile cargo test $(CARGO_FLAGS) --test server -- limits --include-ignored --test-threads 1 --nocapture

e2e-kind: build ## Run the e2e tests on kind, through the chart; OFFLINE=1 needs no registry, TESTS=NAME picks some
	cargo test $(CARGO_FLAGS) --test cluster --no-run
	hack/kind.sh $(STILE) cargo test $(CARGO_FLAGS) --test cluster -- $(TESTS)

bench: control-plane ## Measure Stile beside its peers; ROWS=cpu,engine and DIALECTS=kyverno pick some, QUICK=1 shortens
	@hack/tools.sh peers
	cargo build --release --locked --package stile-cli --package stile-bench $(FEATURES)
	$(OUT)/release/stile-bench $(if $(ROWS),--rows $(ROWS)) $(if $(DIALECTS),--dialects $(DIALECTS)) $(if $(QUICK),--quick)

bench-micro: ## Run the criterion benchmarks of the engine and the languages; FILTER=NAME picks some
	cargo bench --locked --package stile-cli --package stile-bench $(FEATURES) --bench micro -- $(FILTER)

link-order: control-plane ## Write cli/link-order.ld from the functions that a server runs. Needs valgrind
	@hack/tools.sh peers
	CARGO_PROFILE_RELEASE_STRIP=false cargo build --release --locked --package stile-cli --package stile-bench $(FEATURES)
	hack/link-order.sh $(OUT)/release/stile $(OUT)/release/stile-bench

soak: control-plane ## Check every answer, memory and descriptors under mixed load and changing policies, for MINUTES=10
	cargo build --release --locked --package stile-cli --package stile-bench $(FEATURES)
	$(OUT)/release/stile-bench soak $(if $(MINUTES),--minutes $(MINUTES))

chaos: release control-plane ## Hold two replicas to every policy through WRITES=100000 and a mix of faults; SEED=N repeats a mix
	STILE_RELEASE_BINARY=$(OUT)/release/stile CHAOS_WRITES=$(or $(WRITES),100000) CHAOS_SEED=$(or $(SEED),$$(date +%s)) \
		cargo test $(CARGO_FLAGS) --test availability -- chaos:: --nocapture

fuzz: ## Run each fuzz target for SECONDS=300; TARGET=NAME picks some. Needs cargo-fuzz and a C++ compiler
	hack/fuzz.sh $(or $(SECONDS),300) $(TARGET)

lint: ## Run rustfmt, clippy and shellcheck
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --features stile-fuzz/programs --all-targets -- -D warnings
	@hack/tools.sh shellcheck
	.tools/bin$(STILE_KUBERNETES:%=-%)/shellcheck --external-sources --source-path SCRIPTDIR .ci/run hack/*.sh hack/*/*.sh config/*/*.sh

lint-python: ## Run ruff and mypy on the script that makes the pictures
	@hack/tools.sh ruff mypy
	.tools/bin$(STILE_KUBERNETES:%=-%)/ruff check --no-cache --line-length 120 hack
	.tools/bin$(STILE_KUBERNETES:%=-%)/mypy --strict --cache-dir $(OUT)/mypy hack/pictures/make.py

flags: build ## Write docs/flags.md from the help texts
	$(STILE) reference >docs/flags.md

crds: build ## Write crds/, and the chart's copy, from the types of api/
	hack/crds.sh generate $(STILE)

check-crds: build ## Fail if either is out of date
	hack/crds.sh check $(STILE)

schema: control-plane ## Write the table of Kubernetes' schema from the OpenAPI document of the API server
	cargo build $(CARGO_FLAGS) $(AS_FOR_TESTS) --bin stile-schema
	$(OUT)/debug/stile-schema

manifest: helm ## Write config/stile.yaml from the chart
	hack/chart.sh generate

check-chart: helm ## Lint the chart, and fail if config/stile.yaml is out of date
	hack/chart.sh check

image: $(PROFILE) ## Build the container image $(IMAGE), with nothing pulled
	hack/package.sh image $(PACKAGED) $(IMAGE)

dist: $(PROFILE) ## Write an archive of the binary, the chart and the manual to dist/
	hack/package.sh archive $(PACKAGED)

check-release: build ## Lint the workflows, and make a release in a registry on loopback
	@hack/tools.sh helm crane syft actionlint shellcheck
	hack/check-release.sh $(STILE)

deny: ## Check the dependencies' advisories, licences and sources; CHECKS='licenses sources' picks some
	@hack/tools.sh cargo-deny
	.tools/bin$(STILE_KUBERNETES:%=-%)/cargo-deny --locked check $(CHECKS)

pictures: build ## Make the README's pictures in docs/images. Needs Python 3 and Chromium
	hack/pictures/make.py $(STILE)

# The binary that checks the cluster's policies first: the latest build, unless that is of an earlier version.
LINTER := $(filter-out Cargo.lock,$(firstword $(shell ls -t Cargo.lock $(PACKAGED) $(STILE) 2>/dev/null)))

deploy: kubectl helm $(if $(LINTER),,build) ## Lint the cluster of $KUBECONFIG, then install or upgrade $(IMAGE) there with Helm and $(HELM_FLAGS)
	@LINTER=$(or $(LINTER),$(STILE)) hack/chart.sh deploy $(IMAGE) $(HELM_FLAGS)

undeploy: kubectl helm ## Remove Stile from that cluster, and keep the CRDs and policies
	@hack/chart.sh undeploy

install: kubectl ## Apply the CRDs to the cluster of $KUBECONFIG
	@hack/crds.sh install

uninstall: kubectl ## Remove the CRDs, unless policies exist; FORCE=1 deletes those too
	@hack/crds.sh uninstall

control-plane: kubectl
	@hack/tools.sh control-plane

kubectl helm helm3 kustomize crane cosign:
	@hack/tools.sh $@
