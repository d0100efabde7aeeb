// SPDX-License-Identifier: GPL-2.0-only
/* Lists a recording's threads as a tree, in which each stands below the one that started it. */
#pragma once

#include "session/session.h"
#include "ui/view.h"

struct task_row {
	u64 pid, tid, ppid; /* the last is CELL_ABSENT if the parent is not in the recording */
	u64 depth;
	const char *comm;
};

/* Adds the section "tasks", whose rows are task_rows. */
void session__view_tasks(const struct session *session, struct view *view);
