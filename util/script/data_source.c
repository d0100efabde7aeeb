// SPDX-License-Identifier: GPL-2.0-only
#include "script/data_source.h"

#include <linux/perf_event.h>

/* The names of a field's bits or values, from 0 up. NULL is one that is not listed. */
/* clang-format off */
static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC", "No" };
static const char *const level_bits[] = {
	NULL, NULL, NULL, "L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)",
	"Remote RAM (2 hops)", "Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached",
};
static const char *const level_numbers[16] = {
	NULL, "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", "L0", "Uncached", "CXL", "I/O",
	"Any cache", "LFB/MAB", "RAM", "PMEM", NULL,
};
static const char *const distances[8] = {
	NULL, "core, same node ", "node, same socket ", "socket, same board ", "board ",
};
static const char *const snoop_bits[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
static const char *const tlb_bits[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };
static const char *const locks[] = { "No", "N/A", "Yes", "N/A" };
static const char *const blocks[] = { "N/A", "Data", "Addr", "Data Addr" };
/* clang-format on */

static u32 field(u64 source, unsigned int shift, unsigned int width)
{
	return (u32)(source >> shift) & ((1U << width) - 1);
}

/* Returns false, having said "N/A", if no bit has a name. */
static bool add_alternatives(struct strbuf *out, u32 bits, const char *const *names, size_t count)
{
	size_t start = out->length;

	for (size_t bit = 0; bit < count; bit++)
		if (bits >> bit & 1 && names[bit])
			strbuf__printf(out, "%s%s", out->length > start ? " or " : "", names[bit]);
	if (out->length > start)
		return true;
	strbuf__puts(out, "N/A");
	return false;
}

static void add_level(struct strbuf *out, u64 source)
{
	u32 bits = field(source, PERF_MEM_LVL_SHIFT, ARRAY_SIZE(level_bits));
	const char *numbered = level_numbers[field(source, PERF_MEM_LVLNUM_SHIFT, 4)];

	if (numbered)
		strbuf__printf(out, "%s%s%s",
			       field(source, PERF_MEM_REMOTE_SHIFT, 1) ? "Remote " : "",
			       distances[field(source, PERF_MEM_HOPS_SHIFT, 3)] ?: "", numbered);
	else if (!add_alternatives(out, bits, level_bits, ARRAY_SIZE(level_bits)))
		return;
	strbuf__puts(out, bits & PERF_MEM_LVL_HIT    ? " hit"
			  : bits & PERF_MEM_LVL_MISS ? " miss"
						     : " ");
}

void data_source__describe(u64 source, struct strbuf *out)
{
	u32 operation = field(source, PERF_MEM_OP_SHIFT, 5) | 1U << 5;
	u32 snoop = field(source, PERF_MEM_SNOOP_SHIFT, 5) | field(source, PERF_MEM_SNOOPX_SHIFT, 2)
								     << 5;
	u32 tlb = field(source, PERF_MEM_TLB_SHIFT, ARRAY_SIZE(tlb_bits));
	u32 block = field(source, PERF_MEM_BLK_SHIFT, 3);

	strbuf__printf(out, "|OP %s|LVL ", operations[__builtin_ctz(operation)]);
	add_level(out, source);
	strbuf__puts(out, "|SNP ");
	add_alternatives(out, snoop, snoop_bits, ARRAY_SIZE(snoop_bits));
	strbuf__puts(out, "|TLB ");
	add_alternatives(out, tlb, tlb_bits, ARRAY_SIZE(tlb_bits));
	strbuf__printf(out, "%s%s|LCK %s|BLK  %s", tlb & PERF_MEM_TLB_HIT ? " hit" : "",
		       tlb & PERF_MEM_TLB_MISS ? " miss" : "",
		       locks[field(source, PERF_MEM_LOCK_SHIFT, 2)],
		       blocks[block & PERF_MEM_BLK_NA ? 0 : block >> 1]);
}
