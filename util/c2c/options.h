// SPDX-License-Identifier: GPL-2.0-only
/* Declares and parses the options of `c2c report`. Most apply only to hardware samples. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "c2c/counts.h"

/* What lines are ranked by. */
enum c2c_display {
	C2C_DISPLAY_DEFAULT, /* c2c__analyse() puts the architecture's in its place */
	C2C_DISPLAY_TOTAL,
	C2C_DISPLAY_LOCAL,
	C2C_DISPLAY_REMOTE,
	C2C_DISPLAY_PEER,
	C2C_DISPLAYS,
};

extern const struct c2c_ranking {
	const char *name, *title;
	enum c2c_counter counter, tie_breaker;
} c2c_rankings[C2C_DISPLAYS];

/* What tells the sites of a line apart. The offset always does. */
enum c2c_grouping {
	C2C_BY_OFFSET = 1 << 0,
	C2C_BY_PID = 1 << 1,
	C2C_BY_TID = 1 << 2,
	C2C_BY_CODE = 1 << 3,
	C2C_BY_DSO = 1 << 4,
};

enum c2c_node_detail {
	C2C_NODE_NUMBERS,
	C2C_NODE_SHARES,
	C2C_NODE_CPUS,
};

/* All zeros are the defaults. */
struct c2c_options {
	enum c2c_display display;
	unsigned int grouping;	  /* of enum c2c_grouping */
	unsigned int node_detail; /* an enum c2c_node_detail; more is as the last */
	bool double_lines, show_all, call_chains, full_symbols, no_source;
	bool only_statistics; /* no line is shown, and nothing is judged */
	bool exports_stacks;  /* the view offers the stacks behind the findings */
};

/* For an option's row: @display is an enum c2c_display, and @grouping an unsigned int. */
MUST_CHECK struct error *c2c_display__parse(void *display, const char *text);
MUST_CHECK struct error *c2c_grouping__parse(void *grouping, const char *text);

/* Appends "offset,iaddr", or the like. */
void c2c_grouping__describe(unsigned int grouping, struct strbuf *out);
