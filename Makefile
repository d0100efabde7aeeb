# Builds perfline into $(O). Each folder's Build file lists its objects and its subfolders.
#
#   make                   build/perfline, and the link build/perf
#   make test              every test; T='map lock' runs the test files of those names
#   make demo              the three reports, on the recordings in tests/data
#   make tidy              clang-tidy, on every C file
#   make install           into $(prefix); the perf link goes in $(prefix)/lib/perfline
#
#   O=FOLDER  V=1  WERROR=1  SANITIZE=address,undefined

VERSION := 0.1.0
O ?= build
CFLAGS ?= -O2 -g
prefix ?= /usr/local

PACKAGES := libelf libdw libtraceevent zlib libzstd jansson capstone
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
SANITIZER := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer

ALL_CPPFLAGS := -D_GNU_SOURCE -DPERFLINE_VERSION='"$(VERSION)"' -I. -Iutil \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES))) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(if $(WERROR),-Werror) \
	$(if $(SANITIZE),$(SANITIZER)) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(PACKAGES)) -lZydis -liberty -lm

# Starts a recipe's line: prints "  $1  target" in place of the command, unless V=1.
step = $(if $(filter 1,$(V)),,@printf '  %-7s %s\n' $1 $@;)

# The objects that the Build file of folder $1 lists, with those of the folders that it lists.
objects = $(eval obj-y :=)$(eval include $1Build)$(foreach entry,$(obj-y), \
	$(if $(filter %/,$(entry)),$(call objects,$1$(entry)),$(O)/$1$(entry)))

MAIN := $(O)/builtin/main.o
LIBRARY_OBJECTS := $(filter-out $(MAIN),$(call objects,util/) $(call objects,builtin/))
SUPPORT_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard tests/unit/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*/*_test.c))
OBJECTS := $(MAIN) $(LIBRARY_OBJECTS) $(SUPPORT_OBJECTS) $(UNIT_TESTS:=.o)

# The command-line tests come first, as they take longest.
TESTS := $(wildcard tests/cli/*.bats) $(UNIT_TESTS)
ifdef T
TESTS := $(filter $(foreach name,$(T),%/$(name).bats %/$(name)_test),$(TESTS))
endif

.PHONY: all test test-packages demo install tidy clean FORCE
.DELETE_ON_ERROR:

all: $(O)/perfline $(O)/perf

test: all $(TESTS)
	@PERFLINE=$(abspath $(O)/perfline) tests/run $(TESTS)

demo: all
	@tools/demo $(O)/perfline

install: all
	install -D $(O)/perfline $(DESTDIR)$(prefix)/bin/perfline
	install -d $(DESTDIR)$(prefix)/lib/perfline
	ln -sf ../../bin/perfline $(DESTDIR)$(prefix)/lib/perfline/perf

# `make tidy/util/base/text.c` lints one file.
tidy: $(addprefix tidy/,$(shell find builtin util tests -name '*.c' -not -path 'tests/data/*'))
tidy/%: FORCE
	$(call step,TIDY) clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics

clean:
	$(RM) -r $(O)

$(O)/perfline: $(MAIN) $(O)/libperfline.a
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/perf: | $(O)/perfline
	$(call step,LN) ln -sf perfline $@

$(SUPPORT_OBJECTS) $(UNIT_TESTS:=.o): | test-packages
test-packages:
	@CC='$(CC)' tools/setup --check test

$(UNIT_TESTS): %: %.o $(SUPPORT_OBJECTS) $(O)/libperfline.a
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

$(O)/libperfline.a: $(LIBRARY_OBJECTS) $(wildcard builtin/Build util/Build util/*/Build)
	$(call step,AR) $(RM) $@ && $(AR) rcs $@ $(LIBRARY_OBJECTS)

$(O)/%.o: %.c $(O)/flags
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when the flags change, which checks the packages and rebuilds everything.
FLAGS := $(strip $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) $(LIBS))
ifneq ($(FLAGS),$(strip $(file <$(O)/flags)))
$(O)/flags: FORCE
endif
$(O)/flags: export FLAGS := $(FLAGS)
$(O)/flags:
	@CC='$(CC)' tools/setup --check build
	@mkdir -p $(@D)
	@printf '%s\n' "$$FLAGS" >$@

-include $(OBJECTS:.o=.d)
