# What `capture` puts in a program's way. The files travel inside tileverify, so there is nothing more to install.
# The libraries are loaded by other people's programs, and so are built without CFLAGS, which may ask for sanitizers.
SHIM := $(CC) $(LANGUAGE) $(WARNINGS) $(filter -Werror,$(CFLAGS)) -pthread -O2 -s -shared -fPIC -fvisibility=hidden -Wl,-Bsymbolic
HOOKS := $(sort $(wildcard python/hooks/*.py python/hooks/*/*.py))
EMBEDDED := lib/libcuda.so.1=$(BUILD)/shims/recorder.so lib/stub.so=$(BUILD)/shims/stub.so lib/guard.so=$(BUILD)/shims/guard.so \
    lib/preload.so=$(BUILD)/shims/preload.so bin/tileiras=shims/tileiras.sh rust/tileiras=shims/tileiras.sh \
    $(join $(HOOKS:python/%=%=),$(HOOKS))

$(BUILD)/shims/stub.so: $(wildcard shims/stub*.c) $(wildcard shims/*.h) $(BUILD)/commands
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(SHIM) -Wl,-soname,libtileverify-driver.so $(filter %.c,$^) -ldl -o $@

$(BUILD)/shims/recorder.so: $(filter-out shims/stub%,$(wildcard shims/*.c)) $(BUILD)/shims/stub.so
	@echo 'link $@'
	@$(SHIM) -Wl,-soname,libcuda.so.1 -Wl,-rpath,'$$ORIGIN' -Wl,--no-as-needed $^ -ldl -o $@

$(BUILD)/shims/guard.so: $(wildcard shims/guard/*) shims/driver.h $(BUILD)/commands
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(SHIM) $(filter %.c,$^) -o $@

$(BUILD)/shims/preload.so: $(wildcard shims/preload/*) $(wildcard shims/*.h) $(BUILD)/commands
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(SHIM) -Wl,-z,initfirst $(filter %.c,$^) -ldl -o $@

$(BUILD)/shims/embedded.o: $(foreach pair,$(EMBEDDED),$(lastword $(subst =, ,$(pair)))) cli/capture/embedded.h
	@scripts/embed.sh $(EMBEDDED) > $(@:.o=.c)
	@$(COMPILE) -c $(@:.o=.c) -o $@

# PyPI's PyTorch brings all of CUDA with it. conda-forge has one for the CPU.
TORCH := $(BUILD)/torch

$(TORCH)/installed: tests/capture/requirements.txt kernels/requirements.txt
	@command -v micromamba > /dev/null || { echo 'Please install micromamba, which fetches PyTorch for these tests.' >&2; false; }
	micromamba create --yes --quiet --prefix $(abspath $(@D)) --channel conda-forge python=3.12 pip pytorch-cpu
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(addprefix -r ,$^)
	@touch $@

.PHONY: test-capture
test-capture: $(PROGRAM) $(TORCH)/installed ## install the package with pip; run the tutorial and capture's tests with cuTile Python and Triton
	$(TORCH)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps .
	@PATH=$(abspath $(TORCH))/bin:$$PATH TILEVERIFY=$(abspath $(TORCH))/bin/tileverify PYTHONDONTWRITEBYTECODE=1 \
	    tests/run.sh $(sort $(wildcard tests/capture/test_*.py))
