// SPDX-License-Identifier: GPL-2.0-only
/* The end of every c2c report: its findings, and the exit status that they may set. */
#pragma once

#include "builtin/reporting.h"
#include "c2c/c2c.h"

/* All zeros never fails. */
struct sharing_limit {
	bool is_set;
	double percent;
};

/* For OPT_CALLBACK. */
MUST_CHECK struct error *sharing_limit__parse(void *limit, const char *text);

/* Reports on timer samples, which have nothing but findings. */
MUST_CHECK struct error *c2c_findings__show_timed(const struct reporting *reporting,
						  struct session *session,
						  const struct sharing_limit *limit);

/* Shows @view, in @layout, and then the findings. It takes over the uses of @c2c. */
MUST_CHECK struct error *c2c_findings__show_after(const struct reporting *reporting,
						  struct c2c *c2c, struct view *view,
						  const struct text_layout *layout,
						  const struct sharing_limit *limit);
