// SPDX-License-Identifier: GPL-2.0-only
/* Runs the program NAME_fuzz on the files of tests/fuzz/cases/NAME, as one test each. */
#include <errno.h>
#include <glob.h>

#include "tests/fuzz/target.h"
#include "tests/unit/support/unit.h"

static void replay(void **path)
{
	AUTO_STRBUF input = { 0 };

	assert_succeeds(file__read_all(*path, &input));
	LLVMFuzzerTestOneInput((const u8 *)strbuf__text(&input), input.length);
}

int main(void)
{
	const char *name = program_invocation_short_name;
	AUTO_FREE char *pattern =
		xasprintf("tests/fuzz/cases/%.*s/*", (int)strcspn(name, "_"), name);
	GUARD(globfree) glob_t cases = { 0 };

	require(!glob(pattern, 0, NULL, &cases));

	AUTO_FREE struct CMUnitTest *tests = xcalloc(cases.gl_pathc, sizeof(*tests));

	for (size_t i = 0; i < cases.gl_pathc; i++)
		tests[i] = (struct CMUnitTest){ .name = cases.gl_pathv[i],
						.test_func = replay,
						.initial_state = cases.gl_pathv[i] };
	return _cmocka_run_group_tests(name, tests, cases.gl_pathc, NULL, NULL);
}
