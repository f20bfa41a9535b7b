SOAK_SECONDS ?= 3600
SOAK_SEED ?= 1000

# Each word of SOAK_SEED is a run of its own, and -j runs them side by side.
SOAK_RUNS := $(addprefix soak-from-,$(SOAK_SEED))

.PHONY: soak $(SOAK_RUNS)
soak: $(SOAK_RUNS) ## hold verdicts on random kernels against brute force, for SOAK_SECONDS from SOAK_SEED on

$(SOAK_RUNS): soak-from-%: $(BUILD)/soak
	@$< $(SOAK_SECONDS) $* --save $(BUILD)/soak-findings

$(BUILD)/soak: $(BUILD)/tests/soak/soak.o $(BUILD)/tests/libsupport.a $(LIBRARY)
	@echo 'link $@'
	@$(LINK) $^ $(LIBRARIES) -o $@
