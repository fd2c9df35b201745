# A file that uses most of the syntax, and whose listing must run nothing.

RAN := $(shell touch ran)
BIN = app
TOOLS := fmt
TOOLS += vet
export URL ?= http://host:80/a
override FLAGS += -x
.DEFAULT_GOAL := all
$(info not: a rule)

define TEMPLATE
fake: inside
	echo no
endef

include mk/*.mk
-include missing.mk

##@ A heading

all: $(BIN) test ## Builds and tests

# Runs the tests,
# all of them
.PHONY: test
test: export CI = 1
test:
	@./show $(WHAT)

## clean: Removes what was built
clean::
	rm -f a \
	  b: c
	rm -f d

$(BIN): ; touch $@
$(TOOLS): # Checks the source
	go $@

one \
  two: ## A pair
ifdef CI
	echo ci
else
	echo local
endif

a.o b.o: %.o: %.c
	cc $<

%.x: %.y
	convert $<
.c.s:
	cc -S $<
_private:
	echo private
only-a-variable: X = 1
