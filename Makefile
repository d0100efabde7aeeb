# Builds perfline into $(O). Each folder's Build file lists its objects and its subfolders.

VERSION := 0.1.0
O ?= build
CFLAGS ?= -O2 -g

PACKAGES := libelf libdw libtraceevent zlib libzstd jansson capstone
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef

ALL_CPPFLAGS := -D_GNU_SOURCE -DPERFLINE_VERSION='"$(VERSION)"' -I. -Iutil \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES))) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(if $(WERROR),-Werror) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(PACKAGES)) -lZydis -liberty -lm

# The objects that the Build file of folder $1 lists, with those of the folders that it lists.
objects = $(eval obj-y :=)$(eval include $1Build)$(foreach entry,$(obj-y), \
	$(if $(filter %/,$(entry)),$(call objects,$1$(entry)),$(O)/$1$(entry)))

UTIL_OBJECTS := $(call objects,util/)
BUILTIN_OBJECTS := $(call objects,builtin/)

.PHONY: all clean
.DELETE_ON_ERROR:

all: $(O)/perfline $(O)/perf

$(O)/perfline: $(BUILTIN_OBJECTS) $(O)/libperfline.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/perf: | $(O)/perfline
	ln -sf perfline $@

$(O)/libperfline.a: $(UTIL_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	$(RM) -r $(O)

-include $(UTIL_OBJECTS:.o=.d) $(BUILTIN_OBJECTS:.o=.d)
