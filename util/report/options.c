// SPDX-License-Identifier: GPL-2.0-only
#include "report/options.h"

#include "base/str.h"
#include "stack/ends.h"

#define USUAL_THRESHOLD 0.5

const struct sort_key_words sort_key_words[] = {
	[SORT_COMM] = { "comm", "Command" },
	[SORT_PID] = { "pid", "    Pid:Command" },
	[SORT_TID] = { "tid", "    Tid:Command" },
	[SORT_CPU] = { "cpu", "CPU" },
	[SORT_DSO] = { "dso", "Shared Object" },
	[SORT_SYMBOL] = { "symbol", "Symbol" },
	[SORT_SRCLINE] = { "srcline", "Source:Line" },
	[SORT_SRCFILE] = { "srcfile", "Source File" },
};

static bool abbreviates(const char *word, const char *name)
{
	return *word && !strncmp(word, name, strlen(word));
}

bool sort_order__has(const struct sort_order *order, enum sort_key key)
{
	for (size_t i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

static struct error *sort_order__add(struct sort_order *order, const char *word)
{
	for (enum sort_key key = 0; key < SORT_KEY_COUNT; key++) {
		if (!abbreviates(word, sort_key_words[key].name))
			continue;
		if (!sort_order__has(order, key))
			order->keys[order->count++] = key;
		return NULL;
	}
	return error__usage(
		"can't sort by '%s'; use comm, pid, tid, cpu, dso, symbol, srcline or srcfile",
		word);
}

struct error *sort_order__parse(void *order, const char *text)
{
	*(struct sort_order *)order = (struct sort_order){ 0 };
	str__for_each_piece(word, text, ",")
		TRY(sort_order__add(order, word));
	return NULL;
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
	str__for_each_piece(word, text, ",") {
		if (!graph_options__take_word(options, word) &&
		    !graph_options__take_number(options, word))
			return error__usage(
				"a call graph can't be '%s'; use graph, fractal, flat, folded or none, a threshold, caller or callee, function or srcline, percent, period or count",
				word);
	}
	return NULL;
}

void report_options__resolve_defaults(struct report_options *options, bool has_stacks)
{
	struct graph_options *graph = &options->graph;

	if (!options->sort.count)
		options->sort = (struct sort_order){ { SORT_COMM, SORT_DSO, SORT_SYMBOL }, 3 };
	if (!has_stacks) {
		options->hides_children = true;
		graph->style = GRAPH_NONE;
	}
	if (graph->order == GRAPH_USUAL_ORDER)
		graph->order = options->hides_children ? GRAPH_FROM_CALLEE : GRAPH_FROM_CALLER;
	if (!graph->has_threshold)
		graph->threshold = options->percent_limit ?: USUAL_THRESHOLD;
	options->max_stack = options->max_stack ?: USUAL_MAX_STACK;
}
