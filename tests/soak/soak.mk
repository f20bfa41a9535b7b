SOAK_SECONDS ?= 3600
SOAK_SEED ?= 1000

.PHONY: soak
soak: $(BUILD)/soak ## hold verdicts on random kernels against brute force, for SOAK_SECONDS from SOAK_SEED on
	@$< $(SOAK_SECONDS) $(SOAK_SEED)

$(BUILD)/soak: $(BUILD)/tests/soak/soak.o $(BUILD)/tests/libsupport.a $(LIBRARY)
	@echo 'link $@'
	@$(LINK) $^ $(LIBRARIES) -o $@
