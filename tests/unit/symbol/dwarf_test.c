// SPDX-License-Identifier: GPL-2.0-only
/* Holds perfline's own DWARF reader against libdw, at the addresses of the test binaries' code. */
#include <dwarf.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "symbol/binary.h"
#include "tests/unit/support/mapped_library.h"
#include "tests/unit/support/unit.h"

enum {
	MOST_ADDRESSES = 3000
};

struct comparison {
	struct debug_info *ours;
	Dwarf *theirs;
	size_t lines, inlined_calls;
};

/* libdw finds a unit by .debug_aranges alone, which clang does not write. */
static bool find_unit(Dwarf *dwarf, u64 address, Dwarf_Die *root)
{
	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, root, NULL);) {
		if (dwarf_haspc(root, address) > 0)
			return true;
	}
	return false;
}

static void compare_line(struct comparison *comparison, Dwarf_Die *unit, u64 address)
{
	struct source_line ours = debug_info__line_at(comparison->ours, address);
	Dwarf_Line *theirs = dwarf_getsrc_die(unit, address);
	int line = 0;

	if (theirs)
		dwarf_lineno(theirs, &line);
	if (ours.line != (u32)line)
		fail_msg("%#" PRIx64 " is on line %u, but libdw says %d", address, ours.line, line);
	if (line)
		assert_string_equal(basename(ours.file),
				    basename(dwarf_linesrc(theirs, NULL, NULL)));
	comparison->lines += line != 0;
}

/* Finds the function or the inlined call at @address that is nearest below @parent. */
static bool find_scope(Dwarf_Die parent, u64 address, Dwarf_Die *found)
{
	Dwarf_Die child;

	for (int end = dwarf_child(&parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_call = tag == DW_TAG_inlined_subroutine;

		if ((is_call || tag == DW_TAG_subprogram) && dwarf_haspc(&child, address) > 0) {
			*found = child;
			return true;
		}
		if (!is_call && find_scope(child, address, found))
			return true;
	}
	return false;
}

static void compare_scopes(struct comparison *comparison, Dwarf_Die theirs, u64 address)
{
	struct code_scope ours = debug_info__function_at(comparison->ours, address);

	for (; find_scope(theirs, address, &theirs); ours = code_scope__inlined_at(ours, address)) {
		Dwarf_Attribute attribute;
		Dwarf_Word line = 0;

		assert_non_null(ours.unit);
		assert_string_equal(code_function__name(code_scope__function(ours)) ?: "",
				    dwarf_diename(&theirs) ?: "");
		if (dwarf_tag(&theirs) != DW_TAG_inlined_subroutine)
			continue;
		assert_false(
			dwarf_formudata(dwarf_attr(&theirs, DW_AT_call_line, &attribute), &line) &&
			line);
		assert_int_equal(code_scope__call_line(ours).line, line);
		comparison->inlined_calls++;
	}
	assert_null(ours.unit);
}

/* Returns how many inlined calls it has compared. */
static size_t compare_binary(const char *path)
{
	GUARD(binary__exit) struct binary binary = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	u64 seed = 1;

	assert_succeeds(binary__load(&binary, "", path, &(struct build_id){ 0 }));

	struct comparison comparison = { binary__debug_info(&binary),
					 .theirs = dwarf_begin(fd, DWARF_C_READ) };
	const struct symbol_table *symbols = &binary.symbols;

	assert_non_null(comparison.theirs);
	for (size_t i = 0; i < MOST_ADDRESSES; i++) {
		const struct symbol *function =
			&symbols->symbols.items[seed__draw(&seed, (u32)symbols->symbols.count)];
		u64 address = function->start +
			      seed__draw(&seed, (u32)MAX(function->end - function->start, 1));
		Dwarf_Die unit;

		if (!find_unit(comparison.theirs, address, &unit))
			continue;
		compare_line(&comparison, &unit, address);
		compare_scopes(&comparison, unit, address);
	}
	dwarf_end(comparison.theirs);
	close(fd);
	assert_between(comparison.lines, 1, MOST_ADDRESSES);
	return comparison.inlined_calls;
}

TEST(the_recorded_binaries_agree)
{
	static const char *const names[] = { "hotspots", "planted", "sharing" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		AUTO_FREE char *path =
			xasprintf("%s/symfs/srv/%s", getenv("DATA") ?: "tests/data", names[i]);

		compare_binary(path);
	}
}

TEST(c_and_cpp_agree_in_each_compiler_and_version_of_dwarf)
{
	static const char *const builds[][2] = {
		{ "cc -O2 -gdwarf-3", "locks/pthreads.c" },
		{ "cc -O3 -gdwarf-5 -flto", "locks/pthreads.c" },
		{ "clang -O2 -gdwarf-4 -gz", "locks/pthreads.c" },
		{ "c++ -O2 -gdwarf-4", "lambda.cc" },
		{ "c++ -O2 -gdwarf-5 -gdwarf64", "lambda.cc" },
		{ "clang++ -O2 -gdwarf-5", "lambda.cc" },
	};
	char path[] = "/tmp/dwarf-XXXXXX";

	mapped_library__need("clang++");
	close(mkstemp(path));
	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		AUTO_FREE char *command =
			xasprintf("%s -pthread '%s/%s' -o %s", builds[i][0],
				  getenv("WORKLOADS") ?: "tests/workloads", builds[i][1], path);

		assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c) */
		assert_between(compare_binary(path), 1, UINT64_MAX);
	}
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_recorded_binaries_agree),
		cmocka_unit_test(c_and_cpp_agree_in_each_compiler_and_version_of_dwarf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
