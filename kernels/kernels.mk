# Compiles the kernel library and its faulty twins. None of this needs a GPU.
COMPILERS := $(BUILD)/compilers
TOOLKIT := $(abspath $(COMPILERS))/cuda
BYTECODE := $(BUILD)/bytecode
INSTALL_COMPILER := $(COMPILERS)/bin/pip install --quiet --disable-pip-version-check
COMPILE_PYTHON := $(COMPILERS)/bin/python -B kernels/python/compile.py $(BYTECODE)
# Rust's source paths start at its crate. Remapping them in rustc would hide the files from cuTile's macro,
# whose line numbers then go wrong. nvcc's paths are absolute.
FROM_ROOT := sed -e 's|"src/\.\./\.\./\.\./|"|' -e 's|"src\(["/]\)|"kernels/rust/src\1|' \
    -e 's|"[^"]*/cuda/bin/\.\./|"cuda/|g' -e 's|"$(CURDIR)/|"|g'
# Earlier releases of cuTile Python, for the races of docs/findings.md.
RELEASES := 1.5.0 1.7.0

.PHONY: kernels test-kernels forget-bytecode python-bytecode rust-bytecode cpp-bytecode triton-dumps

kernels: triton-dumps python-bytecode rust-bytecode cpp-bytecode $(RELEASES:%=release-bytecode-%) ## compile kernels/ and counterexamples/ from their sources again
	@for bytecode in $(BYTECODE)/*/*.tileirbc; do \
	    name=$${bytecode#$(BYTECODE)/}; \
	    $(TOOLKIT)/bin/tileirdisasm --preview=simt --print-debug-info $$bytecode > $$bytecode.tir && \
	    $(FROM_ROOT) $$bytecode.tir > $${name%.tileirbc}.tir || exit; \
	done

$(COMPILERS)/installed: kernels/requirements.txt
	@scripts/require.sh python3 python3-venv
	python3 -m venv $(COMPILERS)
	$(INSTALL_COMPILER) -r $<
	cd $(COMPILERS) && ln -sfn lib/python*/site-packages/nvidia/cu13 cuda
	@touch $@

# It asks for another release of cuda-tile, and works with ours.
$(COMPILERS)/preview: $(COMPILERS)/installed
	$(INSTALL_COMPILER) --no-deps cuda-tile-preview==1.8.1
	@touch $@

# `confirm` finds it beside the dump.
kernels/hamming_distance.tilelib: kernels/library/count_bits.cu kernels/library/describe.py $(COMPILERS)/installed
	$(TOOLKIT)/bin/nvcc -arch=sm_80 -rdc=true -dlto -ltoir $< -o $(BUILD)/count_bits.ltoir
	python3 kernels/library/describe.py $(BUILD)/count_bits.interface $(BUILD)/count_bits.binding
	$(TOOLKIT)/bin/tileiras --preview-create-tile-lib --preview-interface=$(BUILD)/count_bits.interface \
	    --preview-implementation=$(BUILD)/count_bits.binding --preview-implementation=$(BUILD)/count_bits.ltoir -o $@

forget-bytecode:
	@$(RM) -r $(BYTECODE)

python-bytecode: $(COMPILERS)/preview kernels/hamming_distance.tilelib forget-bytecode
	$(COMPILE_PYTHON) 13.5 kernels/python/*.py counterexamples/python/*.py

cpp-bytecode: $(COMPILERS)/installed forget-bytecode
	@scripts/require.sh g++ && mkdir -p $(BYTECODE)/kernels
	for source in kernels/cpp/*.cu; do \
	    $(TOOLKIT)/bin/nvcc -std=c++20 --enable-tile --tilebc -arch=sm_90 $$source \
	        -o $(BYTECODE)/kernels/cpp_$$(basename $$source .cu).tileirbc || exit; \
	done

triton-dumps: $(COMPILERS)/installed
	PYTHONPATH=kernels/triton:python/hooks $(COMPILERS)/bin/python -B -c 'import triton_exporter; triton_exporter.main()' \
	    kernels/triton/*.py counterexamples/triton/*.py

$(COMPILERS)/cuda-tile-%: | $(COMPILERS)/installed
	$(INSTALL_COMPILER) --no-deps --target $@ cuda-tile==$*

release-bytecode-%: $(COMPILERS)/cuda-tile-% forget-bytecode
	PYTHONPATH=$< $(COMPILE_PYTHON) 13.3 counterexamples/python/releases/cuda_tile_$(subst .,_,$*).py

rust-bytecode: export CUDA_TOOLKIT_PATH := $(TOOLKIT)
rust-bytecode: export CUTILE_BYTECODE_VERSION := 13.5
rust-bytecode: $(COMPILERS)/installed forget-bytecode
	@scripts/require.sh cargo libclang-dev
	cargo run --quiet --manifest-path kernels/rust/Cargo.toml --target-dir $(BUILD)/cargo -- $(BYTECODE)

.PHONY: clippy
clippy: $(COMPILERS)/installed ## lint the Rust kernels
	@scripts/require.sh cargo libclang-dev
	CUDA_TOOLKIT_PATH=$(TOOLKIT) cargo clippy --quiet --manifest-path kernels/rust/Cargo.toml --target-dir $(BUILD)/cargo -- -D warnings

$(BUILD)/formulas/installed: tests/kernels/requirements.txt
	@scripts/require.sh python3 python3-venv
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

test-kernels: $(PROGRAM) $(BUILD)/formulas/installed ## compare each kernel's results with NumPy's
	$(BUILD)/formulas/bin/python -B tests/kernels/test_results.py
