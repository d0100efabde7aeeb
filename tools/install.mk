# The man pages, installing, the Debian package and the portable archive. The Makefile includes this.

DEST = $(DESTDIR)$(PREFIX)
# Where zsh looks by default depends on the prefix.
ZSH_FOLDER = share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)
MAINTAINER ?= perfline <perfline@localhost>

COMMAND_PAGES := $(wildcard Documentation/perfline*.md)
TOPIC_PAGES := $(filter-out $(COMMAND_PAGES) %/architecture.md,$(wildcard Documentation/*.md))
MAN_PAGES := $(COMMAND_PAGES:Documentation/%.md=man1/%.1) \
	$(TOPIC_PAGES:Documentation/%.md=man7/perfline-%.7)

INSTALLED = bin/perfline lib/perfline/perf $(MAN_PAGES:%=share/man/%) \
	share/bash-completion/completions/perfline $(ZSH_FOLDER)/_perfline \
	include/refcnt.h lib/librefcnt.a lib/refcnt/libgcc_s.a lib/pkgconfig/refcnt.pc

.PHONY: man man-packages install install-refcnt uninstall deb dist test-install

man: $(MAN_PAGES:%=$(O)/man/%)

man-packages:
	@tools/setup --check install

$(O)/man/man1/%.1: Documentation/%.md tools/make-man | man-packages
	$(call step,MAN) mkdir -p $(@D) && tools/make-man $< $(VERSION) >$@

$(O)/man/man7/perfline-%.7: Documentation/%.md tools/make-man | man-packages
	$(call step,MAN) mkdir -p $(@D) && tools/make-man $< $(VERSION) >$@

install: all man install-refcnt
	install -D $(O)/perfline '$(DEST)/bin/perfline'
	install -d '$(DEST)/lib/perfline'
	ln -sf ../../bin/perfline '$(DEST)/lib/perfline/perf'
	install -D -m 644 -t '$(DEST)/share/man/man1' $(addprefix $(O)/man/,$(filter %.1,$(MAN_PAGES)))
	install -D -m 644 -t '$(DEST)/share/man/man7' $(addprefix $(O)/man/,$(filter %.7,$(MAN_PAGES)))
	install -D -m 644 completion/perfline.bash '$(DEST)/share/bash-completion/completions/perfline'
	install -D -m 644 completion/_perfline '$(DEST)/$(ZSH_FOLDER)/_perfline'

install-refcnt: $(O)/librefcnt.a
	install -D -m 644 util/refcnt.h '$(DEST)/include/refcnt.h'
	install -D -m 644 $< '$(DEST)/lib/librefcnt.a'
	install -D -m 644 util/refcnt/static-libgcc.ld '$(DEST)/lib/refcnt/libgcc_s.a'
	sed -e 's|@PREFIX@|$(abspath $(PREFIX))|; s|@VERSION@|$(VERSION)|; s|@LIBS@|$(REFCNT_LIBS)|' \
		util/refcnt.pc.in >$(O)/refcnt.pc
	install -D -m 644 $(O)/refcnt.pc '$(DEST)/lib/pkgconfig/refcnt.pc'

uninstall:
	$(RM) $(INSTALLED:%='$(DEST)/%')
	[ ! -d '$(DEST)/lib/refcnt' ] || rmdir --ignore-fail-on-non-empty '$(DEST)/lib/refcnt'
	[ ! -d '$(DEST)/lib/perfline' ] || rmdir --ignore-fail-on-non-empty '$(DEST)/lib/perfline'

deb: all man $(O)/librefcnt.a
	@tools/setup --check deb
	$(RM) -r $(O)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(abspath $(O))/deb/debian/perfline
	tools/make-deb $(O)/deb $(VERSION) '$(MAINTAINER)' $(O)

# DT_RPATH, unlike DT_RUNPATH, also serves the libraries that the bundled ones need.
$(O)/portable/perfline: $(MAIN) $(O)/libperfline.a $(LIBPERF_ARCHIVES) $(DEBUGGER)
	@mkdir -p $(@D)
	$(call step,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/perfline'

dist: $(O)/portable/perfline man
	tools/make-dist $(O) $(VERSION)

test-install: deb dist
	@PERFLINE=$(abspath $(O)/perfline) bats --print-output-on-failure tests/install
