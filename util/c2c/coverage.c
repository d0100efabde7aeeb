// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/coverage.h"

#define NOTABLE_PERCENT 0.5

static const struct {
	const char *place, *remedy;
} blind_spots[SAMPLE_FATES] = {
	[SAMPLE_IN_KERNEL] = { "was in the kernel",
			       "To examine the kernel too, record as root, and give the report its "
			       "vmlinux with -k." },
	[SAMPLE_NOT_TAKEN] = { "has no samples, so was in the kernel or asleep",
			       "Record again with 'perfline c2c record', which measures the time in "
			       "the kernel." },
	[SAMPLE_LOST] = { "was lost while recording",
			  "Record again with a larger -m, or a lower -F." },
	[SAMPLE_IN_GENERATED_CODE] = { "was in JIT code",
				       "Sharing in JIT code shows only with hardware that samples "
				       "memory." },
	[SAMPLE_IN_MISSING_BINARY] = { "was in binaries that are missing",
				       "Give --symfs a folder that has the recorded binaries." },
	[SAMPLE_IN_UNDECODED_CODE] = { "was in code that can't be decoded",
				       "A timer's samples need 64-bit x86 or Arm code, with symbols "
				       "or unwind tables." },
	[SAMPLE_WITHOUT_ADDRESS] = { "was at accesses whose address is unknown",
				     "An optimized build, or hardware that samples memory precisely, "
				     "may give more addresses." },
	[SAMPLE_FROM_ZEN3] = { "came from an AMD Zen 3, whose samples never show a shared line",
			       "Record again with 'perfline c2c record --timer'." },
	[SAMPLE_WITHOUT_LOADS] = { "were stores, which don't show a shared line without loads",
				   "Record again with 'perfline c2c record', which samples loads." },
};

u64 coverage__total(const struct coverage *coverage)
{
	u64 total = 0;

	for (size_t fate = 0; fate < SAMPLE_FATES; fate++)
		total += coverage->of[fate];
	return total;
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
	size_t largest = SAMPLE_EXAMINED + 1;

	for (size_t fate = largest; fate < SAMPLE_FATES; fate++)
		largest = coverage->of[fate] > coverage->of[largest] ? fate : largest;
	return blind_spots[largest].remedy;
}
