// SPDX-License-Identifier: GPL-2.0-only
/* Names the data of tests/workloads/sharing/names.*, as each installed compiler builds them. */
#include "names/data.h"

#include "tests/unit/support/mapped_library.h"
#include "tests/unit/support/unit.h"

#define SOURCES " tests/workloads/sharing/"
#define LIBRARY " -g -shared -fPIC -fvisibility=protected"
#define HEAP 0x10000ULL

struct expected {
	const char *symbol;
	const char *name; /* object, member, pattern, start and size; of a function's last access */
	u64 offset;	  /* in a variable */
};

static void describe(struct data_name datum, u64 origin, struct strbuf *text)
{
	if (!datum.object)
		return;
	strbuf__exit(text);
	*text = (struct strbuf){ 0 };
	strbuf__printf(text, "%s|%s|%s|%" PRIu64 "|%" PRIu64, datum.object, datum.member,
		       datum.pattern, datum.start - origin, datum.size);
}

static void name(struct mapped_library *library, const struct expected *expected,
		 struct strbuf *text)
{
	GUARD(namer__exit) struct namer namer;

	namer__init(&namer, library->machine);
	const struct mapping *code = library->code;
	u64 start = mapped_library__address(library, expected->symbol);
	const struct symbol *function = dso__function_at(code->dso, start);

	if (!function)
		describe(namer__data(&namer, library->space, 2,
				     (struct data_access){ LOAD_BIAS + start + expected->offset,
							   .code.dso_id = DSO_ID_UNKNOWN }),
			 LOAD_BIAS + start, text);
	for (u64 at = start; function && at < function->end; at++) {
		struct location place = { LOAD_BIAS + at - code->start + code->offset,
					  code->dso_id };

		describe(namer__data(&namer, library->space, 2,
				     (struct data_access){ HEAP, 0, place }),
			 HEAP, text);
	}
}

static void check(const char *compile, const char *level, const struct expected *expected)
{
	struct mapped_library library;
	unsigned int wrong = 0;

	mapped_library__build(&library, compile, level);
	for (; expected->symbol; expected++) {
		AUTO_STRBUF found = { 0 };

		name(&library, expected, &found);
		if (strcmp(strbuf__text(&found), expected->name) != 0) {
			print_error("%s %s: \"%s\", not \"%s\"\n", level, expected->symbol,
				    strbuf__text(&found), expected->name);
			wrong++;
		}
	}
	mapped_library__exit(&library);
	assert_int_equal(wrong, 0);
}

static void check_c(const char *compile)
{
	static const struct expected in_c[] = {
		{ "total", "total|||0|8", 0 },
		{ "tables", "tables|[1].cells[2].misses|[].cells[].misses|128|8", 132 },
		{ "flags", "flags|ready|ready|1|1", 1 },
		{ "flags", "flags|low|high|low|high|2|1", 2 },
		{ "by_member", "struct cell|misses|misses|0|8", 0 },
		{ "by_element", "struct cell|misses|misses|0|8", 0 },
		{ "by_constant_index", "struct table|cells[2].misses|cells[].misses|0|8", 0 },
		{ "by_unknown_index", "struct table|cells[].hits|cells[].hits|0|8", 0 },
		{ "by_pointer", "sums|[]|[]|0|8", 0 },
		{ "by_kept_pointer", "weights|[]|[]|0|8", 0 },
		{ "past_the_end", "", 0 },
		{ "untyped", "", 0 },
		{ 0 },
	};

	check(compile, "-O0", in_c);
	check(compile, "-O2", in_c);
}

TEST(gcc)
{
	mapped_library__need("gcc");
	check_c("gcc" LIBRARY SOURCES "names.c");
	check_c("gcc -gdwarf-4 -fdebug-types-section" LIBRARY SOURCES "names.c");
}

TEST(clang)
{
	mapped_library__need("clang");
	check_c("clang" LIBRARY SOURCES "names.c");
}

TEST(arm64)
{
	mapped_library__need("clang && command -v ld.lld");
	check_c("clang --target=aarch64-linux-gnu -fuse-ld=lld -nostdlib" LIBRARY SOURCES
		"names.c");
}

TEST(without_dwarf)
{
	static const struct expected by_symbol[] = {
		{ "total", "total|||0|0", 0 },
		{ "tables", "tables|+0x80|+0x80|128|0", 128 },
		{ "by_member", "", 0 },
		{ 0 },
	};

	check("cc -shared -fPIC" SOURCES "names.c", "-O2", by_symbol);
}

TEST(cxx)
{
	static const struct expected in_cxx[] = {
		{ "_ZN5store6shardsE", "store::shards|[0].hits|[].hits|8|8", 8 },
		{ "diamond", "diamond|id|id|32|8", 32 },
		{ "by_vector", "counters|[]|[]|0|8", 0 },
		{ "by_vector_of_classes", "Shard|hits|hits|0|8", 0 },
		{ "by_base", "Shard|id|id|0|8", 0 },
		{ "by_unique_ptr", "sums|[]|[]|0|8", 0 },
		{ 0 },
	};

	mapped_library__need("g++ && command -v clang++");
	check("g++" LIBRARY SOURCES "names.cc", "-O2", in_cxx);

	/* By default, clang describes a class only in a unit that constructs one. */
	check("clang++ -fstandalone-debug" LIBRARY SOURCES "names.cc", "-O2", in_cxx);
	check("clang++ -fstandalone-debug -fdebug-types-section" LIBRARY SOURCES "names.cc", "-O2",
	      in_cxx);
}

TEST(rust)
{
	static const struct expected in_rust[] = {
		{ "SLOTS", "SLOTS|[2]|[]|16|8", 16 },
		{ "by_arc", "Stats|misses|misses|0|8", 0 },
		{ "by_slice", "counters|[]|[]|0|8", 0 },
		{ 0 },
	};

	mapped_library__need("rustc");
	check("rustc -g --crate-type cdylib" SOURCES "names.rs", "-O", in_rust);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gcc),		 cmocka_unit_test(clang), cmocka_unit_test(arm64),
		cmocka_unit_test(without_dwarf), cmocka_unit_test(cxx),	  cmocka_unit_test(rust),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
