// SPDX-License-Identifier: GPL-2.0-only
#include "script/fields.h"

#include "base/str.h"

enum {
	HEADING_FIELDS = FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT,
	CODE_FIELDS = FIELD_IP | FIELD_SYMBOL | FIELD_SYMBOL_OFFSET | FIELD_DSO,
	MEMORY_FIELDS = FIELD_ADDR | FIELD_DATA_SOURCE | FIELD_WEIGHT | FIELD_INSTRUCTION_LATENCY |
			FIELD_RETIRE_LATENCY | FIELD_PHYSICAL_ADDRESS | FIELD_DATA_PAGE_SIZE |
			FIELD_CODE_PAGE_SIZE,
};

static const struct field_row {
	const char *name;
	u32 field;
	u64 needs; /* any of these bits of sample_type */
} field_rows[] = {
	{ "comm", FIELD_COMM, 0 },
	{ "pid", FIELD_PID, PERF_SAMPLE_TID },
	{ "tid", FIELD_TID, PERF_SAMPLE_TID },
	{ "cpu", FIELD_CPU, PERF_SAMPLE_CPU },
	{ "time", FIELD_TIME, PERF_SAMPLE_TIME },
	{ "period", FIELD_PERIOD, 0 },
	{ "event", FIELD_EVENT, 0 },
	{ "trace", FIELD_TRACE, PERF_SAMPLE_RAW },
	{ "addr", FIELD_ADDR, PERF_SAMPLE_ADDR },
	{ "data_src", FIELD_DATA_SOURCE, PERF_SAMPLE_DATA_SRC },
	{ "weight", FIELD_WEIGHT, PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT },
	{ "ins_lat", FIELD_INSTRUCTION_LATENCY, PERF_SAMPLE_WEIGHT_STRUCT },
	{ "retire_lat", FIELD_RETIRE_LATENCY, PERF_SAMPLE_WEIGHT_STRUCT },
	{ "ip", FIELD_IP, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN },
	{ "sym", FIELD_SYMBOL, 0 },
	{ "symoff", FIELD_SYMBOL_OFFSET, 0 },
	{ "dso", FIELD_DSO, 0 },
	{ "srcline", FIELD_SOURCE_LINE, 0 },
	{ "iregs", FIELD_INTERRUPT_REGISTERS, PERF_SAMPLE_REGS_INTR },
	{ "uregs", FIELD_USER_REGISTERS, PERF_SAMPLE_REGS_USER },
	{ "brstack", FIELD_BRANCHES, PERF_SAMPLE_BRANCH_STACK },
	{ "brstacksym", FIELD_BRANCH_SYMBOLS, PERF_SAMPLE_BRANCH_STACK },
	{ "brstackoff", FIELD_BRANCH_OFFSETS, PERF_SAMPLE_BRANCH_STACK },
	{ "cgroup", FIELD_CGROUP, PERF_SAMPLE_CGROUP },
	{ "phys_addr", FIELD_PHYSICAL_ADDRESS, PERF_SAMPLE_PHYS_ADDR },
	{ "data_page_size", FIELD_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", FIELD_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE },
};

static const char *const type_prefixes[PERF_TYPE_MAX] = {
	[PERF_TYPE_HARDWARE] = "hw:",	   [PERF_TYPE_SOFTWARE] = "sw:",
	[PERF_TYPE_TRACEPOINT] = "trace:", [PERF_TYPE_HW_CACHE] = "cache:",
	[PERF_TYPE_RAW] = "raw:",	   [PERF_TYPE_BREAKPOINT] = "break:",
};

static struct error *find_field(const char *name, u32 *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++) {
		*field = field_rows[i].field;
		if (!strcmp(name, field_rows[i].name))
			return NULL;
	}
	return error__unsupported(
		"script has no field '%s'; 'man perfline-script' lists those that it has", name);
}

static struct error *parse_list(const char *text, struct field_choice *choice)
{
	bool has_signs = false;

	choice->drops_defaults = !*text;
	if (!*text)
		return NULL;
	str__for_each_piece(word, text, ",") {
		bool is_signed = *word == '+' || *word == '-';
		u32 field;

		TRY(find_field(word + is_signed, &field));
		*(*word == '-' ? &choice->removed : &choice->added) |= field;
		has_signs |= is_signed;
		choice->drops_defaults |= !is_signed;
	}
	if (has_signs && choice->drops_defaults)
		return error__usage("'%s' mixes fields with and without + or -", text);
	return NULL;
}

static void amend(struct field_choice *choice, const struct field_choice *change)
{
	if (change->drops_defaults)
		*choice = *change;
	choice->added = (choice->added | change->added) & ~change->removed;
	choice->removed = (choice->removed & ~change->added) | change->removed;
}

struct error *field_choices__parse(struct field_choices *choices, const char *text)
{
	struct field_choice change = { 0 };

	for (size_t type = 0; type < ARRAY_SIZE(type_prefixes); type++) {
		const char *list = str__after(text, type_prefixes[type]);

		if (!list)
			continue;
		TRY(parse_list(list, &change));
		amend(&choices->by_type[type], &change);
		return NULL;
	}
	if (!*text)
		return error__usage("no field is named");
	TRY(parse_list(text, &change));
	for (size_t type = 0; type < ARRAY_SIZE(choices->by_type); type++)
		amend(&choices->by_type[type], &change);
	return NULL;
}

static bool has_tracepoint_stacks(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels)
		if ((*evsel)->attr.type == PERF_TYPE_TRACEPOINT &&
		    evsel__samples(*evsel, PERF_SAMPLE_CALLCHAIN))
			return true;
	return false;
}

static u32 default_fields(u32 type, bool tracepoint_stacks)
{
	if (type == PERF_TYPE_TRACEPOINT)
		return HEADING_FIELDS | FIELD_TRACE | (tracepoint_stacks ? CODE_FIELDS : 0);
	return HEADING_FIELDS | FIELD_PERIOD | CODE_FIELDS |
	       (type == PERF_TYPE_RAW ? MEMORY_FIELDS : 0);
}

static u32 sampled_fields(const struct evsel *evsel)
{
	u32 fields = 0;

	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++)
		if (!field_rows[i].needs || evsel__samples(evsel, field_rows[i].needs))
			fields |= field_rows[i].field;
	return evsel->attr.type == PERF_TYPE_TRACEPOINT ? fields : fields & ~(u32)FIELD_TRACE;
}

struct error *field_choices__apply(const struct field_choices *choices,
				   const struct perf_data *data, u32 *fields)
{
	bool tracepoint_stacks = has_tracepoint_stacks(&data->evlist);
	u32 asked = 0, given = FIELD_TRACE; /* scripts ask for it whatever was recorded */

	vector__for_each(evsel, &data->evlist.evsels) {
		u32 type = MIN((*evsel)->attr.type, PERF_TYPE_MAX);
		const struct field_choice *choice = &choices->by_type[type];
		u32 wanted = choice->drops_defaults ? 0 : default_fields(type, tracepoint_stacks);

		wanted = (wanted | choice->added) & ~choice->removed;
		fields[(*evsel)->index] = wanted & sampled_fields(*evsel);
		asked |= choice->added;
		given |= fields[(*evsel)->index];
	}
	for (size_t i = 0; i < ARRAY_SIZE(field_rows); i++)
		if (field_rows[i].field & asked & ~given)
			return error__new("%s: its samples have no '%s'; leave that out of -F",
					  data->path, field_rows[i].name);
	return NULL;
}
