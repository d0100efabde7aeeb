// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dso.h"

#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/unit/support/unit.h"

/* This program is its own sample binary. */
int t(void);
int mangled(int x) __asm__("_ZN2ns3runEi");
int __aliased(int x);
int aliased(int x) __attribute__((alias("__aliased")));
int aliased_weakly(int x) __attribute__((weak, alias("__aliased")));
long counters[4] = { 1 };

int t(void)
{
	return __LINE__;
}

int mangled(int x)
{
	return x * 5;
}

int __aliased(int x)
{
	return x * 7;
}

struct fixture {
	struct notes notes;
	struct symbol_source *source;
	struct dso *dso;
	int fd;
	char path[32];
};

#define AUTO_FIXTURE GUARD(fixture__exit) struct fixture

static void fixture__open(struct fixture *fixture, const char *kallsyms,
			  struct dso_identity identity)
{
	*fixture = (struct fixture){ .notes = NOTES_INIT, .fd = -1 };
	if (kallsyms) {
		assert_succeeds(file__open_temporary(&fixture->fd));
		assert_true(file__write_all(fixture->fd, kallsyms, strlen(kallsyms)));
		snprintf(fixture->path, sizeof(fixture->path), "/proc/self/fd/%d", fixture->fd);
	}
	fixture->source = symbol_source__new(
		&(struct symbol_options){ .kallsyms = kallsyms ? fixture->path : NULL },
		"0.0-other", &fixture->notes);
	fixture->dso = dso__new(&identity, fixture->source);
}

static void fixture__exit(struct fixture *fixture)
{
	dso__put(fixture->dso);
	symbol_source__delete(fixture->source);
	notes__exit(&fixture->notes);
	file__close(&fixture->fd);
}

static const char *name_at(struct dso *dso, u64 offset)
{
	const struct symbol *symbol = dso__function_at(dso, dso__address(dso, offset));

	return symbol ? dso__symbol_name(dso, symbol) : "";
}

/* The first object is the program. Turns the address in *@place into an offset in its file. */
static int find_offset(struct dl_phdr_info *program, size_t size UNUSED, void *place)
{
	u64 address = *(u64 *)place - program->dlpi_addr;

	for (const ElfW(Phdr) *at = program->dlpi_phdr;
	     at < program->dlpi_phdr + program->dlpi_phnum; at++)
		if (at->p_type == PT_LOAD && address - at->p_vaddr < at->p_filesz)
			*(u64 *)place = address - at->p_vaddr + at->p_offset;
	return 1;
}

static u64 offset_of(const void *object)
{
	u64 place = (uintptr_t)object;

	dl_iterate_phdr(find_offset, &place);
	return place;
}

static const struct dso_identity self = { .kind = DSO_FILE, .path = "/proc/self/exe" };
static const struct dso_identity kernel = { .kind = DSO_KERNEL, .path = "[kernel.kallsyms]" };

static const char kallsyms[] = "0000000000000000 A fixed_percpu_data\r\n"
			       "ffffffff81000000 T _text\r\n"
			       "ffffffff81000000 t startup\r\n"
			       "not a symbol\r\n"
			       "ffffffff81000100 T schedule\r\n"
			       "ffffffff81000200 D jiffies\r\n"
			       "ffffffff81000200 D __start_init_stack\r\n"
			       "ffffffffc0005040 t second\t[snd_hda]\r\n"
			       "ffffffffc0005010 t first\t[snd_hda]\r\n"
			       "ffffffffc0005080 t third\t[snd_hda]";

TEST(functions_are_named_as_people_know_them)
{
	AUTO_FIXTURE fixture;

	fixture__open(&fixture, NULL, self);
	assert_null(dso__problem(fixture.dso));
	assert_string_equal(name_at(fixture.dso, offset_of(t) + 1), "t");
	assert_string_equal(name_at(fixture.dso, offset_of(mangled)), "ns::run(int)");
	assert_string_equal(name_at(fixture.dso, offset_of(aliased)), "aliased");
	assert_string_equal(name_at(fixture.dso, offset_of(counters)), "");
}

TEST(variables_and_lines_are_found)
{
	AUTO_FIXTURE fixture;
	u64 address;

	fixture__open(&fixture, NULL, self);
	address = dso__address(fixture.dso, offset_of(&counters[3]));
	assert_string_equal(dso__variable_at(fixture.dso, address)->raw_name, "counters");
	assert_true(dso__address_of(fixture.dso, "t", &address));

	struct source_line line = dso__line_at(fixture.dso, address);

	assert_string_equal(basename(line.file), "dso_test.c");
	assert_between(line.line, t() - 1, t() + 1);
}

TEST(a_file_with_another_build_id_answers_nothing)
{
	AUTO_FIXTURE fixture;
	struct dso_identity other = self;

	other.build_id = build_id__from("\x12\x34", 2);
	fixture__open(&fixture, NULL, other);
	assert_non_null(strstr(dso__problem(fixture.dso), "recorded with build id 1234"));
	assert_string_equal(name_at(fixture.dso, offset_of(t)), "");
	assert_null(dso__line_at(fixture.dso, offset_of(t)).file);
}

TEST(the_kernel_moves_with_its_anchor)
{
	AUTO_FIXTURE fixture;
	struct dso_identity moved = kernel;

	moved.anchor = "_text";
	moved.load_address = 0xffffffff9a000000;
	fixture__open(&fixture, kallsyms, moved);
	dso__prefetch(fixture.dso);
	assert_string_equal(name_at(fixture.dso, 0xffffffff99ffffff), "");
	assert_string_equal(name_at(fixture.dso, 0xffffffff9a0000ff), "startup");
	assert_string_equal(name_at(fixture.dso, 0xffffffff9a000100), "schedule");
	assert_string_equal(name_at(fixture.dso, 0xffffffff9a000200), "");
	assert_string_equal(dso__variable_at(fixture.dso, 0xffffffff81000208)->raw_name, "jiffies");
	assert_null(dso__variable_at(fixture.dso, 0xffffffff90000000));
}

TEST(a_module_is_found_wherever_it_was_loaded)
{
	static const u64 places[] = { 0xffffffffc0005000, 0xffffffffc0900000 };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		AUTO_FIXTURE fixture;

		fixture__open(&fixture, kallsyms,
			      (struct dso_identity){ .kind = DSO_MODULE,
						     .path = "/lib/snd-hda.ko.xz",
						     .load_address = places[i] });
		assert_string_equal(fixture.dso->name, "[snd_hda]");
		assert_string_equal(name_at(fixture.dso, places[i] + 0x3f), "first");
		assert_string_equal(name_at(fixture.dso, places[i] + 0x40), "second");
		assert_string_equal(name_at(fixture.dso, places[i] + 0x80), "third");
		assert_string_equal(name_at(fixture.dso, places[i] + 0x9000), "");
	}
}

TEST(a_kernel_without_symbols_says_why)
{
	static const struct {
		const char *kallsyms, *reason;
	} cases[] = {
		{ NULL, "not the one that is running" },
		{ "0000000000000000 T _text\n0000000000000000 T schedule\n", "kptr_restrict" },
		{ "hello\n", "has no symbols" },
		{ "\x1f\x8b\x08\x08time\x02\x03name", "cut off or damaged" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FIXTURE fixture;

		fixture__open(&fixture, cases[i].kallsyms, kernel);
		assert_non_null(strstr(dso__problem(fixture.dso), cases[i].reason));
		assert_string_equal(name_at(fixture.dso, 0), "");
	}
}

TEST(kallsyms_may_be_gzipped)
{
	AUTO_FREE char *path = xasprintf("%s/kallsyms.gz", getenv("DATA") ?: "tests/data");
	AUTO_FIXTURE fixture = { .notes = NOTES_INIT, .fd = -1 };
	u64 address;

	fixture.source = symbol_source__new(&(struct symbol_options){ .kallsyms = path }, NULL,
					    &fixture.notes);
	fixture.dso = dso__new(&kernel, fixture.source);
	assert_true(dso__address_of(fixture.dso, "_end", &address));
	assert_int_equal(address, 0xffffffff82218000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_are_named_as_people_know_them),
		cmocka_unit_test(variables_and_lines_are_found),
		cmocka_unit_test(a_file_with_another_build_id_answers_nothing),
		cmocka_unit_test(the_kernel_moves_with_its_anchor),
		cmocka_unit_test(a_module_is_found_wherever_it_was_loaded),
		cmocka_unit_test(a_kernel_without_symbols_says_why),
		cmocka_unit_test(kallsyms_may_be_gzipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
