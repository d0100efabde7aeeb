// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/demangle.h"

#include "tests/unit/support/unit.h"

static void expect(const char *raw_name, const char *brief)
{
	GUARD(interner__exit) struct interner names = { 0 };

	assert_string_equal(demangle_briefly(raw_name, &names), brief);
}

TEST(a_compilers_suffixes_are_dropped)
{
	static const char *const names[] = {
		"flush",
		"flush.0",
		"flush.12",
		"flush.1234",
		"flush.part.0",
		"flush.cold",
		"flush.cold.1",
		"flush.isra.0",
		"flush.constprop.0.isra.0",
		"flush.lto_priv.0",
		"flush.llvm.8127364",
		"flush.localalias",
		"flush.__uniq.1234",
		"flush._omp_fn.0",
		"flush.specialized.1",
		"flush@plt",
		"flush@@GLIBC_2.34",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		expect(names[i], "flush");
}

TEST(a_mangled_name_loses_its_parameters_and_its_suffix)
{
	expect("_ZN5Store3getEi", "Store::get");
	expect("_ZN5Store3getEi.part.0", "Store::get");
	expect("_ZN5Store3getEi.cold", "Store::get");
}

TEST(a_name_of_gos_stays_whole)
{
	static const char *const names[] = {
		"runtime.futex",   "sync.(*Mutex).Lock",
		"main.main.func1", "example.org/store.(*Table).Get",
		"main.partition",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		expect(names[i], names[i]);
}

TEST(a_name_of_javas_loses_only_its_parameters)
{
	expect("java.util.HashMap.get", "java.util.HashMap.get");
	expect("void org.example.Bank.transfer(int, java.lang.String)",
	       "void org.example.Bank.transfer");
	expect("long Bank$Account.balance()", "long Bank$Account.balance");
}

TEST(a_method_that_only_begins_like_a_suffix_is_kept)
{
	expect("main.coldStart", "main.coldStart");
	expect("void Cache.coldStart()", "void Cache.coldStart");
	expect("py::Store.__init__:/srv/store.py", "py::Store.__init__:/srv/store.py");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_compilers_suffixes_are_dropped),
		cmocka_unit_test(a_mangled_name_loses_its_parameters_and_its_suffix),
		cmocka_unit_test(a_name_of_gos_stays_whole),
		cmocka_unit_test(a_name_of_javas_loses_only_its_parameters),
		cmocka_unit_test(a_method_that_only_begins_like_a_suffix_is_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
