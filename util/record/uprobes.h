// SPDX-License-Identifier: GPL-2.0-only
/*
 * Defines uprobes in tracefs, where each becomes a tracepoint, and removes them again.
 *
 * The kernel's uprobe PMU needs no clean-up, but is not used: an inherited event of it makes
 * pthread_create() fail in the traced program. Nor are there return probes, which break
 * exceptions: see code/probe_points.h.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* Its name is its prefix and this process's id. */
struct uprobe_group {
	const char *prefix;
	char *name; /* NULL until it has a probe */
};

struct uprobe {
	const char *name;
	int binary;	    /* a descriptor, since tracefs can't take every path */
	u64 offset;	    /* in that file */
	const char *fields; /* in the kernel's syntax, such as "size=%di" */
};

/*
 * Probes with one name make one tracepoint, and must have fields of the same names. The first probe
 * also removes those that killed processes left behind with the same prefix.
 */
MUST_CHECK struct error *uprobe_group__add(struct uprobe_group *group, const struct uprobe *probe);

/* Removes the probes, whose events must be closed. */
void uprobe_group__exit(struct uprobe_group *group);
