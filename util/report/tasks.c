// SPDX-License-Identifier: GPL-2.0-only
#include "report/tasks.h"

#include "session/machine.h"

/* A thread, by its first task. Links are ids of tasks; 0, the unknown task, is the root. */
struct thread_node {
	const struct task *latest;
	u32 first_child, next_sibling;
};

#define AT(member) offsetof(struct task_row, member)

static const struct column columns[] = {
	{ "pid", "pid", CELL_COUNT, ROLE_LABEL, AT(pid), 0, "its process" },
	{ "tid", "tid", CELL_COUNT, ROLE_KEY, AT(tid), 0, "the thread" },
	{ "ppid", "ppid", CELL_COUNT, ROLE_LABEL, AT(ppid), 0, "the thread that started it" },
	{ "depth", NULL, CELL_COUNT, ROLE_LABEL, AT(depth), 0, "how many ancestors are listed" },
	{ "comm", "comm", CELL_TEXT, ROLE_NAME, AT(comm), -1, "its last name" },
};

enum {
	IDLE_TASK = 1
};

/* The idle task is the ancestor of all, so it stands in for a parent that was not recorded. */
static u32 parent_of(const struct machine *machine, u32 id)
{
	return id == IDLE_TASK ? 0 : machine__task(machine, id)->parent ?: IDLE_TASK;
}

void session__view_tasks(const struct session *session, struct view *view)
{
	const struct machine *machine = session->machine;
	u32 count = (u32)machine__task_count(machine);
	AUTO_FREE struct thread_node *nodes = xcalloc(count, sizeof(*nodes));
	struct task_row *rows = arena__new(&view->arena, struct task_row, count);
	size_t row_count = 0;
	u64 depth = 0;

	for (u32 id = count - 1; id; id--) {
		const struct task *task = machine__task(machine, id);

		nodes[task->thread].latest = nodes[task->thread].latest ?: task;
		if (task->thread != id)
			continue;
		nodes[id].next_sibling = nodes[parent_of(machine, id)].first_child;
		nodes[parent_of(machine, id)].first_child = id;
	}
	for (u32 id = nodes[0].first_child; id;) {
		const struct task *task = nodes[id].latest;
		u32 parent = machine__task(machine, id)->parent;

		rows[row_count++] = (struct task_row){ task->pid, task->tid,
						       parent ? machine__task(machine, parent)->tid
							      : CELL_ABSENT,
						       depth, task->comm };
		if (nodes[id].first_child) {
			id = nodes[id].first_child;
			depth++;
			continue;
		}
		for (; id && !nodes[id].next_sibling; depth--)
			id = parent_of(machine, id);
		id = nodes[id].next_sibling;
	}
	view__add(view, &(struct section){ .name = "tasks",
					   SECTION_COLUMNS(columns),
					   SECTION_ROWS(rows, row_count) });
}
