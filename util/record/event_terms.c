// SPDX-License-Identifier: GPL-2.0-only
#include "record/event_terms.h"

#include <string.h>

#include "base/str.h"
#include "base/strbuf.h"
#include "record/branch_types.h"
#include "record/generic_events.h"

enum {
	LARGEST_SNAPSHOT = 65528, /* the size of a record has 16 bits */
};

static struct error *parse_snapshot_size(const char *text, u32 *size)
{
	u64 number;

	if (!kernel_number__parse(text, &number) || !number || number > LARGEST_SNAPSHOT)
		return error__usage("'%s' is not a stack size from 1 to %d", text,
				    LARGEST_SNAPSHOT);
	*size = (u32)(number + 7) & ~7U;
	return NULL;
}

static struct error *parse_depth(const char *text, u16 *frames)
{
	u64 number;

	if (!kernel_number__parse(text, &number) || !number || number > UINT16_MAX)
		return error__usage("'%s' is not a number of frames from 1 to %d", text,
				    UINT16_MAX);
	*frames = (u16)number;
	return NULL;
}

struct error *stack_choice__parse(struct stack_choice *choice, const char *text)
{
	const char *depth = str__after(text, "fp,"), *size = str__after(text, "dwarf,");

	if (depth || !strcmp(text, "fp"))
		*choice = (struct stack_choice){ .method = STACKS_FRAME_POINTERS };
	else if (size || !strcmp(text, "dwarf"))
		*choice = (struct stack_choice){ STACKS_SNAPSHOT,
						 .snapshot_size = USUAL_SNAPSHOT_SIZE };
	else if (!strcmp(text, "lbr"))
		*choice = (struct stack_choice){ .method = STACKS_BRANCH_RECORDS };
	else
		return error__usage(
			"'%s' is not a way to record stacks; use fp[,FRAMES], dwarf[,SIZE] or lbr",
			text);
	if (depth)
		return parse_depth(depth, &choice->most_frames);
	return size ? parse_snapshot_size(size, &choice->snapshot_size) : NULL;
}

/* A term with no value is a flag that is set. */
static struct error *parse_value(const char *text, u64 *number)
{
	if (!kernel_number__parse(text ?: "1", number))
		return error__usage("'%s' is not a number of up to 64 bits", text);
	return NULL;
}

static struct error *set_rate(struct event *event, const char *value, bool is_frequency)
{
	u64 rate;

	TRY(parse_value(value, &rate));
	if (!rate || rate > INT64_MAX)
		return error__usage("a period or frequency is from 1 to %" PRId64, INT64_MAX);
	event->attr.sample_period = rate;
	event->attr.freq = is_frequency;
	return NULL;
}

static struct error *set_period(struct event *event, const char *value)
{
	return set_rate(event, value, false);
}

static struct error *set_frequency(struct event *event, const char *value)
{
	return set_rate(event, value, true);
}

static struct error *set_name(struct event *event, const char *value)
{
	free(event->name);
	event->name = xstrdup(value);
	return NULL;
}

static struct error *set_call_graph(struct event *event, const char *value)
{
	u32 earlier_size = event->stacks.snapshot_size;

	if (!strcmp(value, "no")) {
		event->stacks.method = STACKS_NONE;
		return NULL;
	}
	TRY(stack_choice__parse(&event->stacks, value));
	if (earlier_size)
		event->stacks.snapshot_size = earlier_size;
	return NULL;
}

static struct error *set_stack_size(struct event *event, const char *value)
{
	if (event->stacks.method == STACKS_AS_OTHERS)
		event->stacks.method = STACKS_SNAPSHOT;
	return parse_snapshot_size(value, &event->stacks.snapshot_size);
}

static struct error *set_max_stack(struct event *event, const char *value)
{
	return parse_depth(value, &event->attr.sample_max_stack);
}

static struct error *set_branch_type(struct event *event, const char *value)
{
	u64 types = 0;

	TRY(branch_types__parse(&types, value));
	event->attr.branch_sample_type = types;
	return NULL;
}

static const struct {
	const char *name;
	struct error *(*set)(struct event *event, const char *value);
} common_terms[] = {
	{ "period", set_period },
	{ "freq", set_frequency },
	{ "name", set_name },
	{ "call-graph", set_call_graph },
	{ "stack-size", set_stack_size },
	{ "max-stack", set_max_stack },
	{ "branch_type", set_branch_type },
};

static struct error *unknown_term(const struct pmu *pmu, const char *term)
{
	AUTO_STRBUF known = { 0 };
	AUTO_NAMES formats = { 0 };

	if (pmu)
		pmu__list_formats(pmu, &formats);
	vector__for_each(format, &formats)
		strbuf__printf(&known, "%s, ", *format);
	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++)
		strbuf__printf(&known, "%s, ", common_terms[i].name);
	return error__unsupported("'%s' is not a term; there are %sconfig, config1 and config2",
				  term, known.bytes);
}

bool event__set_generic(struct event *event, const struct pmu *core, const char *name)
{
	struct event_code code;

	if (!event_code__parse(&code, name))
		return false;
	if (core && code.type == PERF_TYPE_RAW)
		code.type = core->type;
	else if (core && code.type != PERF_TYPE_SOFTWARE && core->cpus)
		code.config |= (u64)core->type << 32;
	event->attr.type = code.type;
	event->attr.config = code.config;
	return true;
}

static struct error *apply_term(struct event *event, const struct pmu *pmu, const char *term,
				const char *value)
{
	__u64 *field = attr__config_field(&event->attr, term);
	u64 number;

	for (size_t i = 0; i < ARRAY_SIZE(common_terms); i++) {
		if (strcmp(common_terms[i].name, term) != 0)
			continue;
		if (!value || !*value)
			return error__usage("'%s' needs a value", term);
		return common_terms[i].set(event, value);
	}
	if (!field && !(pmu && pmu__has_format(pmu, term)))
		return unknown_term(pmu, term);
	TRY(parse_value(value, &number));
	if (!field)
		return pmu__encode(pmu, term, number, &event->attr);
	*field = number;
	return NULL;
}

size_t terms__span(const char *text, const char *stops)
{
	bool is_quoted = false;
	size_t length = 0;

	for (; text[length] && (is_quoted || !strchr(stops, text[length])); length++)
		is_quoted ^= text[length] == '\'';
	return length;
}

/* Splits at commas, and drops quotes and the spaces outside them. */
static void split_terms(const char *text, name_list *terms)
{
	while (*text) {
		const char *end = text + terms__span(text, ",");
		AUTO_STRBUF term = { 0 };

		for (bool is_quoted = false; text < end; text++) {
			if (*text == '\'')
				is_quoted = !is_quoted;
			else if (is_quoted || *text != ' ')
				strbuf__add(&term, text, 1);
		}
		vector__push(terms, xstrdup(strbuf__text(&term)));
		text += !!*text;
	}
}

static bool gives_value(const name_list *terms, const char *name)
{
	size_t length = strlen(name);

	vector__for_each(term, terms) {
		if (!strncmp(*term, name, length) && (*term)[length] == '=')
			return true;
	}
	return false;
}

/* An alias leaves a term for the user to give by writing "TERM=?". */
static struct error *apply_alias(struct event *event, const struct pmu *pmu, const char *alias,
				 const name_list *given)
{
	AUTO_NAMES terms = { 0 };

	split_terms(alias, &terms);
	vector__for_each(each, &terms) {
		char *value = *each;
		const char *term = strsep(&value, "=");

		if (!value || strcmp(value, "?") != 0)
			TRY(apply_term(event, pmu, term, value));
		else if (!gives_value(given, term))
			return error__usage("it needs a value for '%s'", term);
	}
	return NULL;
}

struct error *event__apply_terms(struct event *event, const struct pmu *pmu, const char *text)
{
	AUTO_VECTOR(char *) settings = { 0 };
	AUTO_NAMES terms = { 0 };

	/* Names of events go first, so that the other terms override them in any order. */
	split_terms(text, &terms);
	vector__for_each(term, &terms) {
		AUTO_FREE char *alias = pmu ? pmu__read_alias(pmu, *term) : NULL;

		if (alias)
			TRY(apply_alias(event, pmu, alias, &terms));
		else if (!pmu || !pmu->is_core || pmu__has_format(pmu, *term) ||
			 !event__set_generic(event, pmu, *term))
			vector__push(&settings, *term);
	}
	vector__for_each(setting, &settings) {
		char *value = *setting;
		const char *term = strsep(&value, "=");

		TRY(apply_term(event, pmu, term, value));
	}
	return NULL;
}
