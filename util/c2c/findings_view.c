// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/findings.h"

#include <math.h>

#include "base/strbuf.h"
#include "c2c/thresholds.h"
#include "hists/export.h"

enum {
	USES_IN_TEXT = 12,
	FINDINGS_IN_TEXT = 10,
	ALLOCATIONS_IN_TEXT = 4,
};

#define FINDING(member) offsetof(struct finding, member)
#define ALLOCATION(member) offsetof(struct finding_allocation, member)
#define USE(member) offsetof(struct member_use, member)

/* clang-format off */
static const struct column finding_columns[] = {
	{ "verdict", "verdict", CELL_TEXT, ROLE_KEY, FINDING(verdict), -13, "false-sharing or true-sharing" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, FINDING(percent), 8, "of the CPU time, or of the HITMs" },
	{ "evidence", "evidence", CELL_TEXT, ROLE_LABEL, FINDING(evidence), -8, "of cost: stalls, hitm, measured, unproven or contradicted" },
	{ "object", "object", CELL_TEXT, ROLE_NAME, FINDING(object), -1, "the variable, or the type on the heap" },
	{ "stall_percent", NULL, CELL_PERCENT, ROLE_MEASURE, FINDING(stall_percent), 0, "the share that is evidence" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, FINDING(address), 0, "of its first cache line" },
	{ "lines", NULL, CELL_COUNT, ROLE_MEASURE, FINDING(lines), 0, "cache lines that were seen to be shared" },
	{ "threads", NULL, CELL_COUNT, ROLE_MEASURE, FINDING(threads), 0, "threads that take part" },
	{ "cause", NULL, CELL_TEXT, ROLE_LABEL, FINDING(remedy.cause), 0, "what is shared, such as members or elements" },
	{ "remedy", NULL, CELL_TEXT, ROLE_LABEL, FINDING(remedy.text), 0, "what to try" },
	{ "cost", NULL, CELL_TEXT, ROLE_LABEL, FINDING(cost_text), 0, "what the share says about the cost" },
};

static const struct column allocation_columns[] = {
	{ "size", "bytes", CELL_COUNT, ROLE_LABEL, ALLOCATION(size), 8, "of each block" },
	{ "blocks", "blocks", CELL_COUNT, ROLE_MEASURE, ALLOCATION(blocks), 6, "how many of them are in the finding" },
	{ "variable", "variable", CELL_TEXT, ROLE_LABEL, ALLOCATION(variable), -10, "that gets the block" },
	{ "source", "source", CELL_TEXT, ROLE_KEY, ALLOCATION(source), -16, "the line that allocated them" },
	{ "function", "function", CELL_TEXT, ROLE_NAME, ALLOCATION(function), -1, "in which function" },
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, ALLOCATION(file), 0, "the path of that line's file" },
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, ALLOCATION(line), 0, "its number" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, ALLOCATION(address), 0, "of the first block" },
};

static const struct column use_columns[] = {
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, USE(percent), 8, "of the CPU time, or of the HITMs" },
	{ "tid", "thread", CELL_COUNT, ROLE_KEY, USE(tid), 8, "the thread" },
	{ "access", "access", CELL_TEXT, ROLE_LABEL, USE(access), -6, "what it does" },
	{ "member", "member", CELL_TEXT, ROLE_KEY, USE(member), -10, "to what" },
	{ "source", "source", CELL_TEXT, ROLE_KEY, USE(source), -16, "from which line" },
	{ "function", "function", CELL_TEXT, ROLE_NAME, USE(function), -1, "in which function" },
	{ "comm", NULL, CELL_TEXT, ROLE_LABEL, USE(comm), 0, "the thread's name" },
	{ "offset", NULL, CELL_COUNT, ROLE_LABEL, USE(offset), 0, "of the access, in its cache line" },
	{ "size", NULL, CELL_COUNT, ROLE_LABEL, USE(size), 0, "of the access" },
	{ "samples", NULL, CELL_COUNT, ROLE_MEASURE, USE(samples), 0, "timer samples or HITMs" },
};
/* clang-format on */

static const struct column text_column[] = { { "text", "text", CELL_TEXT, ROLE_LABEL, 0, -1,
					       "a line of text" } };

static bool code_of_use(void *context UNUSED, const void *use, struct code_ref *code)
{
	*code = ((const struct member_use *)use)->code;
	return true;
}

static bool code_of_finding(void *context, const void *finding, struct code_ref *code)
{
	return code_of_use(context, ((const struct finding *)finding)->uses.items, code);
}

static bool code_of_allocation(void *context UNUSED, const void *allocation, struct code_ref *code)
{
	*code = ((const struct finding_allocation *)allocation)->code;
	return code->binary;
}

struct amount findings__amount(const struct findings *findings, double percent)
{
	const struct evidence *evidence = findings->evidence;
	u64 samples = (u64)llround(percent / 100 * (double)evidence->total_cost);

	struct amount amount =
		amount__sampled(samples * (evidence->is_timed ? evidence->period_ns : 1), samples,
				evidence->is_timed);

	amount.error =
		hypot(amount.error, PLACEMENT_VARIATION_PERCENT * (double)amount.value / 100);
	return amount;
}

static struct amount amount_of_use(void *findings, const void *use, size_t series UNUSED)
{
	return findings__amount(findings, ((const struct member_use *)use)->percent);
}

static struct amount amount_of_finding(void *findings, const void *finding, size_t series UNUSED)
{
	return findings__amount(findings, ((const struct finding *)finding)->percent);
}

static struct section uses_of(const struct findings *findings, const struct finding *finding)
{
	return (struct section){
		.shape = finding->lines == 1 ? SHAPE_BYTES : SHAPE_TABLE,
		.name = "uses",
		.code = code_of_use,
		.amount = amount_of_use,
		.context = (void *)findings,
		.rows_in_text = USES_IN_TEXT,
		SECTION_COLUMNS(use_columns),
		SECTION_ROWS(finding->uses.items, finding->uses.count),
	};
}

static struct error *open_finding(void *findings, const void *row, struct view *detail)
{
	const struct finding *finding = row;
	struct section uses = uses_of(findings, finding);

	view__add(detail, &(struct section){
				  .kind = SECTION_LIST,
				  .name = "members",
				  .title = finding->members.count ? "Members" : NULL,
				  SECTION_COLUMNS(text_column),
				  SECTION_ROWS(finding->members.items, finding->members.count),
			  });
	view__add(detail, &uses);
	view__add(detail,
		  &(struct section){
			  .name = "allocations",
			  .title = "Allocations",
			  .data_only = !finding->allocations.count,
			  .code = code_of_allocation,
			  SECTION_COLUMNS(allocation_columns),
			  SECTION_ROWS(finding->allocations.items, finding->allocations.count),
		  });
	return NULL;
}

static const char *describe_allocation(const struct finding_allocation *allocation,
				       struct arena *arena)
{
	AUTO_STRBUF text = { 0 };

	strbuf__printf(&text, "Heap:    %" PRIu64 " block%s of %" PRIu64 " byte%s",
		       allocation->blocks, plural(allocation->blocks), allocation->size,
		       plural(allocation->size));
	if (allocation->variable)
		strbuf__printf(&text, " for %s", allocation->variable);
	if (allocation->source)
		strbuf__printf(&text, ", allocated at %s in %s", allocation->source,
			       allocation->function);
	return arena__strdup(arena, text.bytes);
}

static void tell(const struct findings *findings, const struct finding *finding, struct view *view)
{
	struct arena *arena = &view->arena;
	struct section uses = uses_of(findings, finding);
	AUTO_STRBUF title = { 0 };

	strbuf__printf(&title, "%zu. %s in %s", (size_t)(finding - findings->list.items) + 1,
		       finding->kind == FALSE_SHARING ? "FALSE SHARING" : "TRUE SHARING",
		       finding->object);
	vector__for_each(member, &finding->members)
		strbuf__printf(&title, "%s%s", member == finding->members.items ? ": " : ", ",
			       *member);

	AUTO_VECTOR(const char *) lines = { 0 };

	vector__push(&lines, arena__printf(arena,
					   "Where:   %" PRIu64 " threads, on %" PRIu64
					   " cache line%s %s %#" PRIx64,
					   finding->threads, finding->lines, plural(finding->lines),
					   finding->lines == 1 ? "at" : "from", finding->address));
	for (size_t i = 0; i < MIN(finding->allocations.count, ALLOCATIONS_IN_TEXT); i++)
		vector__push(&lines, describe_allocation(&finding->allocations.items[i], arena));
	vector__push(&lines, arena__printf(arena, "Cost:    %s", finding->cost_text));
	vector__push(&lines, arena__printf(arena, "Remedy:  %s", finding->remedy.text));
	view__add_prose(view, NULL, arena__strdup(arena, title.bytes), lines.items, lines.count);
	uses.text_only = true;
	view__add(view, &uses);
}

struct timer_row {
	u64 samples, with_address;
	double parallel_percent;
};

static void add_timer(const struct timer_totals *timer, struct view *view)
{
	static const struct column columns[] = {
		{ "samples", "timer samples", CELL_COUNT, ROLE_MEASURE,
		  offsetof(struct timer_row, samples), 0, "of CPU time; they are not HITMs" },
		{ "with_address", "that gave an address", CELL_COUNT, ROLE_MEASURE,
		  offsetof(struct timer_row, with_address), 0,
		  "the others touched no memory but the stack, or can't be traced" },
		{ "parallel_percent", "beside another thread", CELL_PERCENT, ROLE_MEASURE,
		  offsetof(struct timer_row, parallel_percent), 0,
		  "samples taken while a thread ran on another CPU" },
	};
	struct timer_row *row = arena__new(&view->arena, struct timer_row, 1);

	*row = (struct timer_row){ timer->samples, timer->with_address,
				   percent_of(timer->parallel, timer->samples) };
	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "timer",
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(row, 1) });
}

/* Scripts find the keys of a hardware report here too, with nothing that a timer can't know. */
static void add_hardware_keys(const struct timer_totals *timer, struct view *view)
{
	static const struct column columns[] = {
		{ "records", NULL, CELL_COUNT, ROLE_MEASURE, 0, 0, "timer samples" },
		{ "loads", NULL, CELL_COUNT, ROLE_MEASURE, sizeof(u64), 0, "unknown" },
		{ "stores", NULL, CELL_COUNT, ROLE_MEASURE, sizeof(u64), 0, "unknown" },
		{ "local_hitm", NULL, CELL_COUNT, ROLE_MEASURE, sizeof(u64), 0, "unknown" },
		{ "remote_hitm", NULL, CELL_COUNT, ROLE_MEASURE, sizeof(u64), 0, "unknown" },
	};
	const u64 row[] = { timer->samples, CELL_ABSENT };

	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "totals",
					   .data_only = true,
					   SECTION_COLUMNS(columns),
					   .rows = arena__copy(&view->arena, row, sizeof(row)),
					   .row_count = 1 });
	view__add(view, &(struct section){ .name = "lines", .data_only = true });
}

static const char *name_use(const void *findings, const struct hist_key *key)
{
	return ((const struct findings *)findings)->texts.by_id.items[key->subject]->bytes;
}

void findings__view(const struct findings *findings, struct view *view)
{
	if (findings->evidence->keeps_stacks)
		hists_export__add_to_view(
			&(struct hists_export){ "sharing", "count", &findings->stacks,
						findings->namer, name_use, findings },
			view);
	view->doubt = findings__doubt(findings);
	findings__add_conclusion(findings, view);
	view__add(view, &(struct section){
				.name = "findings",
				.data_only = !findings->list.count,
				SECTION_COLUMNS(finding_columns),
				SECTION_ROWS(findings->list.items, findings->list.count),
				.open = open_finding,
				.code = code_of_finding,
				.amount = amount_of_finding,
				.context = (void *)findings,
			});
	for (size_t i = 0; i < MIN(findings->list.count, FINDINGS_IN_TEXT); i++)
		tell(findings, &findings->list.items[i], view);
	if (findings->evidence->is_timed) {
		add_timer(&findings->evidence->timer, view);
		add_hardware_keys(&findings->evidence->timer, view);
	}
	findings__add_summary(findings, view);
}
