// SPDX-License-Identifier: GPL-2.0-only
/* Names the locks of tests/workloads/lock-names, as each compiler that is installed builds them. */
#include "names/locks.h"

#include "code/pointer_flow.h"
#include "tests/unit/support/mapped_library.h"
#include "tests/unit/support/unit.h"

#define SOURCES " tests/workloads/lock-names/"

struct fixture {
	struct mapped_library library;
	struct namer namer;
};

/* The distinct names that the calls of a function get, one after another. */
static void name_calls(struct fixture *fixture, const char *function, struct strbuf *names)
{
	const struct mapping *code = fixture->library.code;
	const struct symbol *symbol =
		dso__function_at(code->dso, mapped_library__address(&fixture->library, function));

	for (u64 address = symbol->start + 1; address <= symbol->end; address++) {
		struct location after = { LOAD_BIAS + address - code->start + code->offset,
					  code->dso_id };
		const char *name = namer__lock_argument(&fixture->namer, after);

		if (name && strcmp(name, strbuf__text(names)) != 0)
			strbuf__puts(names, name);
	}
}

struct expected {
	const char *symbol, *name;
	u64 offset; /* in a variable */
};

static unsigned int count_wrong(struct fixture *fixture, const struct expected *expected)
{
	unsigned int wrong = 0;

	for (; expected->symbol; expected++) {
		u64 address = LOAD_BIAS +
			      mapped_library__address(&fixture->library, expected->symbol) +
			      expected->offset;
		AUTO_STRBUF found = { 0 };

		if (!strncmp(expected->symbol, "by_", 3))
			name_calls(fixture, expected->symbol, &found);
		else
			strbuf__puts(&found, namer__static_lock(&fixture->namer,
								fixture->library.space, address, 2)
						     ?: "");
		if (strcmp(strbuf__text(&found), expected->name) != 0) {
			print_error("%s: \"%s\", not \"%s\"\n", expected->symbol,
				    strbuf__text(&found), expected->name);
			wrong++;
		}
	}
	assert_null(namer__static_lock(&fixture->namer, fixture->library.space,
				       LOAD_BIAS + (1 << 30), 2));
	return wrong;
}

static void check(const char *tool, const char *compile, const struct expected *expected)
{
	static const char *const levels[][2] = { { "-O0", "-O2" }, { "", "-O" } };
	unsigned int wrong = 0;

	mapped_library__need(tool);
	for (size_t i = 0; i < 2; i++) {
		const char *level = levels[!strcmp(tool, "rustc")][i];
		struct fixture fixture;

		print_message("%s %s\n", compile, level);
		mapped_library__build(&fixture.library, compile, level);
		namer__init(&fixture.namer, fixture.library.machine);
		wrong += count_wrong(&fixture, expected);
		namer__exit(&fixture.namer);
		mapped_library__exit(&fixture.library);
	}
	assert_int_equal(wrong, 0);
}

static const struct expected in_c[] = {
	{ "cache", "cache.mutex", 8 },
	{ "shards", "shards[][].mutex", 7 * 48 + 12 },
	{ "nested", "nested.inner", 8 },
	{ "by_global", "struct journal.mutex", 0 },
	{ "by_parameter", "struct conn.lock", 0 },
	{ "by_chain", "struct journal.mutex", 0 },
	{ "by_index", "struct bucket.mutex", 0 },
	{ "by_grown", "struct bucket.mutex", 0 },
	{ "by_bare_array", "item_locks[]", 0 },
	{ "by_member_pointer", "struct conn.shared", 0 },
	{ "by_result", "struct conn.other", 0 },
	{ "by_cast", "struct conn.other", 0 },
	{ "by_loop", "struct conn.lock", 0 },
	{ "by_local_static", "once.mutex", 0 },
	{ "by_bare", "", 0 },
	{ "by_condition", "", 0 },
	{ "by_either", "", 0 },
	{ "by_bytes", "", 0 },
	{ 0 },
};

static const struct expected in_cxx[] = {
	{ "_ZN7Journal5firstE", "Journal::first.mutex_", 8 },
	{ "_ZN5store6shardsE", "store::shards[].mutex_", 56 + 8 },
	{ "by_guard", "Journal.mutex_", 0 },
	{ "by_unique_lock", "Journal.mutex_", 0 },
	{ "by_this", "Journal.mutex_", 0 },
	{ "by_base", "Journal.mutex_", 0 },
	{ "by_unique_ptr", "Journal.mutex_", 0 },
	{ "by_shared_ptr", "Journal.mutex_", 0 },
	{ "by_vector", "Journal.mutex_", 0 },
	{ 0 },
};

#define LIBRARY " -g -shared -fPIC -fvisibility=protected"

TEST(gcc)
{
	check("gcc", "gcc" LIBRARY SOURCES "names.c", in_c);
}

TEST(dwarf_4)
{
	check("gcc", "gcc" LIBRARY " -gdwarf-4" SOURCES "names.c", in_c);
}

TEST(clang)
{
	check("clang", "clang" LIBRARY SOURCES "names.c", in_c);
}

TEST(arm64)
{
	check("clang && command -v ld.lld",
	      "clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib" LIBRARY SOURCES "names.c",
	      in_c);
}

TEST(gxx)
{
	check("g++", "g++" LIBRARY SOURCES "names.cc", in_cxx);
}

TEST(clangxx)
{
	check("clang++", "clang++" LIBRARY SOURCES "names.cc", in_cxx);
}

TEST(rust)
{
	check("rustc", "rustc -g --crate-type=cdylib" SOURCES "names.rs",
	      (const struct expected[]){ { "CACHE", "CACHE.entries", 8 },
					 { "by_reference", "Journal.entries", 0 },
					 { "by_arc", "Journal.entries", 0 },
					 { "by_bare", "Mutex<u32>", 0 },
					 { 0 } });
}

TEST(without_dwarf)
{
	check("gcc", "gcc" LIBRARY " -g0" SOURCES "names.c",
	      (const struct expected[]){
		      { "cache", "cache+0x8", 8 }, { "by_global", "", 0 }, { 0 } });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gcc),	 cmocka_unit_test(dwarf_4),	  cmocka_unit_test(clang),
		cmocka_unit_test(arm64), cmocka_unit_test(gxx),		  cmocka_unit_test(clangxx),
		cmocka_unit_test(rust),	 cmocka_unit_test(without_dwarf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
