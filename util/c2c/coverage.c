// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/coverage.h"

#include "c2c/thresholds.h"

/* A sentence mentions a blind spot from this share on. */
#define NOTABLE_PERCENT 0.5

static const struct {
	const char *name, *place, *remedy;
} blind_spots[SAMPLE_FATES] = {
	[SAMPLE_IN_KERNEL] = { "kernel", "was in the kernel",
			       "To examine the kernel too, record as root, and give the report its "
			       "vmlinux with -k." },
	[SAMPLE_NOT_TAKEN] = { "not-sampled", "has no samples, so was in the kernel or asleep",
			       "Record again with 'perfline c2c record', which measures the time in "
			       "the kernel." },
	[SAMPLE_IN_BRIEF_THREAD] = { "brief-threads",
				     "was in threads that ended before their next sample",
				     "Record again with a higher -F of 'perfline c2c record', or give each thread more work." },
	[SAMPLE_LOST] = { "lost", "was lost while recording",
			  "Record again with a larger -m, or a lower -F." },
	[SAMPLE_IN_GENERATED_CODE] = { "jit-code", "was in JIT code",
				       "Sharing in JIT code shows only with hardware that samples "
				       "memory." },
	[SAMPLE_IN_MISSING_BINARY] = { "missing-binary", "was in binaries that are missing",
				       "Give --symfs a folder that has the recorded binaries." },
	[SAMPLE_IN_UNDECODED_CODE] = { "undecoded-code", "was in code that can't be decoded",
				       "A timer's samples need 64-bit x86 or Arm code, with symbols "
				       "or unwind tables." },
	[SAMPLE_WITHOUT_ADDRESS] = { "no-address", "was at accesses whose address is unknown",
				     "An optimized build, or hardware that samples memory precisely, "
				     "may give more addresses." },
	[SAMPLE_FROM_ZEN3] = { "zen3",
			       "came from an AMD Zen 3, whose samples never show a shared line",
			       "Record again with 'perfline c2c record --timer'." },
	[SAMPLE_WITHOUT_LOADS] = { "no-loads",
				   "were stores, which don't show a shared line without loads",
				   "Record again with 'perfline c2c record', which samples loads." },
	[SAMPLE_NOT_TESTED] = { "not-tested",
				"went untested, because the HITMs are on too many lines",
				"Report on one part of the recording at a time, with --time." },
};

u64 coverage__total(const struct coverage *coverage)
{
	u64 total = 0;

	for (size_t fate = 0; fate < SAMPLE_FATES; fate++)
		total += coverage->of[fate];
	return total;
}

static bool is_of_program(enum sample_fate fate)
{
	return fate != SAMPLE_IN_KERNEL && fate != SAMPLE_NOT_TAKEN;
}

static double hidden_percent(const struct coverage *coverage, bool only_in_program)
{
	u64 hidden = 0;

	for (enum sample_fate fate = SAMPLE_EXAMINED + 1; fate < SAMPLE_FATES; fate++) {
		if (!only_in_program || is_of_program(fate))
			hidden += coverage->parallel[fate];
	}
	return percent_of(hidden, coverage__total(coverage));
}

double coverage__hidden_percent(const struct coverage *coverage)
{
	return hidden_percent(coverage, false);
}

static bool misses_most(const struct coverage *coverage)
{
	return coverage__percent(coverage) <= 50;
}

const char *coverage__doubt(const struct coverage *coverage)
{
	if (misses_most(coverage))
		return "most of the program could not be examined";
	if (hidden_percent(coverage, true) >= MOST_HIDDEN_IN_PROGRAM ||
	    hidden_percent(coverage, false) >= MOST_HIDDEN)
		return "too much of the program could not be examined";
	return NULL;
}

void coverage__describe(const struct coverage *coverage, const char *whole, struct strbuf *out)
{
	strbuf__printf(out, "Examined %.1f%% of %s", coverage__percent(coverage), whole);
	for (size_t fate = SAMPLE_EXAMINED + 1; fate < SAMPLE_FATES; fate++) {
		double percent = percent_of(coverage->of[fate], coverage__total(coverage));

		if (percent >= NOTABLE_PERCENT)
			strbuf__printf(out, "; %.1f%% %s", percent, blind_spots[fate].place);
	}
	strbuf__puts(out, ".");
}

const char *coverage__remedy(const struct coverage *coverage)
{
	const u64 *counts = misses_most(coverage) ? coverage->of : coverage->parallel;
	bool kernel_matters =
		misses_most(coverage) || hidden_percent(coverage, false) >= MOST_HIDDEN;
	enum sample_fate largest = SAMPLE_WITHOUT_ADDRESS;

	for (enum sample_fate fate = SAMPLE_EXAMINED + 1; fate < SAMPLE_FATES; fate++) {
		if ((kernel_matters || is_of_program(fate)) && counts[fate] > counts[largest])
			largest = fate;
	}
	return blind_spots[largest].remedy;
}

struct unexamined_row {
	const char *reason;
	double percent;
};

void coverage__view(const struct coverage *coverage, struct view *view)
{
	static const struct column columns[] = {
		{ "reason", NULL, CELL_TEXT, ROLE_KEY, offsetof(struct unexamined_row, reason), 0,
		  "why this part could not be examined for sharing" },
		{ "percent", NULL, CELL_PERCENT, ROLE_MEASURE,
		  offsetof(struct unexamined_row, percent), 0,
		  "its share of the CPU time, or of the memory samples" },
	};
	struct unexamined_row *rows = arena__new(&view->arena, struct unexamined_row, SAMPLE_FATES);
	size_t count = 0;

	for (enum sample_fate fate = SAMPLE_EXAMINED + 1; fate < SAMPLE_FATES; fate++) {
		if (coverage->of[fate])
			rows[count++] =
				(struct unexamined_row){ blind_spots[fate].name,
							 percent_of(coverage->of[fate],
								    coverage__total(coverage)) };
	}
	view__add(view, &(struct section){ .name = "unexamined",
					   .data_only = true,
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(rows, count) });
}
