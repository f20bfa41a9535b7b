# The prover and the interpreter against an enumeration of the memory model; see docs/memory-model.md.
LITMUS_PROGRAM := $(BUILD)/tests/litmus/litmus
export LITMUS := $(abspath $(LITMUS_PROGRAM))
SEEDS ?= 1000

.PHONY: litmus litmus-herd
test: $(LITMUS_PROGRAM)

litmus: $(LITMUS_PROGRAM) ## check every single weakening of the proved protocols, and SEEDS litmus programs
	$< weaken
	$< weaken tests/corpus/labelled/sync/*.tir tests/corpus/protocols/*/*.tir
	$< check 1 $(SEEDS)

litmus-herd: $(LITMUS_PROGRAM) ## hold the enumeration against herd7 on SEEDS programs; HERD names the command
	@tests/litmus/herd.sh $(SEEDS)

$(LITMUS_PROGRAM): $(call objects_of,$(wildcard tests/litmus/*.c) cli/files.c) $(LIBRARY)
	@echo 'link $@'
	@$(LINK) $^ $(LIBRARIES) -o $@
