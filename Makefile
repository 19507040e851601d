TARGET := $(or $(CARGO_TARGET_DIR),target)
STILE := $(TARGET)/debug/stile

# Without OpenSSL's headers, it is built from source.
FEATURES := $(shell [ -n "$$OPENSSL_DIR" ] || pkg-config --exists openssl 2>/dev/null || echo --features stile-cli/vendored-openssl)
# Always the whole workspace, so that every target shares one build of the dependencies.
CARGO_FLAGS := --workspace --locked $(FEATURES)

.PHONY: help build release demo run test lint crds check-crds install uninstall control-plane kubectl

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile

build: ## Build target/debug/stile
	cargo build $(CARGO_FLAGS)

release: ## Build target/release/stile
	cargo build --release --locked --package stile-cli $(FEATURES)

demo: build control-plane ## Show Stile patching and refusing, on a throw-away control plane
	@$(TARGET)/debug/stile-demo

run: build control-plane ## Keep that control plane and Stile running, and print the KUBECONFIG
	@$(TARGET)/debug/stile-demo --keep-running

test: build control-plane ## Run the unit, CLI and e2e tests
	cargo test $(CARGO_FLAGS)

lint: ## Run rustfmt, clippy and shellcheck
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings
	@hack/tools.sh shellcheck
	.tools/bin/shellcheck .ci/run hack/*.sh

crds: build ## Write crds/ from the types of api/
	hack/crds.sh generate $(STILE)

check-crds: build ## Fail if crds/ is out of date
	hack/crds.sh check $(STILE)

install: kubectl ## Apply the CRDs to the cluster of $KUBECONFIG
	@hack/crds.sh install

uninstall: kubectl ## Remove the CRDs, unless policies exist; FORCE=1 deletes those too
	@hack/crds.sh uninstall

control-plane: kubectl
	@hack/tools.sh control-plane

kubectl:
	@hack/tools.sh kubectl
