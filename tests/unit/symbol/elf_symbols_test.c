// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "base/file.h"
#include "symbol/binary.h"
#include "tests/unit/support/unit.h"

/* As in libc, the call is to a local alias, so its relocation has an address and no symbol. */
static const char source[] = "static int plain(void) { return 1; }"
			     "static void *choose(void) { return plain; }"
			     "int measure(void) __attribute__((ifunc(\"choose\")));"
			     "int __measure(void) __attribute__((ifunc(\"choose\")));"
			     "static int local(void) __attribute__((ifunc(\"choose\")));"
			     "int caller(void) { return local(); }";

TEST(the_stub_of_an_indirect_function_has_its_public_name)
{
	GUARD(binary__exit) struct binary binary = { 0 };
	AUTO_FREE char *path = NULL;

	assert_succeeds(file__make_temporary(&path));

	AUTO_FREE char *command =
		xasprintf("echo '%s' | cc -shared -fPIC -xc - -o %s", source, path);

	assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): the words are ours */
	assert_succeeds(binary__load(&binary, "", path, &(struct build_id){ 0 }));
	unlink(path);
	assert_non_null(symbol_table__named(&binary.symbols, "measure@plt"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_stub_of_an_indirect_function_has_its_public_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
