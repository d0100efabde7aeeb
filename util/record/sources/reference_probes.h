// SPDX-License-Identifier: GPL-2.0-only
/*
 * Places the uprobes that observe one function for `refcnt record`, and adds their events to the
 * recorder's. data/reference_events.h describes the events, and code/probe_points.h finds the
 * instructions.
 */
#pragma once

#include "code/probe_points.h"
#include "data/reference_events.h"
#include "record/settings.h"
#include "record/uprobes.h"

/* A position in a file, by whatever path that was opened. */
struct probed_place {
	u64 device, inode, offset;
};

DEFINE_MAP(probed_places, struct probed_place, bool);

/* The caller sets the first four members, and the rest start as zeros. */
struct reference_probes {
	struct uprobe_group *group;
	event_list *events;
	const struct record_settings *settings;
	const binary_list *binaries; /* that the program may run */

	size_t event_count;
	struct probed_places returns; /* where the one event of all returns has its probes */
};

struct traced_function {
	enum reference_role role;
	const char *label; /* for the event's name */
	struct binary *binary;
	const struct symbol *symbol;
	bool is_inlined;
};

MUST_CHECK struct error *reference_probes__add(struct reference_probes *probes,
					       const struct traced_function *function);

/* The probes stay in their group. */
void reference_probes__exit(struct reference_probes *probes);
