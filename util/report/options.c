// SPDX-License-Identifier: GPL-2.0-only
#include "report/options.h"

#include <stdio.h>

#include "base/str.h"
#include "stack/ends.h"

#define USUAL_THRESHOLD 0.5

#define USUAL_PARENT "^sys_|^do_page_fault"

enum {
	USUAL_TIME_QUANTUM_NS = NS_PER_SECOND / 10
};

const struct report_field_words report_field_words[] = {
	[SORT_COMM] = { "comm", "Command" },
	[SORT_PID] = { "pid", "    Pid:Command" },
	[SORT_TID] = { "tid", "    Tid:Command" },
	[SORT_DSO] = { "dso", "Shared Object" },
	[SORT_SYMBOL] = { "symbol", "Symbol" },
	[SORT_PARENT] = { "parent", "Parent symbol" },
	[SORT_CPU] = { "cpu", "CPU" },
	[SORT_SRCLINE] = { "srcline", "Source:Line" },
	[SORT_SRCFILE] = { "srcfile", "Source File" },
	[SORT_TIME] = { "time", "Time" },
	[SORT_CGROUP] = { "cgroup", "Cgroup" },
	[SORT_PARALLELISM] = { "parallelism", "Parallelism" },
	[SORT_TRACE] = { "trace", "Trace output" },
	[SORT_TRACE_FIELDS] = { "trace_fields", "Fields" },
	[FIGURE_SELF] = { "overhead", "Overhead" },
	[FIGURE_CHILDREN] = { "overhead_children", "Children" },
	[FIGURE_KERNEL] = { "overhead_sys", "sys" },
	[FIGURE_USER] = { "overhead_us", "usr" },
	[FIGURE_LATENCY] = { "latency", "Latency" },
	[FIGURE_LATENCY_CHILDREN] = { "latency_children", "Latency" },
	[FIGURE_SAMPLES] = { "sample", "Samples" },
	[FIGURE_PERIOD] = { "period", "Period" },
};

static bool abbreviates(const char *word, const char *name)
{
	return *word && !strncmp(word, name, strlen(word));
}

bool field_list__has(const struct field_list *list, enum report_field field)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->keys[i] == field)
			return true;
	return false;
}

static void field_list__add(struct field_list *list, enum report_field field)
{
	if (!field_list__has(list, field))
		list->keys[list->count++] = field;
}

static void add_trace_name(struct field_list *list, const char *name)
{
	size_t length = strlen(list->trace_names);

	if (*name && !str__is_listed(list->trace_names, name))
		snprintf(list->trace_names + length, sizeof(list->trace_names) - length, "%s%s",
			 length ? "," : "", name);
}

static void field_list__append(struct field_list *list, const struct field_list *more)
{
	for (size_t i = 0; i < more->count; i++)
		field_list__add(list, more->keys[i]);
	str__for_each_piece(name, more->trace_names, ",")
		add_trace_name(list, name);
}

/* Only the recording can tell whether any other word is the field of a tracepoint. */
static void add_word(struct field_list *list, const char *word)
{
	for (enum report_field field = 0; field < REPORT_FIELD_COUNT; field++) {
		if (abbreviates(strcmp(word, "tgid") ? word : "pid",
				report_field_words[field].name)) {
			field_list__add(list, field);
			return;
		}
	}
	field_list__add(list, SORT_TRACE_FIELDS);
	add_trace_name(list, strchr(word, '.') ? strrchr(word, '.') + 1 : word);
}

struct error *field_list__parse(void *value, const char *text)
{
	struct field_list *list = value;

	*list = (struct field_list){ .extends_default = *text == '+' };
	if (strlen(text) >= TRACE_NAMES_SIZE / 2)
		return error__usage("the list is longer than %d characters",
				    TRACE_NAMES_SIZE / 2 - 1);
	str__for_each_piece(word, text + list->extends_default, ", ") {
		if (*word)
			add_word(list, word);
	}
	return list->count ? NULL : error__usage("the list is empty");
}

struct error *time_quantum__parse(void *ns, const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	double amount = strtod(text, &unit);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcmp(*unit ? unit : "s", units[i]) && amount >= 1 && amount < 1e18) {
			*(u64 *)ns = (u64)amount;
			return NULL;
		}
		amount *= 1000;
	}
	return error__usage("'%s' is not a time such as 100ms", text);
}

/* Sets @choice to the position of @word among @names, in which some may be NULL. */
static bool choose(const char *word, const char *const *names, size_t count, unsigned int *choice)
{
	for (unsigned int i = 0; i < count; i++) {
		if (names[i] && abbreviates(word, names[i])) {
			*choice = i;
			return true;
		}
	}
	return false;
}

static bool graph_options__take_word(struct graph_options *graph, const char *word)
{
	static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none" };
	static const char *const orders[] = { NULL, "caller", "callee" };
	static const char *const keys[] = { "function", "srcline" };
	static const char *const values[] = { "percent", "period", "count" };

	return choose(word, styles, ARRAY_SIZE(styles), &graph->style) ||
	       choose(word, orders, ARRAY_SIZE(orders), &graph->order) ||
	       choose(strcmp(word, "address") ? word : "srcline", keys, ARRAY_SIZE(keys),
		      &graph->key) ||
	       choose(word, values, ARRAY_SIZE(values), &graph->value);
}

/* The first number is the threshold, and the second the print limit. */
static bool graph_options__take_number(struct graph_options *graph, const char *word)
{
	char *end;
	double number = strtod(word, &end);

	if (end == word || *end || !(number >= 0 && number <= UINT32_MAX))
		return false;
	if (graph->has_threshold)
		graph->print_limit = (size_t)number;
	else
		graph->threshold = number;
	graph->has_threshold = true;
	return true;
}

struct error *graph_options__parse(void *options, const char *text)
{
	*(struct graph_options *)options = (struct graph_options){ 0 };
	if (!text)
		return NULL;
	str__for_each_piece(word, text, ",") {
		if (!graph_options__take_word(options, word) &&
		    !graph_options__take_number(options, word))
			return error__unsupported(
				"a call graph can't be '%s'; use graph, fractal, flat, folded or none, a threshold, caller or callee, function or srcline, percent, period or count",
				word);
	}
	return NULL;
}

/* The figures that rank the rows, unless the user's lists say otherwise. */
static struct field_list leading_figures(const struct report_options *options)
{
	struct field_list figures = { 0 };

	if (!options->hides_children && options->shows_latency)
		field_list__add(&figures, FIGURE_LATENCY_CHILDREN);
	if (!options->hides_children)
		field_list__add(&figures, FIGURE_CHILDREN);
	if (options->shows_latency)
		field_list__add(&figures, FIGURE_LATENCY);
	field_list__add(&figures, FIGURE_SELF);
	return figures;
}

static struct field_list usual_columns(const struct report_options *options)
{
	struct field_list columns = leading_figures(options);

	if (options->shows_modes) {
		field_list__add(&columns, FIGURE_KERNEL);
		field_list__add(&columns, FIGURE_USER);
	}
	if (options->shows_samples)
		field_list__add(&columns, FIGURE_SAMPLES);
	if (options->shows_period)
		field_list__add(&columns, FIGURE_PERIOD);
	return columns;
}

/* Each sort key is also a column, and each column orders the rows that the keys leave equal. */
static void resolve_fields(struct report_options *options)
{
	static const struct field_list usual_keys = { { SORT_COMM, SORT_DSO, SORT_SYMBOL },
						      .count = 3 };
	bool has_own_columns = options->fields.count && !options->fields.extends_default;
	struct field_list keys = { 0 }, order = { 0 }, columns = { 0 };

	if (options->sort.extends_default || (!options->sort.count && !has_own_columns))
		keys = usual_keys;
	field_list__append(&keys, &options->sort);
	if (options->parent)
		field_list__add(&keys, SORT_PARENT);
	if (!has_own_columns) {
		const struct field_list figures = leading_figures(options);

		for (size_t i = 0; i < figures.count; i++) {
			if (!field_list__has(&keys, figures.keys[i]))
				field_list__add(&order, figures.keys[i]);
		}
		columns = usual_columns(options);
	}
	field_list__append(&columns, &options->fields);
	field_list__append(&columns, &keys);
	field_list__append(&order, &keys);
	field_list__append(&order, &columns);
	options->sort = order;
	options->fields = columns;
}

void report_options__resolve_defaults(struct report_options *options, bool has_stacks)
{
	struct graph_options *graph = &options->graph;

	options->hides_children |= !has_stacks || options->is_hierarchy;
	if (!has_stacks)
		graph->style = GRAPH_NONE;
	resolve_fields(options);
	if (field_list__has(&options->sort, SORT_PARENT) || options->hides_orphans)
		options->parent = options->parent ?: USUAL_PARENT;
	options->time_quantum_ns = options->time_quantum_ns ?: USUAL_TIME_QUANTUM_NS;
	if (options->is_inverted)
		graph->order = GRAPH_FROM_CALLER;
	if (graph->order == GRAPH_USUAL_ORDER)
		graph->order = options->hides_children ? GRAPH_FROM_CALLEE : GRAPH_FROM_CALLER;
	if (!graph->has_threshold)
		graph->threshold = options->percent_limit ?: USUAL_THRESHOLD;
	options->max_stack = options->max_stack ?: USUAL_MAX_STACK;
}
