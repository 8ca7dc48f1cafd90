# build, demo and test need Go and a JDK. For the other targets, .ci/tool finds or installs what they need.

BINARY    := bin/tandem$(shell go env GOEXE)
OUTCOMES  := bin/test-outcomes
TSCLIENT  := testdata/tsclient
WEB       := testdata/web
EXTENSION := vscode-extension
LAUNCHER  := internal/dist/npm
JSPROBE   := internal/js/probe/runtime
JSPRELOAD := internal/js/preload
JSPAGE    := internal/js/patch/page

# The tool runs on this machine, whatever it builds for. Without VERSION, it takes the version from git.
DIST = env GOOS= GOARCH= CGO_ENABLED=0 go run -trimpath ./internal/dist -version '$(VERSION)'
NODE = .ci/with node --
NPM  = $(NODE) npm

# `make vsix GOOS=darwin GOARCH=arm64` packs for another platform. VS Code has its own names for some of Go's.
GOOS   ?= $(shell go env GOOS)
GOARCH ?= $(shell go env GOARCH)
TARGET  = $(GOOS:windows=win32)-$(GOARCH:amd64=x64)
VSIX    = dist/tandem-$(TARGET).vsix

tests_with = $(shell grep -rlE '$(1)' --include='*_test.go' --exclude-dir=node_modules .)
TAG_LINE := ^//go:build (.* )?all( |$$)
TAGGED_TESTS = $(call tests_with,$(TAG_LINE))

# The packages that have tests for each JDK, or with the tag `all`. For the others, test-all would only repeat test.
WIDER_PACKAGES = $(sort $(dir $(call tests_with,jvmtest\.Each) $(TAGGED_TESTS)))

# These go first, since their tests wait out time limits, and at the end would leave the cores idle.
WAITING = ./mcp

# What the tests of test-all look for, as .ci/with names it.
WIDER_NEEDS = node node22 debugpy jdks kotlin maven gradle tomcat frameworks h2 guava jacoco nvim helix chromium namespaces

.PHONY: build vsix dist demo tools test test-all test-vscode screenshots lint bench soak fuzz clean
.NOTPARALLEL:

build:
	$(DIST) -platforms $(GOOS)/$(GOARCH) binary $(BINARY)

vsix: $(EXTENSION)/node_modules
	$(NODE) $(DIST) -platforms $(GOOS)/$(GOARCH) vsix '$(VSIX)'

# All six platforms, or some: `make dist PLATFORMS='linux/amd64 darwin/arm64'`.
dist: $(EXTENSION)/node_modules
	$(NODE) $(DIST) -platforms '$(PLATFORMS)' all dist

demo: build
	@CGO_ENABLED=0 go run -trimpath ./internal/demo -tandem $(BINARY)

# Installs at once all that lint and test-all would install as they go.
tools: $(TSCLIENT)/node_modules $(WEB)/node_modules $(EXTENSION)/node_modules
	.ci/with vscode $(WIDER_NEEDS) -- true
	for tool in golangci-lint luacheck lua-language-server ruff mypy; do .ci/tool $$tool || exit; done

test:
	@mkdir -p $(dir $(OUTCOMES))
	OUTCOMES=$(OUTCOMES) .ci/test $(WAITING) ./...

# `test` has had the race detector. With it, the five JDKs take too long for CI; `make test-all RACE=on` keeps it.
# What `test` has passed is not run again, nor what SKIP matches.
test-all: test $(TSCLIENT)/node_modules $(WEB)/node_modules test-vscode
	repeats=$$(.ci/repeats $(OUTCOMES) $(TAGGED_TESTS)) && \
	RACE=$(or $(RACE),off) .ci/with $(WIDER_NEEDS) -- .ci/test -tags all -timeout 25m -skip "$$repeats$${SKIP:+|$$SKIP}" $(WAITING) $(WIDER_PACKAGES)

test-vscode: vsix
	$(NPM) --prefix $(EXTENSION) test
	TANDEM_VSIX=$(VSIX) .ci/with node vscode debugpy -- npm --prefix $(EXTENSION) run test:e2e

screenshots: vsix
	cd $(EXTENSION) && TANDEM_VSIX=$(VSIX) ../.ci/with node vscode -- node --import tsx test/e2e/screenshots.ts

lint: $(TSCLIENT)/node_modules $(WEB)/node_modules $(EXTENSION)/node_modules
	lint=$$(.ci/tool golangci-lint) && CGO_ENABLED=0 "$$lint" run --allow-serial-runners --build-tags all ./...
	CGO_ENABLED=0 GOOS=windows go vet -tags all ./...
	CGO_ENABLED=0 GOOS=darwin go vet -tags all ./...
	$(NPM) --prefix $(TSCLIENT) run lint
	$(NPM) --prefix $(EXTENSION) run typecheck
	$(NPM) --prefix $(EXTENSION) run lint
	$(NODE) $(EXTENSION)/node_modules/.bin/tsc --project $(LAUNCHER)
	$(NODE) $(EXTENSION)/node_modules/.bin/tsc --project $(JSPROBE)
	$(NODE) $(EXTENSION)/node_modules/.bin/tsc --project $(JSPRELOAD)
	$(NODE) $(EXTENSION)/node_modules/.bin/tsc --project $(JSPAGE)
	$(NODE) $(EXTENSION)/node_modules/.bin/eslint --config $(EXTENSION)/eslint.config.mjs --max-warnings 0 $(LAUNCHER) $(JSPROBE) $(JSPRELOAD) $(JSPAGE)
	$(NODE) $(EXTENSION)/node_modules/.bin/tsc --project $(WEB)
	$(NODE) $(EXTENSION)/node_modules/.bin/eslint --config $(EXTENSION)/eslint.config.mjs --max-warnings 0 $(WEB)
	.ci/lint-lua
	.ci/lint-python

# Only the tools that the chosen measurements need are looked for: $(call for,NAMES,TOOL).
comma := ,
CHOSEN = $(subst $(comma), ,$(or $(ONLY),jvm tomcat python node))
for = $(if $(filter $(1),$(CHOSEN)),$(2))
ON_JVM = $(filter-out python node,$(CHOSEN))

bench: build
	@$(call for,$(ON_JVM),jdk=$$(.ci/tool jdk 17) && newjdk=$$(.ci/tool jdk 21) && peer=$$(.ci/tool jdb-mcp) &&) \
	tomcat=$(call for,tomcat,$${TANDEM_TEST_TOMCAT:-$$(.ci/tool tomcat)}) && \
	nodes=$(call for,node,$$(.ci/tool node):$${TANDEM_TEST_NODE22:-$$(.ci/tool node22)}) && \
	CGO_ENABLED=0 .ci/with $(call for,python,debugpy) -- go run -trimpath ./internal/bench -tandem $(BINARY) \
		-jdk "$$jdk" -new-jdk "$$newjdk" -peer "$$peer" -tomcat "$$tomcat" -nodes "$$nodes"

# `make soak FAULTS=50 SEED=7` repeats a run. Without SEED, the test picks one and prints it.
FAULTS ?= 1000
soak:
	TANDEM_SOAK_FAULTS=$(FAULTS) TANDEM_SOAK_SEED=$(SEED) go test -tags all -run '^TestSoak$$' -count 1 -timeout 0 -v ./internal/e2e/soak

# Go fuzzes one function at a time.
FUZZTIME ?= 30s
fuzz:
	@grep -rE '^func Fuzz' --include='*_test.go' --exclude-dir=node_modules . | \
	sed -E 's|/[^/:]*:func (Fuzz[A-Za-z0-9_]*).*| \1|' | sort | while read -r package name; do \
		echo "== $$package $$name"; \
		go test -tags all -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) "$$package" </dev/null || exit; \
	done

clean:
	rm -rf bin dist $(TSCLIENT)/node_modules $(WEB)/node_modules $(EXTENSION)/node_modules $(EXTENSION)/dist

%/node_modules: %/package-lock.json
	$(NPM) --prefix $* ci --ignore-scripts --no-audit --no-fund
	@touch $@
