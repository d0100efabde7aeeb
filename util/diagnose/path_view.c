// SPDX-License-Identifier: GPL-2.0-only
/* Sums the critical path by thread and function, and the run by process. */
#include "diagnose/phases.h"
#include "diagnose/sections.h"
#include "execution/replay/dependencies.h"

enum {
	MOST_PATH_ROWS = 100,
	ROWS_IN_TEXT = 5,
};

struct path_row {
	const char *process, *state, *function, *file, *source;
	u64 pid, tid, line;
	u64 ns;
	double percent;
	const char *program;
	struct code_ref code;
	double sum_ns;
	double most_ns; /* of the part that gave it its line and its thread */
};

struct path_row_key {
	const char *process, *state, *function;
};

struct process_row {
	const char *process, *waits_for;
	u64 count, cpu_ns, critical_ns, wait_ns;
};

struct process_pair {
	const char *waiter, *awaited;
};

DEFINE_MAP(path_rows, struct path_row_key, struct path_row);
DEFINE_MAP(process_rows, const char *, struct process_row);
DEFINE_MAP(waits_by_pair, struct process_pair, double);

/* clang-format off */
#define AT(member) offsetof(struct path_row, member)
static const struct column path_columns[] = {
	{ "ns", "time", CELL_NANOSECONDS, ROLE_MEASURE, AT(ns), 12, "that it adds to the length of the run" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, AT(percent), 8, "that, of the wall time" },
	{ "state", "state", CELL_TEXT, ROLE_KEY, AT(state), -1, "working, spinning, runnable or asleep" },
	{ "process", NULL, CELL_TEXT, ROLE_KEY, AT(process), 0, "its short command line" },
	{ "program", "process", CELL_TEXT, ROLE_LABEL, AT(program), -1, "that, or only its first word if it is long" },
	{ "function", "in", CELL_TEXT, ROLE_NAME, AT(function), -1, "the program's own function, or the nearest with a name" },
	{ "source", "source", CELL_TEXT, ROLE_LABEL, AT(source), -1, "its line with most of the time" },
	{ "file", NULL, CELL_TEXT, ROLE_LABEL, AT(file), 0, "the path of that line's file" },
	{ "line", NULL, CELL_COUNT, ROLE_LABEL, AT(line), 0, "that line's number" },
	{ "pid", NULL, CELL_COUNT, ROLE_LABEL, AT(pid), 0, "the process with most of the time" },
	{ "tid", NULL, CELL_COUNT, ROLE_LABEL, AT(tid), 0, "the thread with most of the time" },
};
#undef AT

#define AT(member) offsetof(struct process_row, member)
static const struct column process_columns[] = {
	{ "cpu_ns", "CPU time", CELL_NANOSECONDS, ROLE_MEASURE, AT(cpu_ns), 12, "of all its threads" },
	{ "critical_ns", "critical", CELL_NANOSECONDS, ROLE_MEASURE, AT(critical_ns), 10, "its time on the critical path" },
	{ "count", "count", CELL_COUNT, ROLE_LABEL, AT(count), 5, "how many processes had this command line" },
	{ "wait_ns", "waits", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 10, "how long its threads waited for the one in the last column" },
	{ "process", "process", CELL_TEXT, ROLE_NAME, AT(process), -1, "the short command line" },
	{ "waits_for", "waits for", CELL_TEXT, ROLE_LABEL, AT(waits_for), -1, "the process that it waited for longest" },
};
/* clang-format on */

static const char *const state_names[ACTOR_STATES] = {
	[ACTOR_WORKING] = "working",
	[ACTOR_BUSY_WAITING] = "spinning",
	[ACTOR_RUNNABLE] = "runnable",
	[ACTOR_ASLEEP] = "asleep",
};

static void add_to_path(struct diagnosis *diagnosis, struct path_rows *rows,
			const struct work_profile_entry *part, enum actor_state state)
{
	struct execution *execution = &diagnosis->profile.execution;
	const struct task *task = execution__task(execution, part->key.task);
	const struct user_place place =
		state == ACTOR_WORKING
			? user_place__of_stack(&diagnosis->input->namer, part->key.stack)
			: user_place__of_wait(&execution->sites, part->key.stack, true);
	const struct path_row_key key = { diagnosis__process(diagnosis, task), state_names[state],
					  place.function };
	struct path_row *row = path_rows__at(rows, key);

	row->sum_ns += part->value;
	if (part->value > row->most_ns)
		*row = (struct path_row){ key.process,
					  key.state,
					  key.function,
					  place.source.file,
					  namer__line(&diagnosis->input->namer, place.source),
					  task->pid,
					  task->tid,
					  place.source.file ? place.source.line : CELL_ABSENT,
					  .code = place.code,
					  .sum_ns = row->sum_ns,
					  .most_ns = part->value };
}

static struct work_profile critical_waits(const struct windows *windows, enum actor_state state)
{
	struct work_profile waits = { 0 };

	vector__for_each(window, &windows->list) {
		vector__for_each(period, &window->periods) {
			if (period->state == state && period->critical_share > 0)
				*work_profile__at(
					&waits,
					(struct work_key){ period->stack, .task = period->task }) +=
					kept_period__ns(period) * period->critical_share *
					window__weight(window);
		}
	}
	return waits;
}

static int compare_path_rows(const void *left, const void *right)
{
	const struct path_row *a = &((const struct path_rows_entry *)left)->value,
			      *b = &((const struct path_rows_entry *)right)->value;

	return ORDER_BY(COMPARE(b->sum_ns, a->sum_ns), COMPARE(a->tid, b->tid),
			strcmp(a->state, b->state), strcmp(a->function ?: "", b->function ?: ""));
}

static bool code_of_row(void *context UNUSED, const void *row, struct code_ref *code)
{
	*code = ((const struct path_row *)row)->code;
	return code->binary;
}

static void add_path(struct diagnosis *diagnosis, const struct path_rows *sorted, struct view *view)
{
	size_t count = MIN(map__count(sorted), (size_t)MOST_PATH_ROWS), notable = 0;
	struct path_row *rows = arena__new(&view->arena, struct path_row, count + 1);
	u64 wall_ns = diagnosis->profile.budget.wall_ns;

	for (size_t i = 0; i < count; i++) {
		rows[i] = sorted->entries.items[i].value;
		rows[i].program = diagnosis__brief_process(diagnosis, rows[i].process);
		rows[i].ns = whole_ns(rows[i].sum_ns);
		rows[i].percent = percent_of(rows[i].ns, wall_ns);
		notable += rows[i].percent >= NOTABLE_ROW_PERCENT;
	}
	view__add(view,
		  &(struct section){ .name = "critical_path",
				     .title = "The critical path, which set the length of the run",
				     .data_only = wall_ns < SHORTEST_DIAGNOSED_NS,
				     .rows_in_text = MIN(MAX(notable, 1), (size_t)ROWS_IN_TEXT),
				     SECTION_COLUMNS(path_columns),
				     SECTION_ROWS(rows, count),
				     .code = code_of_row });
}

static void sum_processes(const struct diagnosis *diagnosis, struct process_rows *rows)
{
	const struct execution *execution = &diagnosis->profile.execution;
	GUARD(waits_by_pair__exit) struct waits_by_pair waits = { 0 };

	for (u32 actor = 0; actor < execution->actor_count; actor++) {
		const struct task *task = execution__task(execution, actor);

		if (!execution->actors[actor].switches)
			continue;

		struct process_row *row =
			process_rows__at(rows, diagnosis__process_of(diagnosis, actor));

		row->count += task->pid == task->tid;
		row->cpu_ns += diagnosis->replay.windows.on_cpu_ns[actor];
	}
	vector__for_each(window, &diagnosis->replay.windows.list) {
		vector__for_each(period, &window->periods) {
			const struct kept_period *enabler = window__enabler(window, period);
			const char *process =
				diagnosis__process_of(diagnosis, window__actor(window, period));
			double ns = kept_period__ns(period) * window__weight(window);

			process_rows__at(rows, process)->critical_ns +=
				whole_ns(ns * period->critical_share);
			if (enabler && period->state != ACTOR_RUNNABLE && !period->is_polling &&
			    execution__task(execution, period->task)->pid !=
				    execution__task(execution, enabler->task)->pid)
				*waits_by_pair__at(
					&waits,
					(struct process_pair){
						process,
						diagnosis__process_of(
							diagnosis,
							window__actor(window, enabler)) }) += ns;
		}
	}
	map__for_each(pair, &waits) {
		struct process_row *row = process_rows__at(rows, pair->key.waiter);

		if (whole_ns(pair->value) > row->wait_ns) {
			row->wait_ns = whole_ns(pair->value);
			row->waits_for = pair->key.awaited;
		}
	}
}

static int compare_processes(const void *left, const void *right)
{
	const struct process_row *a = left, *b = right;

	return ORDER_BY(COMPARE(b->cpu_ns, a->cpu_ns), strcmp(a->process, b->process));
}

static void add_processes(const struct diagnosis *diagnosis, struct view *view)
{
	GUARD(process_rows__exit) struct process_rows sums = { 0 };
	size_t count = 0;

	sum_processes(diagnosis, &sums);

	struct process_row *rows =
		arena__new(&view->arena, struct process_row, map__count(&sums) + 1);

	map__for_each(sum, &sums) {
		rows[count] = sum->value;
		rows[count].process = sum->key;
		rows[count++].wait_ns = sum->value.waits_for ? sum->value.wait_ns : CELL_ABSENT;
	}
	qsort(rows, count, sizeof(*rows), compare_processes);
	view__add(view, &(struct section){ .name = "processes",
					   .title = "The processes, and whom they waited for",
					   .data_only = !diagnosis__has_stages(diagnosis),
					   .rows_in_text = ROWS_IN_TEXT,
					   SECTION_COLUMNS(process_columns),
					   SECTION_ROWS(rows, count) });
}

void diagnosis__view_path(struct diagnosis *diagnosis, struct view *view)
{
	GUARD(path_rows__exit) struct path_rows rows = { 0 };

	for (enum actor_state state = ACTOR_WORKING; state < ACTOR_STATES; state++) {
		AUTO_WORK_PROFILE parts =
			state == ACTOR_WORKING ? diagnosis__work(diagnosis, WORK_CRITICAL)
					       : critical_waits(&diagnosis->replay.windows, state);

		map__for_each(part, &parts)
			add_to_path(diagnosis, &rows, part, state);
	}
	vector__sort(&rows.entries, compare_path_rows);
	add_path(diagnosis, &rows, view);
	add_processes(diagnosis, view);
}
