// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/annotate.h"

#include "names/outline.h"
#include "tests/unit/support/unit.h"

TEST(a_name_is_found_by_its_last_part)
{
	assert_true(name__matches("run(int)", "run"));
	assert_true(name__matches("ns::run", "run"));
	assert_true(name__matches("run.cold", "run"));
	assert_true(name__matches("ns::run(int)", "run(int)"));
	assert_true(name__matches("long ns::box<a::b>::run<long>(int) const", "box::run"));
	assert_true(name__matches("(anonymous namespace)::a::operator<(a)", "operator<"));
	assert_false(name__matches("rerun(int)", "run"));
	assert_false(name__matches("run::stop()", "run"));
	assert_false(name__matches("stop<ns::run>(ns::run)", "run"));
}

static struct dso *dso_named(const struct session *session, const char *name)
{
	u32 id = 0;

	while (strcmp(machine__dso(session->machine, id)->name, name) != 0)
		assert_true(++id < machine__dso_count(session->machine));
	return machine__dso(session->machine, id);
}

TEST(one_function_is_viewed_by_an_address_in_it)
{
	const char *data = getenv("DATA") ?: "tests/data";
	AUTO_FREE char *input = xasprintf("%s/group.data", data);
	AUTO_FREE char *symfs = xasprintf("%s/symfs", data);
	GUARD(notes__exit) struct notes notes = NOTES_INIT;
	AUTO_ANALYSIS_INPUT opened = { 0 };
	AUTO_ANNOTATOR annotator = { 0 };
	AUTO_VIEW view = { 0 };

	assert_succeeds(analysis_input__open(
		&opened,
		&(struct input_options){
			.session = { input, .force = true, .symbols.symfs = symfs } },
		&notes));
	annotator__init(&annotator, &opened, &(struct annotate_options){ .sources.symfs = symfs });

	struct dso *dso = dso_named(opened.session, "hotspots");

	assert_succeeds(annotator__view_function(&annotator, dso, 0x1230, &view));

	const struct section *source = view__section(&view, "source");
	const struct source_row *cycles = section__row(source, 23 - 16);

	assert_int_equal(source->row_count, 11);
	assert_non_null(strstr(cycles->text, "CYCLES"));
	assert_int_equal(cycles->cost.samples[0], 954);
	assert_outcome(annotator__view_function(&annotator, dso, 1, &view),
		       "hotspots: has no function at 0x1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_is_found_by_its_last_part),
		cmocka_unit_test(one_function_is_viewed_by_an_address_in_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
