# `make help` lists the targets and settings.
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
# How many states clang-tidy's analyser explores in each function. This is its own default.
LINT_STATES ?= 225000

ifeq ($(MAKELEVEL)$(filter clean -j%,$(MAKECMDGOALS) $(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
LANGUAGE := -std=c11 -D_POSIX_C_SOURCE=200809L -I.
LIBRARIES := -lz3 -lyaml -ljansson -lmd -lutf8proc -liberty -lelf -lzstd -llz4 -lm -ldl
ifdef Z3_PREFIX
LANGUAGE += -isystem $(Z3_PREFIX)/include
LIBRARIES := -L$(Z3_PREFIX)/lib -Wl,-rpath,$(abspath $(Z3_PREFIX))/lib $(LIBRARIES)
endif
# The interpreter's loops over lanes gain from vectors, which -O2 alone seldom uses.
COMPILE := $(CC) $(LANGUAGE) $(WARNINGS) -pthread -ftree-vectorize $(CPPFLAGS) $(CFLAGS)
# The build id is part of every cache key.
LINK := $(CC) -pthread $(CFLAGS) -Wl,--build-id -Wl,--as-needed $(LDFLAGS)

sources_in = $(sort $(wildcard $(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c)))
objects_of = $(1:%.c=$(BUILD)/%.o)

LIBRARY_SOURCES := $(call sources_in,base model reader encoder runner report)
BUNDLE_SOURCES := $(wildcard cli/bundle/*.c)
PROGRAM_SOURCES := $(filter-out $(BUNDLE_SOURCES),$(call sources_in,cli))
UNIT_SOURCES := $(sort $(wildcard tests/unit/test_*.c))
SUPPORT_SOURCES := $(filter-out $(UNIT_SOURCES),$(call sources_in,tests/unit))
ALL_SOURCES := $(sort $(LIBRARY_SOURCES) $(PROGRAM_SOURCES) $(BUNDLE_SOURCES) $(SUPPORT_SOURCES) $(call sources_in,shims tests))
ALL_HEADERS := $(wildcard $(addsuffix *.h,$(sort $(dir $(ALL_SOURCES)))))

LIBRARY := $(BUILD)/libtileverify.a
PROGRAM := $(BUILD)/tileverify
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
SCRIPT_TESTS := $(sort $(wildcard tests/cli/test_*))
STAND_IN_DRIVER := $(BUILD)/tests/stand-in/libcuda.so.1
export TILEVERIFY := $(abspath $(PROGRAM))

.PHONY: all verify test corpus bench evidence recheck install uninstall clean format lint help FORCE

all: $(PROGRAM) ## build the program

verify: $(PROGRAM) ## prove the kernel library
	$(PROGRAM) --strict kernels/*.tir kernels/*.ttir kernels/*.pair

test: $(PROGRAM) $(STAND_IN_DRIVER) $(UNIT_TESTS) ## run every test; ONLY=WORD picks those whose file name has that word
	@tests/run.sh $(foreach test,$(UNIT_TESTS) $(SCRIPT_TESTS),$(if $(findstring $(or $(ONLY),test_),$(notdir $(test))),$(test)))

corpus: $(PROGRAM) | $(BUILD)/test-packages ## score CORPUS=DIR; ONLY=WORD picks stems, FLAGS go to tileverify
	@scripts/score.py '$(or $(CORPUS),tests/corpus)' --match='$(ONLY)' --flags='$(FLAGS)' $(if $(REPLAY),--replay)

bench: $(PROGRAM) | $(BUILD)/test-packages ## time CORPUS=DIR beside RELEASE=PROGRAM and the assembler, which is fetched unless TILEIRAS names it
	$(if $(TILEIRAS),,@$(MAKE) $(COMPILERS)/installed)
	@scripts/bench.py '$(or $(CORPUS),tests/corpus)' --tileiras '$(or $(TILEIRAS),$(TOOLKIT)/bin/tileiras)' --release='$(RELEASE)'

evidence: $(PROGRAM) ## write the reports in proofs/ and the traces in counterexamples/ again
	@scripts/evidence.sh

recheck: $(PROGRAM) ## check the library's certificates, and have cvc5 confirm their arithmetic and the lemmas in proofs/
	@scripts/require.sh cvc5
	@$(RM) -r $(BUILD)/recheck
	@$(PROGRAM) --no-settings --quiet --timeout 600 --proofs $(BUILD)/recheck kernels/*.tir kernels/*.ttir kernels/*.pair
	@$(PROGRAM) recheck --timeout 600 --export $(BUILD)/recheck $(BUILD)/recheck > $(BUILD)/recheck/log || \
	    { grep -v -e '^ ' -e ': holds' $(BUILD)/recheck/log; false; }
	@echo "$$(grep -c ': holds' $(BUILD)/recheck/log) certificates hold"
	@scripts/recheck.sh $(BUILD)/recheck proofs

MANUALS := man:share/man/man1/tileverify.1 bash:share/bash-completion/completions/tileverify \
    zsh:share/zsh/site-functions/_tileverify fish:share/fish/vendor_completions.d/tileverify.fish

install: $(PROGRAM) ## install the program, its man page and shell completion under PREFIX
	install -D -s -m 755 $(PROGRAM) '$(DESTDIR)$(PREFIX)/bin/tileverify'
	install -m 755 $(PROGRAM)-bundle '$(DESTDIR)$(PREFIX)/bin/tileverify-bundle'
	@for manual in $(MANUALS); do \
	    $(PROGRAM) manual $${manual%:*} > $(BUILD)/manual && \
	    install -v -D -m 644 $(BUILD)/manual '$(DESTDIR)$(PREFIX)'/$${manual#*:} || exit; \
	done

uninstall: ## remove those
	$(RM) $(foreach file,bin/tileverify bin/tileverify-bundle $(MANUALS),'$(DESTDIR)$(PREFIX)/$(lastword $(subst :, ,$(file)))')

format: ## lay out all C
	clang-format -i $(ALL_SOURCES) $(ALL_HEADERS)

lint: $(ALL_SOURCES:%.c=$(BUILD)/%.tidy) ## run clang-format and clang-tidy over all C
	@clang-format --dry-run --Werror $(ALL_SOURCES) $(ALL_HEADERS)

clean: ## remove what was built
	$(RM) -r $(BUILD)

help: ## list the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-12s %s\n", $$1, $$2 }' $(filter-out %.d,$(MAKEFILE_LIST))
	@echo 'Settings: BUILD=DIR, CC, CFLAGS, PREFIX, DESTDIR, and Z3_PREFIX=DIR for a Z3 in DIR/include and DIR/lib.'

# Changes only when the commands do, which rebuilds everything.
$(BUILD)/commands: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LINK) $(LIBRARIES)' | cmp -s - $@ || { \
	    CC='$(CC)' scripts/require.sh gcc $(if $(Z3_PREFIX),,libz3-dev) libyaml-dev libjansson-dev libmd-dev libutf8proc-dev \
	        libiberty-dev libelf-dev libzstd-dev liblz4-dev && \
	    echo '$(COMPILE) $(LINK) $(LIBRARIES)' > $@; }

$(BUILD)/test-packages: | $(BUILD)/commands
	@CC='$(CC)' scripts/require.sh pkg-config check python3 cvc5 && touch $@

$(call objects_of,$(call sources_in,tests)): | $(BUILD)/test-packages

$(BUILD)/%.o: %.c $(BUILD)/commands
	@mkdir -p $(@D)
	@echo 'compile $<'
	@$(COMPILE) -MMD -MP -MT '$@ $(@:.o=.tidy)' -c $< -o $@

$(BUILD)/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D)
	@echo 'clang-tidy $<'
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -Xclang -analyzer-config -Xclang max-nodes=$(LINT_STATES) \
	    > $@ 2>&1 || { cat $@; false; }

$(LIBRARY): $(call objects_of,$(LIBRARY_SOURCES))
$(BUILD)/tests/libsupport.a: $(call objects_of,$(SUPPORT_SOURCES))
$(BUILD)/%.a:
	@$(RM) $@
	@$(AR) rcs $@ $^

# A bundle carries this program to machines that have none of our libraries.
$(PROGRAM)-bundle: $(call objects_of,$(BUNDLE_SOURCES) cli/files.c) $(LIBRARY)
	@echo 'link $@'
	@$(LINK) -s $^ -l:libmd.a -l:libutf8proc.a -lm -ldl -o $@

# A wheel has its libraries in lib/tileverify. With the whole archive, a name that is defined twice is an error.
$(PROGRAM): $(call objects_of,$(PROGRAM_SOURCES)) $(BUILD)/shims/embedded.o $(LIBRARY) | $(PROGRAM)-bundle
	@echo 'link $@'
	@$(LINK) -Wl,--whole-archive $^ -Wl,--no-whole-archive $(LIBRARIES) -Wl,-rpath,'$$ORIGIN/../lib/tileverify' -o $@

# Python loads it too, which a sanitizer does not allow.
$(STAND_IN_DRIVER): tests/driver/stand_in.c $(BUILD)/commands
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(filter-out -fsanitize=%,$(COMPILE)) -shared -fPIC $< -o $@

$(UNIT_TESTS): %: %.o $(BUILD)/tests/libsupport.a $(LIBRARY)
	@echo 'link $@'
	@$(LINK) $^ $(LIBRARIES) $$(pkg-config --libs check) -o $@

include kernels/kernels.mk
include shims/shims.mk
include tests/fuzz/fuzz.mk
include tests/soak/soak.mk
include tests/litmus/litmus.mk
include tests/planted/planted.mk

-include $(ALL_SOURCES:%.c=$(BUILD)/%.d)
