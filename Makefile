# "make test" needs only Go. It installs the programs that the tests drive, or names them.
GOLANGCI_LINT_VERSION := 2.12.2
TOOLS := $(CURDIR)/.cache/tools
export PATH := $(PATH):$(TOOLS)/bin

# The race detector needs a C compiler, which the product does not.
RACE := $(shell [ "$$(go env CGO_ENABLED)" = 1 ] && command -v "$$(go env CC)" >/dev/null && echo -race)

.PHONY: build test test-compile test-unraced test-raced test-macview test-iterm test-windows lint docs bench fuzz

build:
	CGO_ENABLED=0 go build -o termbridge .

# Go cannot tell that a test runs a binary which has changed, so no result is reused. "make lint" runs go vet.
GO_TEST := TERMBRIDGE_TEST_RACE=$(or $(TERMBRIDGE_TEST_RACE),$(if $(RACE),checked)) go test -count=1 -vet=off -p 1 -timeout 15m

# The race detector has nothing to find in these tests' own processes: e2e only calls
# the binary, which is built with it, and the others start no goroutine.
UNRACED := $(addprefix ./internal/,test/e2e text/excerpt guard/mask guard/rules text/screen)
RACED = $(filter-out termbridge/iterm $(UNRACED:.%=termbridge%),$(shell go list ./...))

# Tests mostly wait on shells, so more run at once than there are cores: about as many as keep two busy.
# Many more would starve a shell past the product's own time limits.
test:
	.ci/test-programs
	$(MAKE) --no-print-directory test-compile
	$(MAKE) --no-print-directory --keep-going --jobs 2 test-unraced test-raced test-macview TERMBRIDGE_TEST_RUN=$$$$.$$(date +%s)

# Go commands that run side by side would each compile the same packages, and beside tests that have begun.
COMPILE := go list -buildvcs=false -export -deps -f '{{""}}'
test-compile:
	@$(COMPILE) -test $(UNRACED) && $(COMPILE) ./...
	@$(COMPILE) -test $(RACE) $(RACED)
	@$(COMPILE) -tags macview . && $(COMPILE) -tags macview -test $(RACE) ./iterm ./internal/test/testenv/leakcheck

test-unraced:
	@$(GO_TEST) -parallel 9 $(UNRACED)

# The detector would sleep for a second at the end of each package.
test-raced:
	@GORACE=atexit_sleep_ms=0 $(GO_TEST) -parallel 3 $(RACE) $(RACED)

# These tests drive panes from their own process, which must see a job as macOS does.
test-macview:
	@$(GO_TEST) -parallel 3 $(RACE) -tags macview ./iterm

# On a Mac with iTerm2. It opens windows of its own, one at a time; leave the keyboard alone meanwhile.
test-iterm:
	@[ "$$(uname)" = Darwin ] || { echo "test-iterm drives the real iTerm2, so it needs a Mac; make test uses a stand-in" >&2; exit 1; }
	TERMBRIDGE_TEST_ITERM=1 go test -count=1 -parallel 1 -timeout 30m -v -run '^TestContract' ./internal/test/e2e

test-windows:
	.ci/windows

# It compiles the source and the tests for each system, and includes go vet. Compiling is most of the cost,
# so Linux and Windows share that with their tests, and macOS is left unoptimised.
lint: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint
	GOOS=darwin CGO_ENABLED=0 GOFLAGS="$$GOFLAGS '-gcflags=all=-N -l'" $< run ./...
	GOOS=windows $< run ./...
	export GOOS=linux GOFLAGS="$$GOFLAGS $(RACE)" && $< run ./... && go vet -tags macview ./internal/sys/tty

# Building it takes minutes, so conda-forge's build comes first.
$(TOOLS)/golangci-lint-%/bin/golangci-lint:
	micromamba create --yes --quiet --prefix $(TOOLS)/golangci-lint-$* --override-channels --channel conda-forge golangci-lint=$* || \
		GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*

docs:
	go test ./tools -run TestToolsPage -update

bench:
	.ci/bench

fuzz:
	@for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $${FUZZTIME:-20s} || exit 1; done; done

include packaging/packaging.mk
