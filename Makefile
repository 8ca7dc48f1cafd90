# build, demo and test need Go and a JDK. For the other targets, .ci/tool finds or installs what they need.

VERSION  ?= $(patsubst v%,%,$(shell git describe --tags --always --dirty 2>/dev/null))
BINARY   := bin/tandem$(shell go env GOEXE)
TSCLIENT := testdata/tsclient

WITH_NODE = node=$$(.ci/tool node) && export PATH="$${node%/*}:$$PATH"

# The packages that have tests for each JDK, or with the tag `all`. For the others, test-all would only repeat test.
WIDER_PACKAGES = $(sort $(dir $(shell grep -rlE 'jvmtest\.Each|^//go:build (.* )?all( |$$)' --include='*_test.go' .)))

.PHONY: build demo test test-all lint bench clean
.NOTPARALLEL:

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o $(BINARY) ./cmd/tandem

demo: build
	@CGO_ENABLED=0 go run -trimpath ./internal/demo -tandem $(BINARY)

test:
	.ci/test ./...

test-all: test $(TSCLIENT)/node_modules
	@$(WITH_NODE) && \
	TANDEM_TEST_JDKS=$${TANDEM_TEST_JDKS:-$$(.ci/tool jdks)} && \
	TANDEM_TEST_KOTLIN=$${TANDEM_TEST_KOTLIN:-$$(.ci/tool kotlin)} && \
	TANDEM_TEST_MAVEN=$${TANDEM_TEST_MAVEN:-$$(.ci/tool maven)} && \
	TANDEM_TEST_MAVEN_REPO=$${TANDEM_TEST_MAVEN_REPO:-$$(.ci/tool maven-repo)} && \
	TANDEM_TEST_GRADLE=$${TANDEM_TEST_GRADLE:-$$(.ci/tool gradle)} && \
	TANDEM_TEST_TOMCAT=$${TANDEM_TEST_TOMCAT:-$$(.ci/tool tomcat)} && \
	export TANDEM_TEST_MAVEN TANDEM_TEST_MAVEN_REPO TANDEM_TEST_GRADLE TANDEM_TEST_TOMCAT && \
	{ .ci/tool frameworks >/dev/null || true; } && \
	H2_JAR=$${H2_JAR:-$$(.ci/tool h2)} && \
	export TANDEM_TEST_JDKS TANDEM_TEST_KOTLIN H2_JAR && echo "JDKs: $$TANDEM_TEST_JDKS" && \
	.ci/test -tags all -timeout 25m $(WIDER_PACKAGES)

lint: $(TSCLIENT)/node_modules
	lint=$$(.ci/tool golangci-lint) && "$$lint" run --allow-serial-runners --build-tags all ./...
	CGO_ENABLED=0 GOOS=windows go vet -tags all ./...
	CGO_ENABLED=0 GOOS=darwin go vet -tags all ./...
	$(WITH_NODE) && cd $(TSCLIENT) && npm run lint

bench: build
	@jdk=$$(.ci/tool jdk 17) && peer=$$(.ci/tool jdb-mcp) && \
	CGO_ENABLED=0 go run -trimpath ./internal/bench -tandem $(BINARY) -jdk "$$jdk" -peer "$$peer"

clean:
	rm -rf bin $(TSCLIENT)/node_modules

$(TSCLIENT)/node_modules: $(TSCLIENT)/package.json $(TSCLIENT)/package-lock.json
	$(WITH_NODE) && cd $(TSCLIENT) && npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
