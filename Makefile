BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
COMPILE := $(CC) -std=c11 -D_POSIX_C_SOURCE=200809L -I. $(WARNINGS) $(CFLAGS)
LIBRARY_SOURCES := $(wildcard $(addsuffix *.c,$(foreach d,model reader encoder runner report,$d/ $d/*/)))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/libtileverify.a: $(LIBRARY_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

-include $(LIBRARY_OBJECTS:.o=.d)
