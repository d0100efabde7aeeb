// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the cache lines that cores take from each other, in a recording of memory samples.
 *
 * A line is *shared* if a load found it in another core's cache, and a *HITM* is such a load that
 * found it modified. Most lines of a program are not shared, and few of the rest are worth showing,
 * so there are two scans. The first keeps a few words for each shared line, and nothing for any
 * other. Once those are ranked, the second scan counts the *sites* of the lines that are shown: a
 * site is one offset of one line, as used by one instruction or whatever else the options group by.
 */
#pragma once

#include "c2c/evidence.h"
#include "c2c/lines.h"
#include "c2c/numa.h"
#include "c2c/source.h"
#include "c2c/windows.h"
#include "hists/hists.h"
#include "ui/view.h"

/* A member is 0 unless the options group sites by it. */
struct c2c_site_key {
	u32 rank;   /* of the line */
	u32 offset; /* in the line */
	u32 pid, tid;
	u64 ip;
	struct location code;
};

struct c2c_site {
	struct c2c_counts counts;
	struct c2c_mean {
		u64 sum, count;
	} latencies[C2C_LATENCIES];
	const struct task *task; /* the last of those that ran it */
	VECTOR(struct c2c_origin) origins;
	VECTOR(const struct hists_entry *) chains; /* in the analysis's `chains` */
};

DEFINE_MAP(c2c_sites, struct c2c_site_key, struct c2c_site);

/* A line that is shown. */
struct c2c_line {
	u64 address;
	struct c2c_counts counts;
	VECTOR(const struct c2c_sites_entry *) sites; /* by offset, then worst first */
};

struct c2c {
	struct c2c_options options;
	struct analysis_input *input;
	struct evidence *evidence; /* gains the uses of the costliest lines, shown or not */
	u64 line_size;		   /* the machine's, which is that of `uses` */
	u64 shown_size;		   /* of a line of the tables: twice that, with `double_lines` */
	struct sample_windows *windows; /* of the evidence's line samples */
	struct c2c_counts totals;
	struct c2c_counts on_shared_lines;
	struct c2c_shared_lines shared_lines;
	VECTOR(struct c2c_line) lines; /* by rank: worst first */
	struct c2c_sites sites;
	struct hists chains; /* a key's subject is the position of its site */
};

/*
 * @c2c starts as zeros but for its options, and needs c2c__exit() even if this fails. It reads the
 * input of @evidence.
 */
MUST_CHECK struct error *c2c__analyse(struct c2c *c2c, struct evidence *evidence);
void c2c__exit(struct c2c *c2c);

/* Returns the size of a cache line on the recorded machine. */
u64 c2c__line_size(const struct env *env);

/*
 * Adds the sections "totals", "shared", "events" and, unless only statistics are wanted, "lines".
 * Each line opens into "offsets". @c2c must outlive the view.
 */
void c2c__view(struct c2c *c2c, struct view *view);
