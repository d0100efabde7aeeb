// SPDX-License-Identifier: GPL-2.0-only
/* The rows, call trees and counts of a report, on stacks whose frames are bare addresses. */
#include "report/call_tree.h"
#include "report/stats.h"
#include "tests/unit/support/opened.h"

/* Offsets in a binary that does not exist. */
enum {
	BASE = 0x10000,
	MAIN = 0x100,
	PARSE = 0x200,
	COPY = 0x300,
};

#define CALLED_BY(offset) (BASE + (offset))
#define ADD_STACK(recording, thread, weight, leaf, ...)                                     \
	recording__sample(recording, .pid = 7, .tid = (thread), .time = 10 * (u64)(weight), \
			  .period = (weight), .ip = BASE + (leaf),                          \
			  .callchain = WORDS(PERF_CONTEXT_USER, BASE + (leaf), __VA_ARGS__))

/* The periods add up to 100, so each is a percentage too. PARSE is recursive in one stack. */
static struct recording *profile(void)
{
	struct recording *recording = recording__new();

	recording__event(recording, .name = "cycles",
			 .attr.sample_type = USUAL_FIELDS | PERF_SAMPLE_CALLCHAIN);
	recording__comm(recording, .pid = 7, .time = 1, .name = "first");
	recording__fork(recording, .pid = 7, .tid = 8, .parent_pid = 7, .parent_tid = 7, .time = 2);
	recording__comm(recording, .pid = 7, .tid = 8, .time = 3, .name = "second");
	recording__mmap(recording, .pid = 7, .time = 4, .start = BASE, .length = 0x1000,
			.path = "/nowhere/program");
	ADD_STACK(recording, 7, 50, COPY, CALLED_BY(PARSE), CALLED_BY(MAIN));
	ADD_STACK(recording, 7, 30, PARSE, CALLED_BY(PARSE), CALLED_BY(MAIN));
	ADD_STACK(recording, 8, 20, COPY, CALLED_BY(MAIN));
	return recording;
}

/* Each row is "KEY total/self", where the key is the last three characters of its first text. */
static void assert_rows(struct analysis_input *input, struct report_options options,
			const char *sort, const char *expected)
{
	AUTO_REPORT report = { 0 };
	AUTO_STRBUF rows = { 0 };

	assert_succeeds(field_list__parse(&options.sort, sort));
	assert_succeeds(report__build(&report, input, &options));
	assert_int_equal(report.tables.count, 1);
	vector__for_each(row, &report.tables.items->rows) {
		const char *text = row->texts[options.sort.keys[0]];

		strbuf__printf(&rows, "%s%s %g/%g", rows.length ? ", " : "",
			       text + strlen(text) - 3, row->percents[FIGURE(FIGURE_CHILDREN)][0],
			       row->percents[FIGURE(FIGURE_SELF)][0]);
	}
	assert_string_equal(strbuf__text(&rows), expected);
}

TEST(children_count_a_recursion_once)
{
	AUTO_RECORDING *recording = profile();
	OPEN_INPUT(input, recording, 2, NULL);

	assert_rows(input, (struct report_options){ 0 }, "symbol",
		    "100 100/0, 200 80/30, 300 70/70");
	assert_rows(input, (struct report_options){ .hides_children = true }, "symbol",
		    "300 70/70, 200 30/30");
	assert_rows(input, (struct report_options){ 0 }, "comm", "rst 80/80, ond 20/20");
}

TEST(limits_drop_rows_and_outer_frames)
{
	AUTO_RECORDING *recording = profile();
	OPEN_INPUT(input, recording, 2, NULL);

	assert_rows(input, (struct report_options){ .percent_limit = 80 }, "symbol",
		    "100 100/0, 200 80/30");
	assert_rows(input, (struct report_options){ .max_stack = 2 }, "symbol",
		    "200 80/30, 300 70/70, 100 20/0");
}

TEST(percentages_are_of_all_threads_but_of_the_chosen_time)
{
	AUTO_RECORDING *recording = profile();
	OPEN_INPUT(thread, recording, 2, .tids = "8");
	OPEN_INPUT(span, recording, 2, .time = ",0.000000400");

	assert_rows(thread, (struct report_options){ .hides_children = true }, "symbol",
		    "300 20/20");
	assert_rows(span, (struct report_options){ .hides_children = true }, "symbol",
		    "200 60/60, 300 40/40");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void describe(const struct call_node *node, struct strbuf *out)
{
	AUTO_FREE call_nodes children = { 0 };

	call_node__open(node, &children);
	vector__for_each(child, &children) {
		strbuf__printf(out, "(%s %g", child->function.name, child->percent);
		describe(child, out);
		strbuf__puts(out, ")");
	}
}

/* The tree is that of the first row. */
static void assert_tree(struct analysis_input *input, const char *graph, const char *expected)
{
	struct report_options options = { .sort = { { SORT_DSO }, 1 }, .hides_children = true };
	AUTO_REPORT report = { 0 };
	AUTO_STRBUF tree = { 0 };

	assert_succeeds(graph_options__parse(&options.graph, graph));
	assert_succeeds(report__build(&report, input, &options));

	struct call_node root = call_node__root(report.tables.items->rows.items);

	describe(&root, &tree);
	assert_string_equal(strbuf__text(&tree), expected);
}

TEST(a_call_tree_runs_either_way_and_leaves_out_small_branches)
{
	AUTO_RECORDING *recording = profile();
	OPEN_INPUT(input, recording, 2, NULL);

	assert_tree(input, "caller", "(0x100 100(0x200 80(0x300 50)(0x200 30))(0x300 20))");
	assert_tree(input, "callee",
		    "(0x300 70(0x200 50(0x100 50))(0x100 20))(0x200 30(0x200 30(0x100 30)))");
	assert_tree(input, "caller,40", "(0x100 100(0x200 80(0x300 50)))");
	assert_tree(input, "fractal,caller",
		    "(0x100 100(0x200 80(0x300 62.5)(0x200 37.5))(0x300 20))");
}

TEST(options_may_be_abbreviated_and_other_words_are_fields_of_tracepoints)
{
	struct graph_options graph;
	struct field_list order;

	assert_succeeds(field_list__parse(&order, "sym,c,symbol"));
	assert_int_equal(order.count, 2);
	assert_int_equal(order.keys[0], SORT_SYMBOL);
	assert_int_equal(order.keys[1], SORT_COMM);
	assert_succeeds(field_list__parse(&order, "+dso,sched_switch.prev_pid,size"));
	assert_true(order.extends_default);
	assert_int_equal(order.keys[1], SORT_TRACE_FIELDS);
	assert_string_equal(order.trace_names, "prev_pid,size");
	assert_outcome(field_list__parse(&order, ","), "the list is empty");
	assert_succeeds(graph_options__parse(&graph, "count,2.5,address,7,fol"));
	assert_int_equal(graph.style, GRAPH_FOLDED);
	assert_int_equal(graph.key, GRAPH_BY_LINE);
	assert_int_equal(graph.value, GRAPH_SAMPLES);
	assert_int_equal(graph.print_limit, 7);
	assert_true(graph.threshold == 2.5);
}

TEST(statistics_count_records_samples_and_losses)
{
	AUTO_RECORDING *recording = profile();
	GUARD(stats__exit) struct stats stats = { 0 };

	recording__lost(recording, .time = 600, .count = 5);

	OPEN_SESSION(session, recording, 2);

	assert_succeeds(stats__count(&stats, session));
	assert_int_equal(stats.total, 8);
	assert_int_equal(stats.lost, 5);
	assert_int_equal(stats.records.count, 5);
	assert_string_equal(stats.events.items[0].name, "cycles");
	assert_int_equal(stats.events.items[0].samples, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(children_count_a_recursion_once),
		cmocka_unit_test(limits_drop_rows_and_outer_frames),
		cmocka_unit_test(percentages_are_of_all_threads_but_of_the_chosen_time),
		cmocka_unit_test(a_call_tree_runs_either_way_and_leaves_out_small_branches),
		cmocka_unit_test(
			options_may_be_abbreviated_and_other_words_are_fields_of_tracepoints),
		cmocka_unit_test(statistics_count_records_samples_and_losses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
