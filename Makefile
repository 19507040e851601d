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

.PHONY: help build debug release demo run test test-limits e2e-kind lint crds check-crds schema manifest check-chart image dist
.PHONY: deploy undeploy install uninstall previous control-plane kubectl helm helm3 bench bench-micro soak chaos fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile

build: ## Build target/debug/stile
	cargo build $(CARGO_FLAGS)

debug: build

release: ## Build target/release/stile
	cargo build --release --locked --package stile-cli $(FEATURES)

demo: build control-plane ## Show Stile patching and refusing, on a throw-away control plane
	@$(OUT)/debug/stile-demo

run: build control-plane ## Keep that control plane and Stile running, and print the KUBECONFIG
	@$(OUT)/debug/stile-demo --keep-running

test: build previous control-plane helm helm3 ## Run the unit, CLI and e2e tests; KUBERNETES=1.30.3 runs them on that version
	cargo test $(CARGO_FLAGS) --no-fail-fast -- $$([ -e $(OUT)/previous/stile ] || echo --skip upgrade::)
	@[ -e $(OUT)/previous/stile ] || echo "warning: THE UPGRADE TEST WAS NOT RUN, since this checkout lacks the previous release" >&2

previous: build ## Build the previous release from the git history, for the upgrade test
	hack/previous.sh $(OUT) $(CARGO_FLAGS)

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
	.tools/bin$(STILE_KUBERNETES:%=-%)/shellcheck --external-sources --source-path SCRIPTDIR .ci/run hack/*.sh hack/*/*.sh

crds: build ## Write crds/, and the chart's copy, from the types of api/
	hack/crds.sh generate $(STILE)

check-crds: build ## Fail if either is out of date
	hack/crds.sh check $(STILE)

schema: build control-plane ## Write the table of Kubernetes' schema from the OpenAPI document of the API server
	$(OUT)/debug/stile-schema

manifest: helm ## Write config/stile.yaml from the chart
	hack/chart.sh generate

check-chart: helm ## Lint the chart, and fail if config/stile.yaml is out of date
	hack/chart.sh check

image: $(PROFILE) ## Build the container image $(IMAGE), with nothing pulled
	hack/package.sh image $(PACKAGED) $(IMAGE)

dist: $(PROFILE) ## Write an archive of the binary, the chart and the manual to dist/
	hack/package.sh archive $(PACKAGED)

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

kubectl helm helm3:
	@hack/tools.sh $@
