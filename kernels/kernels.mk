# Compiles the kernel library and its faulty twins. None of this needs a GPU.
COMPILERS := $(BUILD)/compilers
TOOLKIT := $(abspath $(COMPILERS))/cuda
BYTECODE := $(BUILD)/bytecode

.PHONY: kernels python-bytecode

kernels: python-bytecode ## compile kernels/ and counterexamples/ from their sources again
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

.PHONY: forget-bytecode
forget-bytecode:
	@$(RM) -r $(BYTECODE)

python-bytecode: $(COMPILERS)/installed forget-bytecode
	$(COMPILERS)/bin/python -B kernels/python/compile.py $(BYTECODE) kernels/python/*.py counterexamples/python/*.py
