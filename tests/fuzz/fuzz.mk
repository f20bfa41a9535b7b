# Each fuzz_NAME.c here is a libFuzzer target. It starts from the files in FUZZ_SEEDS_NAME, and what it learns is kept
# in $(BUILD)/fuzz/corpus/NAME. An input that fails is saved as $(BUILD)/fuzz/NAME-*.
FUZZ_SECONDS ?= 600
FUZZ_SEEDS_text := $(wildcard tests/dumps/*.tir tests/dumps/*.mlir ir-dumps/*.tir ir-dumps/*.mlir ir-dumps/*.log) \
    $(wildcard tests/dumps/triton/*.ttir tests/corpus/triton/*.ttir)
FUZZ_SEEDS_bytecode := $(wildcard ir-dumps/*bc tests/dumps/*bc tests/corpus/labelled/traps/*bc)
FUZZ_SEEDS_binary := $(wildcard tests/fuzz/seeds/binary/*)
FUZZ_SEEDS_trace := tests/fuzz/seeds/trace.json tests/fuzz/seeds/baseline.json
FUZZ_SEEDS_contract := $(wildcard tests/fuzz/seeds/contract/*)
FUZZ_SEEDS_expression := $(wildcard tests/fuzz/seeds/expression/*)
FUZZ_SEEDS_npy := $(wildcard tests/fuzz/seeds/npy/*)

FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
# clang does not define the macro by which the arenas give each allocation its own guard.
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D__SANITIZE_ADDRESS__

.PHONY: fuzz
fuzz: ## fuzz the readers under sanitizers, FUZZ_SECONDS each; ONLY=NAME picks one
	@scripts/require.sh clang libclang-rt-dev
	@$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' $(addprefix run-fuzzer-,$(or $(ONLY),$(FUZZERS)))

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(LIBRARY)
	@echo 'link $@'
	@$(LINK) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@

run-fuzzer-%: $(BUILD)/fuzz_% FORCE
	@mkdir -p $(BUILD)/corpus/$* && $(if $(FUZZ_SEEDS_$*),cp $(FUZZ_SEEDS_$*) $(BUILD)/corpus/$*,true)
	@echo 'fuzz $* for $(FUZZ_SECONDS) s'
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -rss_limit_mb=4096 -artifact_prefix=$(BUILD)/$*- \
	    $(BUILD)/corpus/$* > $(BUILD)/$*.log 2>&1 || { grep -v "^#[0-9]" $(BUILD)/$*.log | tail -n 60; false; }
	@echo "$*: $$(tail -n 1 $(BUILD)/$*.log)"
