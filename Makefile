# Every target but check installs what it needs. Tools go in .tools, at these versions.
LINT_VERSION   := 2.12.2
CLIENT_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
	@modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/conformance@0.1.16 bpmn-moddle@10.3.1 bpmn-js@18.33.1
RUST_VERSION   := 1.95.0
NODE_RELEASE   := 22.22.3 c7a10d6816da8eaaa7534dd73c71c6e2b2c391dbbf845e364902d156615dd1b8 \
	cc8bc82b2dd0b595c3b95a4c3c9c8c350907cff011afbdee3d1379e812e1e3e3
EDITOR_PACKAGES := nvim=0.12.2 helix=25.07.1
VSCODE_PACKAGES := code-server=4.114.0
TYPE_PACKAGES := typescript@7.1.2 @types/vscode@1.80.0 @types/node@20.19.0 \
	typescript-api@npm:typescript@6.0.3 vscode-languageserver-protocol@3.17.5

LINT   := .tools/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
# Each of these is made anew when this file changes.
CLIENTS := .tools/clients/package.json
NODE    := .tools/node/bin/node
EDITORS := .tools/editors/bin/nvim
VSCODE  := .tools/editors/bin/code-server
PEERS   := .tools/peers/package.json
# Not the link in .bin, which typescript-api claims too.
TSC     := .tools/types/node_modules/typescript/bin/tsc

export PATH := $(CURDIR)/.tools/path:$(PATH)

# The shell finds it, since make looks a command up on the PATH that it was started with.
NPM := exec npm install --no-audit --no-fund --no-update-notifier --prefix

# Tests keep their engines apart from the user's own, which `make run` uses.
TEST_ENV = SEXTANT_ENGINES="$${SEXTANT_ENGINES:-$$PWD/.tools/engines}" SEXTANT_TEST_CLIENTS="$$PWD/$(dir $(CLIENTS))" \
	SEXTANT_TEST_EDITORS="$$PWD/$(dir $(EDITORS))" SEXTANT_TEST_NODE="$$PWD/$(NODE)"

# These are tested without the race detector, which would compile Fyne once more.
GUI_PACKAGES := ^sextant/(app/ui|app/launch|assets|cmd|e2e)(/|$$)
# So are these, which make one call at a time: the scripts, and the tests of huge arguments, of lists and of diagrams.
SERIAL_TESTS := ^TestScripts$$|Echoes.*Huge|IsAcceptedBack|Models
TEST_FLAGS   := -count=1 -timeout=30m

# What the tests of each language need: engines, and Debian packages as a group of scripts/system-packages.
LANGUAGES          := java kotlin go python typescript rust cpp
ENGINES_java       := java gradle
ENGINES_kotlin     := java gradle
ENGINES_go         := go dlv
ENGINES_python     := python pyright coverage debugpy uv
ENGINES_typescript := typescript vue-svelte c8
ENGINES_rust       := rust lldb-dap llvm-cov
ENGINES_cpp        := cpp lldb-dap
# The user's own Rust toolchains are hidden, so that nothing is added to them.
INSTALL_ENGINES     = $(TEST_ENV) SEXTANT_HOME="$$PWD/.tools/home" RUSTUP_HOME="$$PWD/.tools/home/rustup" \
	bin/sextant-nogui engines install ast-grep
# Go's tests also have a module for a later release than go.mod's, which has a gopls of its own.
INSTALL_NEWER_GO    = GOTOOLCHAIN=go1.27.3 $(INSTALL_ENGINES) go

# The steps of a target depend on their order, and each uses every core.
.NOTPARALLEL:
.PHONY: run build build-nogui dist check test test-lang test-long test-browser soak trial fuzz bench lint cross docs
.PHONY: test-setup test-programs

# Starts the tray app, or the server alone where there is no display.
ifeq ($(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname)),)
run: build-nogui
	bin/sextant-nogui serve $(ARGS)
else
run: build
	bin/sextant $(ARGS)
endif

build:
	scripts/system-packages build
	go build -o bin/sextant ./cmd/sextant

build-nogui:
	CGO_ENABLED=0 go build -tags nogui -o bin/sextant-nogui ./cmd/sextant

# Puts the packages in dist. PARTS chooses among them, and VERSION names them: see packaging/build.
dist:
	scripts/system-packages dist
	packaging/build $(PARTS)

# Vet, and the tests that need no engine and no GUI. It installs nothing, and reuses cached test results.
check:
	go vet -tags nogui ./...
	go test -tags nogui -short -skip RealEngines $$(go list -tags nogui ./... | grep -v '^sextant/e2e$$')

# The suite for the language L, with only its engines installed. RUN narrows it, as in RUN=TestScripts/go/calls.
test-lang: build-nogui
	$(if $(ENGINES_$(L)),,$(error Set L to one of: $(LANGUAGES)))
	scripts/system-packages test-$(L)
	$(if $(filter rust,$(L)),scripts/test-program rust $(RUST_VERSION))
	$(if $(filter rust cpp,$(L)),scripts/test-program lldb)
	$(INSTALL_ENGINES) $(ENGINES_$(L))
	$(if $(filter go,$(L)),$(INSTALL_NEWER_GO))
	$(TEST_ENV) SEXTANT_TEST_LANGUAGE=$(L) go test $(TEST_FLAGS) -tags nogui -run '$(RUN)' ./internal/suite $(ARGS)

# The builds in tests are too short to gain from Java's second compiler, which would take a core.
test: export GRADLE_OPTS += -Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1
test: export MAVEN_OPTS += -XX:TieredStopAtLevel=1
test: test-setup lint cross
	$(TEST_ENV) go test $(TEST_FLAGS) -race -skip '$(SERIAL_TESTS)' $$(go list ./... | grep -Ev '$(GUI_PACKAGES)')
	$(TEST_ENV) go test $(TEST_FLAGS) -run '$(SERIAL_TESTS)' ./internal/suite
	$(TEST_ENV) go test $(TEST_FLAGS) $$(go list ./... | grep -E '$(GUI_PACKAGES)')

# The same tests, with their long loops at full length, the scripts named *-long, and all shared tests for Kotlin.
test-long: test-setup
	$(TEST_ENV) SEXTANT_TEST_LONG=1 go test -count=1 -timeout=3h ./...

# What needs Chromium: the VS Code extension in code-server, and diagrams in bpmn-js. It leaves screenshots in .tools/pictures.
test-browser: test-setup $(VSCODE)
	scripts/system-packages browser
	mkdir -p .tools/pictures
	$(TEST_ENV) SEXTANT_TEST_PICTURES="$$PWD/.tools/pictures" go test $(TEST_FLAGS) -run 'EveryTool|Models' ./internal/suite
	$(TEST_ENV) SEXTANT_TEST_PICTURES="$$PWD/.tools/pictures" go test $(TEST_FLAGS) -tags browser -run InABrowser ./e2e

# With REPO, a Go module, a Maven project or SQLAlchemy, Sextant and its peers are measured on a copy of that. Without, Sextant's own benchmarks run.
# RUN narrows either. SYMBOL adds the times after a sleep, and with BASELINE, another build of Sextant, a search against that.
ifdef REPO
bench: test-setup $(PEERS)
	$(TEST_ENV) SEXTANT_BENCH_REPO="$(abspath $(REPO))" SEXTANT_BENCH_PEERS="$$PWD/$(dir $(PEERS))" SEXTANT_BENCH_PROGRAM="$$PWD/bin/sextant-nogui" \
		SEXTANT_BENCH_SYMBOL="$$SYMBOL" SEXTANT_BENCH_BASELINE="$(abspath $(BASELINE))" SEXTANT_BENCH_ROUNDS="$(ROUNDS)" \
		go test -tags peers -count=1 -timeout=3h -v -run '$(RUN)' ./internal/bench
else
bench: test-setup
	$(TEST_ENV) go test -p=1 -run='^$$' -bench='$(or $(RUN),.)' -benchmem -timeout=2h ./...
endif

# 16 clients for 10 minutes, or for SEXTANT_SOAK, while engines are killed and frozen, and then 4 minutes of files that come and go.
# Then 30 rounds of renames beside a busy editor, with worktrees and kills. RACE=-race adds the detector to the first two.
soak: test-setup
	$(TEST_ENV) go test -tags soak $(RACE) -count=1 -timeout=3h -run Soak -v ./internal/suite
	$(TEST_ENV) SEXTANT_SOAK_ROUNDS=30 go test -count=1 -timeout=3h -run Soak -v ./e2e

# Random searches, renames and deletions in the git repository REPO, each judged by its own tests and then undone,
# and get_problems against its own compiler or type checker. It runs the project's code.
# CHECK replaces the build and test command, COMPILE the compiler's, and EDITS the number of 60. RUN narrows it.
trial: build-nogui
	$(if $(REPO),,$(error Set REPO to a git repository whose dependencies are installed))
	$(INSTALL_ENGINES) $(foreach language,$(LANGUAGES),$(firstword $(ENGINES_$(language))))
	$(TEST_ENV) SEXTANT_TRIAL_REPO="$(abspath $(REPO))" SEXTANT_TRIAL_CHECK="$$CHECK" SEXTANT_TRIAL_COMPILE="$$COMPILE" SEXTANT_TRIAL_EDITS="$(EDITS)" \
		go test -tags nogui -count=1 -timeout=6h -v -run '$(or $(RUN),InARepository|TestTrial)' ./internal/suite

# `make test` runs only the seeds. An input that fails is saved as one more.
FUZZ_TIME := 30s
fuzz:
	git grep -o '^func Fuzz\w*' -- '*_test.go' | while read -r file name; do \
		go test -run='^$$' -fuzz="^$$name$$" -fuzztime=$(FUZZ_TIME) "./$$(dirname "$$file")" || exit; done

# A cache that is shared with another checkout gives findings under its paths, which no exclusion fits.
lint: $(LINT)
	scripts/system-packages build
	GOLANGCI_LINT_CACHE="$$PWD/.tools/lint-cache" $(LINT) run --build-tags browser,soak,peers ./...
	go vet -tags browser,soak,peers ./...
	cd examples/unused && GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" ../../$(LINT) run ./... && go vet ./...
	scripts/check-links
	$(MAKE) --no-print-directory $(TSC)
	$(TSC) --noEmit --allowJs --checkJs --strict --skipLibCheck --module node16 --typeRoots .tools/types/node_modules/@types --types node,vscode assets/editors/vscode/*.js
	$(TSC) --project internal/backend/typescript/adapter

# Type-checks the code for macOS and Windows, with the GUI and the tests.
cross:
	go run ./scripts/typecheck darwin/arm64 windows/amd64

docs:
	go generate ./tools

# Sextant is compiled while the downloads that do not need it go on.
test-setup:
	$(MAKE) --no-print-directory build-nogui & $(MAKE) --no-print-directory test-programs; status=$$?; wait $$! && exit $$status
	$(INSTALL_ENGINES) $(foreach language,$(LANGUAGES),$(ENGINES_$(language)))
	$(INSTALL_NEWER_GO)

test-programs:
	scripts/system-packages test
	scripts/test-program rust $(RUST_VERSION)
	scripts/test-program lldb
	$(MAKE) --no-print-directory $(CLIENTS) $(EDITORS)

$(LINT):
	scripts/test-program lint $(LINT_VERSION)

$(NODE): Makefile
	scripts/test-program node $(NODE_RELEASE)
	touch $@

$(EDITORS): Makefile
	scripts/test-program editors $(EDITOR_PACKAGES)
	touch -c $@

$(VSCODE): Makefile
	scripts/test-program editors $(VSCODE_PACKAGES)
	touch -c $@

$(PEERS): Makefile
	python3 -m venv $(@D)/serena
	$(@D)/serena/bin/pip install --quiet --disable-pip-version-check serena-agent==2.1.0
	$(NPM) $(@D) cclsp@0.7.0
	touch $@

$(TSC): Makefile | $(NODE)
	$(NPM) .tools/types $(TYPE_PACKAGES)
	touch $@

$(CLIENTS): Makefile | $(NODE)
	$(NPM) $(@D) $(CLIENT_PACKAGES)
	touch $@
