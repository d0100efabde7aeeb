// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/findings.h"

#include "base/strbuf.h"
#include "hists/export.h"

enum {
	USES_IN_TEXT = 12,
	FINDINGS_IN_TEXT = 10,
	FEWEST_SAMPLES = 200,
	FEWEST_TURNS = 10,
};

#define FINDING(member) offsetof(struct finding, member)
#define USE(member) offsetof(struct member_use, member)

/* clang-format off */
static const struct column finding_columns[] = {
	{ "verdict", "verdict", CELL_TEXT, ROLE_KEY, FINDING(verdict), -13, "false-sharing or true-sharing" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, FINDING(percent), 8, "of the CPU time, or of the HITMs" },
	{ "evidence", "evidence", CELL_TEXT, ROLE_LABEL, FINDING(evidence), -8, "of cost: stalls, hitm or unproven" },
	{ "object", "object", CELL_TEXT, ROLE_NAME, FINDING(object), -1, "the variable, or the type on the heap" },
	{ "stall_percent", NULL, CELL_PERCENT, ROLE_MEASURE, FINDING(stall_percent), 0, "the share that is evidence" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, FINDING(address), 0, "of its first cache line" },
	{ "lines", NULL, CELL_COUNT, ROLE_MEASURE, FINDING(lines), 0, "cache lines that were seen to be shared" },
	{ "threads", NULL, CELL_COUNT, ROLE_MEASURE, FINDING(threads), 0, "threads that take part" },
	{ "remedy", NULL, CELL_TEXT, ROLE_LABEL, FINDING(remedy), 0, "what to try" },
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

static struct section uses_of(const struct finding *finding)
{
	return (struct section){
		.shape = finding->lines == 1 ? SHAPE_BYTES : SHAPE_TABLE,
		.name = "uses",
		.code = code_of_use,
		.rows_in_text = USES_IN_TEXT,
		SECTION_COLUMNS(use_columns),
		SECTION_ROWS(finding->uses.items, finding->uses.count),
	};
}

static struct error *open_finding(void *context UNUSED, const void *row, struct view *detail)
{
	const struct finding *finding = row;
	struct section uses = uses_of(finding);

	view__add(detail, &(struct section){
				  .kind = SECTION_LIST,
				  .name = "members",
				  .title = finding->members.count ? "Members" : NULL,
				  SECTION_COLUMNS(text_column),
				  SECTION_ROWS(finding->members.items, finding->members.count),
			  });
	view__add(detail, &uses);
	return NULL;
}

static const char *cost_in_words(const struct findings *findings, const struct finding *finding,
				 struct arena *arena)
{
	if (!findings->evidence->is_timed)
		return arena__printf(arena, "Cost:    %.1f%% of all HITMs", finding->percent);
	if (finding->has_cost)
		return arena__printf(
			arena,
			"Cost:    %.1f%% of the CPU time; %.1f%% was stalls on loads or atomics",
			finding->percent, finding->stall_percent);
	return arena__printf(
		arena,
		"Cost:    unproven. It has %.1f%% of the CPU time, but few stalls on loads or atomics; plain stores often cost nothing",
		finding->percent);
}

static void tell(const struct findings *findings, const struct finding *finding, struct view *view)
{
	struct arena *arena = &view->arena;
	struct section uses = uses_of(finding);
	AUTO_STRBUF title = { 0 };

	strbuf__printf(&title, "%zu. %s in %s", (size_t)(finding - findings->list.items) + 1,
		       finding->kind == FALSE_SHARING ? "FALSE SHARING" : "TRUE SHARING",
		       finding->object);
	vector__for_each(member, &finding->members)
		strbuf__printf(&title, "%s%s", member == finding->members.items ? ": " : ", ",
			       *member);

	const char *lines[] = {
		arena__printf(arena,
			      "Where:   %" PRIu64 " threads, on %" PRIu64
			      " cache line%s %s %#" PRIx64,
			      finding->threads, finding->lines, plural(finding->lines),
			      finding->lines == 1 ? "at" : "from", finding->address),
		cost_in_words(findings, finding, arena),
		arena__printf(arena, "Remedy:  %s", finding->remedy),
	};

	view__add_prose(view, NULL, arena__strdup(arena, title.bytes), lines, ARRAY_SIZE(lines));
	uses.text_only = true;
	view__add(view, &uses);
}

/* Threads that took turns on one CPU shared nothing there, but might on several. */
static bool lacked_cpus(const struct evidence *evidence)
{
	return evidence->timer.cpu_changes < FEWEST_TURNS &&
	       evidence->timer.interleaved >= FEWEST_TURNS;
}

const char *findings__doubt(const struct findings *findings)
{
	const struct evidence *evidence = findings->evidence;

	if (evidence->samples && !coverage__suffices(&evidence->coverage))
		return "most of the program could not be examined";
	if (findings->list.count)
		return NULL;
	if (evidence->samples < FEWEST_SAMPLES)
		return "there are too few samples";
	return lacked_cpus(evidence) ? "all threads ran on one CPU" : NULL;
}

static const char *verdict_of(const struct findings *findings, struct arena *arena)
{
	const struct evidence *evidence = findings->evidence;
	const char *doubt = findings__doubt(findings);
	size_t count = findings->list.count;

	if (count)
		return arena__printf(arena, "Found %zu case%s of sharing%s%s.", count,
				     plural(count), doubt ? ", but " : "", doubt ?: "");
	if (doubt)
		return arena__printf(arena, "Could not tell whether anything is shared: %s.",
				     doubt);
	if (evidence->is_timed && evidence->timer.parallel < FEWEST_SAMPLES / 10)
		return "Found no sharing: no two threads were seen to run at the same time.";
	return "Found no sharing that is worth a look.";
}

static const char *next_step(const struct evidence *evidence)
{
	if (evidence->samples && !coverage__suffices(&evidence->coverage))
		return coverage__remedy(&evidence->coverage);
	return evidence->samples < FEWEST_SAMPLES
		       ? "Record for longer, or with a higher -F."
		       : "Record where the threads can run side by side.";
}

static bool excludes_kernel(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (!evsel__is_dummy(*evsel) && !(*evsel)->attr.exclude_kernel)
			return false;
	}
	return true;
}

static void add_conclusion(const struct findings *findings, struct view *view)
{
	const struct evidence *evidence = findings->evidence;
	AUTO_STRBUF coverage = { 0 };

	coverage__describe(&evidence->coverage,
			   evidence->is_timed ? "the CPU time"
			   : excludes_kernel(&evidence->input->session->data->evlist)
				   ? "the memory samples, which are of user space alone"
				   : "the memory samples",
			   &coverage);

	const char *lines[] = { verdict_of(findings, &view->arena),
				arena__strdup(&view->arena, coverage.bytes), next_step(evidence) };

	view__add_prose(view, "conclusion", NULL, lines,
			ARRAY_SIZE(lines) - !findings__doubt(findings));
}

struct summary_row {
	const char *outcome;
	double coverage_percent;
};

static void add_summary(const struct findings *findings, struct view *view)
{
	static const struct column columns[] = {
		{ "outcome", NULL, CELL_TEXT, ROLE_LABEL, offsetof(struct summary_row, outcome), 0,
		  "found, not-found or inconclusive" },
		{ "coverage_percent", NULL, CELL_PERCENT, ROLE_MEASURE,
		  offsetof(struct summary_row, coverage_percent), 0,
		  "how much of the CPU time, or of the memory samples, was examined" },
	};
	struct summary_row *row = arena__new(&view->arena, struct summary_row, 1);

	row->outcome = findings->list.count	   ? "found"
		       : findings__doubt(findings) ? "inconclusive"
						   : "not-found";
	row->coverage_percent = coverage__percent(&findings->evidence->coverage);
	view__add(view, &(struct section){ .kind = SECTION_RECORD,
					   .name = "summary",
					   .data_only = true,
					   .is_top_level = true,
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(row, 1) });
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
	const char *const *name =
		names_by_use__find(&((const struct findings *)findings)->use_names,
				   (struct use_place){ key->subject, key->task });

	return name ? *name : NULL;
}

void findings__view(const struct findings *findings, struct view *view)
{
	if (findings->evidence->keeps_stacks)
		hists_export__add_to_view(
			&(struct hists_export){ "sharing", "count", &findings->evidence->stacks,
						findings->namer, name_use, findings },
			view);
	add_conclusion(findings, view);
	view__add(view, &(struct section){
				.name = "findings",
				.data_only = !findings->list.count,
				SECTION_COLUMNS(finding_columns),
				SECTION_ROWS(findings->list.items, findings->list.count),
				.open = open_finding,
				.code = code_of_finding,
			});
	for (size_t i = 0; i < MIN(findings->list.count, FINDINGS_IN_TEXT); i++)
		tell(findings, &findings->list.items[i], view);
	if (findings->evidence->is_timed) {
		add_timer(&findings->evidence->timer, view);
		add_hardware_keys(&findings->evidence->timer, view);
	}
	add_summary(findings, view);
}
