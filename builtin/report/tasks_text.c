// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/report/tasks_text.h"

#include "base/text.h"
#include "report/tasks.h"

struct error *tasks__print(const void *context UNUSED, const struct view *view, FILE *out)
{
	const struct section *tasks = view__section(view, "tasks");

	fputs("#      pid      tid     ppid  comm\n", out);
	for (size_t i = 0; i < tasks->row_count; i++) {
		const struct task_row *row = section__row(tasks, i);
		AUTO_STRBUF name = { 0 };

		text__add(&name, row->comm);
		fprintf(out, "  %8d %8d %8d |%*s%s\n", (s32)row->pid, (s32)row->tid, (s32)row->ppid,
			(int)row->depth, "", strbuf__text(&name));
	}
	return NULL;
}
