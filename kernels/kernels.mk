# Compiles the kernel library and its faulty twins. None of this needs a GPU.
COMPILERS := $(BUILD)/compilers
TOOLKIT := $(abspath $(COMPILERS))/cuda
BYTECODE := $(BUILD)/bytecode

.PHONY: kernels forget-bytecode python-bytecode rust-bytecode

kernels: python-bytecode rust-bytecode ## compile kernels/ and counterexamples/ from their sources again
	@for bytecode in $(BYTECODE)/*/*.tileirbc; do \
	    name=$${bytecode#$(BYTECODE)/}; \
	    $(TOOLKIT)/bin/tileirdisasm --print-debug-info $$bytecode > $$bytecode.tir && \
	    mv $$bytecode.tir $${name%.tileirbc}.tir || exit; \
	done

$(COMPILERS)/installed: kernels/requirements.txt
	python3 -m venv $(COMPILERS)
	$(COMPILERS)/bin/pip install --quiet --disable-pip-version-check -r $<
	cd $(COMPILERS) && ln -sfn lib/python*/site-packages/nvidia/cu13 cuda
	@touch $@

forget-bytecode:
	@$(RM) -r $(BYTECODE)

python-bytecode: $(COMPILERS)/installed forget-bytecode
	$(COMPILERS)/bin/python -B kernels/python/compile.py $(BYTECODE) kernels/python/*.py counterexamples/python/*.py

# The remapping makes the source locations relative to the repository.
rust-bytecode: export CUDA_TOOLKIT_PATH := $(TOOLKIT)
rust-bytecode: export CUTILE_BYTECODE_VERSION := 13.5
rust-bytecode: $(COMPILERS)/installed forget-bytecode
	@scripts/require.sh cargo libclang-dev
	cargo rustc --quiet --manifest-path kernels/rust/Cargo.toml --target-dir $(BUILD)/cargo -- \
	    --remap-path-prefix=src=kernels/rust/src --remap-path-prefix=src/../../..=
	$(BUILD)/cargo/debug/tileverify-kernels $(BYTECODE)
