# Builds perfline into $(O). The Build file of each folder lists its objects and its subfolders.
#
#   make                   build/perfline, and the link build/perf
#   make test              every test; T='map lock' runs the test files of those names
#   make test-vm           recording on a LOCKDEP kernel, under QEMU; the first run builds it
#   make fuzz              a short seeded pass of each fuzzer; MINUTES=10 explores, T=events picks
#   make coverage          the tests under gcov; fails unless they run 90% of the lines under util/
#   make demo              the reports, on the recordings in tests/data
#   make tidy              clang-tidy, on every C file
#   make install           into $(PREFIX); the perf link goes in $(PREFIX)/lib/perfline
#   make uninstall         takes that away again
#   make deb               a Debian package, in $(O); `make test-install` tries both ways, as root
#   make dist              an archive, in $(O), that runs where it is unpacked and needs only glibc
#   make install-refcnt    only the reference-count debugger: refcnt.h, librefcnt.a, refcnt.pc
#
#   O=FOLDER  V=1  WERROR=1  SANITIZE=address,undefined  REFCNT_DEBUG=1  PREFIX=FOLDER
#   DESTDIR=FOLDER         where to stage an installation
#   LINUX_SOURCE=FOLDER    the Linux tree to take libperf from, if not the distribution's

VERSION := 0.1.0
O ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PREFIX ?= /usr/local

PACKAGES := libelf libdw libisal libtraceevent zlib liblzma libzstd jansson capstone ncursesw libprotobuf-c
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
SANITIZER := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer

COMMON_CPPFLAGS := -D_GNU_SOURCE -DPERFLINE_VERSION='"$(VERSION)"' -I. -Iutil \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(PACKAGES))) $(CPPFLAGS)
COMMON_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(if $(WERROR),-Werror)
ALL_CPPFLAGS := $(COMMON_CPPFLAGS)
ALL_CFLAGS := $(COMMON_CFLAGS) $(if $(SANITIZE),$(SANITIZER)) $(CFLAGS)
LIBS := -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(PACKAGES)) -lZydis -liberty -lm

# All O= share one libperf. It is compiled against the system's linux/perf_event.h, so that its
# struct perf_event_attr is ours. Its other linux/ headers hide the system's: few files get them.
LIBPERF := build/libperf
LIBPERF_ARCHIVES := $(LIBPERF)/libperf.a $(LIBPERF)/libapi.a
LIBPERF_USERS := util/record/sampler
# They define likely() unless it is defined already, so ours comes first.
LIBPERF_CPPFLAGS := -include base/types.h $(addprefix -isystem $(LIBPERF)/tools/, \
	lib/perf/include lib include arch/host/include)

# The debugger goes into other people's programs, so no sanitizer or switch changes its flags.
REFCNT_FLAGS := $(COMMON_CPPFLAGS) -DREFCNT_DEBUG $(COMMON_CFLAGS) $(CFLAGS) -fPIC -fno-lto
REFCNT_ARCHIVES := -liberty $(if $(filter --coverage,$(CFLAGS)),-lgcov)
# libunwind also defines the _Unwind_* functions. Unless libgcc's come first, pthread_exit crashes
# a C++ program. With -static there is no libgcc_s, and a stand-in that names libgcc_eh is found.
REFCNT_LIBS := -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state -lunwind -ldw -lelf -lbz2 -llzma -lzstd -lz -pthread

ifeq ($(REFCNT_DEBUG),1)
ALL_CPPFLAGS += -DREFCNT_DEBUG
DEBUGGER := $(O)/librefcnt.a
LIBS += $(REFCNT_LIBS)
endif

# Starts a recipe's line: prints "  $1  target" in place of the command, unless V=1.
step = $(if $(filter 1,$(V)),,@printf '  %-7s %s\n' $1 $@;)

# The objects that the Build file of folder $1 lists, with those of the folders that it lists.
objects = $(eval obj-y :=)$(eval include $1Build)$(foreach entry,$(obj-y), \
	$(if $(filter %/,$(entry)),$(call objects,$1$(entry)),$(O)/$1$(entry)))

MAIN := $(O)/builtin/main.o
LIBRARY_OBJECTS := $(filter-out $(MAIN),$(call objects,))
SUPPORT_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard tests/unit/support/*.c))
UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*/*_test.c))
FUZZ_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_REPLAY := $(O)/tests/fuzz/replay.o

# The debugger's own objects, and those that it may draw on, are built apart in $(O)/refcnt.
apart = $(patsubst $(O)/%,$(O)/refcnt/%,$1)
REFCNT_OBJECTS := $(call apart,$(O)/util/refcnt.o $(call objects,util/refcnt/) \
	$(call objects,util/refcnt/process/))
REFCNT_LAYERS := $(call apart,$(call objects,util/base/) $(call objects,util/symbol/))

OBJECTS := $(MAIN) $(LIBRARY_OBJECTS) $(SUPPORT_OBJECTS) $(UNIT_TESTS:=.o) \
	$(FUZZ_TESTS:=.o) $(FUZZ_REPLAY) $(REFCNT_OBJECTS) $(REFCNT_LAYERS)

# The command-line tests come first, as they take longest.
TESTS := $(wildcard tests/cli/*.bats) $(UNIT_TESTS) $(FUZZ_TESTS)
ifdef T
TESTS := $(filter $(foreach name,$(T),%/$(name).bats %/$(name)_test %/$(name)_fuzz),$(TESTS))
endif

.PHONY: all test test-vm test-packages fuzz fuzzers coverage demo tidy clean FORCE
.DELETE_ON_ERROR:

all: $(O)/perfline $(O)/perf

test: all $(TESTS) $(if $(filter %/refcnt.bats,$(TESTS)),$(O)/librefcnt.a)
	@PERFLINE=$(abspath $(O)/perfline) tests/run $(TESTS)

test-vm: all test-packages
	@PERFLINE=$(abspath $(O)/perfline) bats --print-output-on-failure tests/vm

fuzz:
	@tools/setup --check fuzz
	@$(MAKE) --no-print-directory O=$(O)/fuzz CC=clang SANITIZE=address,undefined \
		CFLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' fuzzers

fuzzers: $(patsubst $(O)/tests/fuzz/%,run/%,$(filter $(FUZZ_TESTS),$(TESTS)))
$(FUZZ_TESTS:$(O)/tests/fuzz/%=run/%): run/%: $(O)/%
	@tests/fuzz/run $< $(MINUTES)

# Runs under a limit on file size can't write their counts, and must not say so.
coverage:
	@tools/setup --check coverage
	@mkdir -p $(O)/coverage && find $(O)/coverage -name '*.gcda' -delete
	@GCOV_ERROR_FILE=/dev/null $(MAKE) --no-print-directory O=$(O)/coverage CC=gcc \
		CFLAGS='-O1 -g --coverage -fprofile-update=atomic' test
	@gcovr --filter util/ --fail-under-line 90 $(O)/coverage

demo: all
	@tools/demo $(O)/perfline

include tools/install.mk

# `make tidy/util/base/text.c` lints one file.
tidy: $(addprefix tidy/,$(shell find builtin util tests -name '*.c' -not -path 'tests/data/*'))
tidy/tests/workloads/refcnt/gobject.c: private ALL_CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags gio-2.0))
tidy/util/refcnt% tidy/tests/workloads/refcnt/%: ALL_CPPFLAGS += -DREFCNT_DEBUG
# The analyzer leaves a function after this many steps. Its default of 225000 takes three times as long.
ANALYZER_STEPS ?= 75000
tidy/%: FORCE
	$(call step,TIDY) clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)

clean:
	$(RM) -r $(O)

$(O)/perfline: $(MAIN) $(O)/libperfline.a $(LIBPERF_ARCHIVES) $(DEBUGGER)
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/perf: | $(O)/perfline
	$(call step,LN) ln -sf perfline $@

$(SUPPORT_OBJECTS) $(UNIT_TESTS:=.o) $(FUZZ_REPLAY): | test-packages
test-packages:
	@CC='$(CC)' tools/setup --check test

$(UNIT_TESTS): %: %.o $(SUPPORT_OBJECTS) $(O)/libperfline.a $(LIBPERF_ARCHIVES) $(DEBUGGER)
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

$(FUZZ_TESTS): %: %.o $(FUZZ_REPLAY) $(O)/libperfline.a $(LIBPERF_ARCHIVES) $(DEBUGGER)
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

$(O)/%_fuzz: $(O)/tests/fuzz/%_fuzz.o $(O)/libperfline.a $(LIBPERF_ARCHIVES)
	$(call step,LINK) $(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

$(O)/libperfline.a: $(LIBRARY_OBJECTS) Build $(shell find builtin util -name Build)
	$(call step,AR) $(RM) $@ && $(AR) rcs $@ $(LIBRARY_OBJECTS)

$(LIBPERF_ARCHIVES) &: tools/build-libperf
	$(if $(LINUX_SOURCE),,@tools/setup --check libperf)
	$(call step,MAKE) CC='$(CC)' tools/build-libperf $(LIBPERF) $(LINUX_SOURCE)

$(LIBPERF_USERS:%=$(O)/%.o) $(LIBPERF_USERS:%=tidy/%.c): $(LIBPERF_ARCHIVES)
$(LIBPERF_USERS:%=$(O)/%.o) $(LIBPERF_USERS:%=tidy/%.c): ALL_CPPFLAGS += $(LIBPERF_CPPFLAGS)

$(O)/frame.html: tools/build-page util/ui/html/page.css $(sort $(wildcard util/ui/html/*.js))
	@mkdir -p $(@D)
	$(call step,GEN) $^ >$@

# Link-time optimization does not see what its assembly defines.
$(O)/util/ui/html/page.o: private ALL_CFLAGS += -fno-lto
$(O)/util/ui/html/page.o: $(O)/frame.html
$(O)/util/ui/html/page.o tidy/util/ui/html/page.c: private ALL_CPPFLAGS += -DHTML_FRAME='"$(O)/frame.html"'

# The allocation tracer is built into perfline. It goes into other people's programs, and depends on
# tail calls, so no sanitizer or switch changes its flags.
TRACER := $(O)/tracer
TRACER_FLAGS := -O2 -fPIC -shared -s -fvisibility=hidden -fno-builtin -fasynchronous-unwind-tables \
	-U_FORTIFY_SOURCE -Wl,--build-id,-z,initfirst,-z,now
$(TRACER)-new.so tidy/util/record/tracer/tracer.c: private ALL_CPPFLAGS += -DWITH_OPERATOR_NEW
$(TRACER)-%.so: $(wildcard util/record/tracer/*.[ch]) util/base/types.h $(O)/flags
	$(call step,LINK) $(CC) $(ALL_CPPFLAGS) $(COMMON_CFLAGS) $(TRACER_FLAGS) -o $@ $(filter %.c,$^) -ldl

TRACER_USER := util/record/sources/allocations
$(O)/$(TRACER_USER).o: $(TRACER)-plain.so $(TRACER)-new.so
$(O)/$(TRACER_USER).o: private ALL_CFLAGS += -fno-lto
$(O)/$(TRACER_USER).o tidy/$(TRACER_USER).c: private ALL_CPPFLAGS += -DTRACER_LIBRARY='"$(TRACER)"'

# protoc writes the encoder of pprof's format.
PPROF := $(O)/generated/ui/pprof.pb-c
$(PPROF).c $(PPROF).h &: util/ui/pprof.proto | $(O)/flags
	@mkdir -p $(O)/generated
	$(call step,PROTOC) protoc --proto_path=util --c_out=$(O)/generated $<

$(O)/util/ui/pprof.pb-c.o: $(PPROF).c $(O)/flags
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(ALL_CPPFLAGS) -I$(O)/generated $(ALL_CFLAGS) -c -o $@ $<

$(O)/util/ui/render_pprof.o tidy/util/ui/render_pprof.c: $(PPROF).h
$(O)/util/ui/render_pprof.o tidy/util/ui/render_pprof.c: private ALL_CPPFLAGS += -isystem $(O)/generated

$(O)/%.o: %.c $(O)/flags
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# One object that exports refcnt__* alone, so that no other name can clash with a program's.
$(O)/librefcnt.a: $(REFCNT_OBJECTS) $(O)/refcnt/layers.a util/refcnt/Build
	$(call step,LINK) $(CC) -r -nostdlib -o $(O)/refcnt/whole.o $(filter %.o %.a,$^) $(REFCNT_ARCHIVES) && \
		$(OBJCOPY) --wildcard --keep-global-symbol='refcnt__*' $(O)/refcnt/whole.o && \
		$(RM) $@ && $(AR) rcs $@ $(O)/refcnt/whole.o

$(O)/refcnt/layers.a: $(REFCNT_LAYERS) $(shell find util/base util/symbol -name Build)
	$(call step,AR) $(RM) $@ && $(AR) rcs $@ $(REFCNT_LAYERS)

$(O)/refcnt/%.o: %.c $(O)/refcnt/flags
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(REFCNT_FLAGS) -MMD -MP -c -o $@ $<

# Each is rewritten only when the flags change, which checks the packages and rebuilds its objects.
FLAGS := $(strip $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS) $(LIBS))
ifneq ($(FLAGS),$(strip $(file <$(O)/flags)))
$(O)/flags: FORCE
endif
ifneq ($(strip $(CC) $(REFCNT_FLAGS)),$(strip $(file <$(O)/refcnt/flags)))
$(O)/refcnt/flags: FORCE
endif
$(O)/flags: export FLAGS := $(FLAGS)
$(O)/flags: SETS := build
$(O)/refcnt/flags: export FLAGS := $(strip $(CC) $(REFCNT_FLAGS))
$(O)/refcnt/flags: SETS := build refcnt
$(O)/flags $(O)/refcnt/flags:
	@CC='$(CC)' tools/setup --check $(SETS)
	@mkdir -p $(@D)
	@printf '%s\n' "$$FLAGS" >$@

-include $(OBJECTS:.o=.d)
