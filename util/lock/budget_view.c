// SPDX-License-Identifier: GPL-2.0-only
#include "lock/budget_view.h"

#include "base/notes.h"
#include "lock/summary.h"

#define AT(member) offsetof(struct time_budget, member)

/* clang-format off */
#define TIME(member, help) { #member, NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(member), 0, help }

static const struct column budget_columns[] = {
	TIME(wall_ns, "the length of the recording"),
	{ "threads", NULL, CELL_COUNT, ROLE_MEASURE, AT(threads), 0, "how many were recorded" },
	TIME(running_ns, "on a CPU, and working"),
	TIME(spinning_ns, "on a CPU, but waiting"),
	TIME(runnable_ns, "waiting for a CPU"),
	TIME(lock_wait_ns, "asleep for a lock"),
	TIME(other_wait_ns, "asleep for anything else"),
	TIME(unknown_wait_ns, "the part of that of which nothing is known"),
	TIME(estimated_wait_ns, "the part of all sleeps whose purpose is an estimate"),
	{ "sleeps", NULL, CELL_COUNT, ROLE_MEASURE, AT(sleeps), 0, "how many there were" },
	{ "sleeps_with_stack", NULL, CELL_COUNT, ROLE_MEASURE, AT(sleeps_with_stack), 0, "those that were sampled" },
	TIME(throttled_ns, "for which a quota stopped the program's cgroup, summed over the CPUs"),
	TIME(paused_ns, "wall time in which waits for the kernel's spinlocks were estimated"),
	TIME(recording_cost_ns, "an estimate of the CPU time that recording added"),
};
/* clang-format on */

struct budget_part {
	u64 ns;
	double percent;
	const char *name;
};

static const struct column part_columns[] = {
	{ "ns", "thread time", CELL_NANOSECONDS, ROLE_MEASURE, offsetof(struct budget_part, ns), 12,
	  "summed over the threads" },
	{ "percent", "share", CELL_PERCENT, ROLE_MEASURE, offsetof(struct budget_part, percent), 8,
	  "that, of all their time" },
	{ "name", "spent", CELL_TEXT, ROLE_NAME, offsetof(struct budget_part, name), -1,
	  "on what" },
};

static struct amount amount_of_part(void *context UNUSED, const void *part, size_t series UNUSED)
{
	return waits__amount(((const struct budget_part *)part)->ns, 0, 0);
}

struct section time_budget__data(const struct time_budget *budget)
{
	return (struct section){
		.kind = SECTION_RECORD,
		.name = "budget",
		.data_only = true,
		SECTION_COLUMNS(budget_columns),
		SECTION_ROWS(budget, 1),
	};
}

struct section time_budget__table(const struct time_budget *budget, struct view *view)
{
	struct budget_part parts[] = {
		{ budget->running_ns, .name = "running" },
		{ budget->spinning_ns, .name = "spinning" },
		{ budget->runnable_ns,
		  .name = "runnable: woken or preempted, and waiting for a CPU" },
		{ budget->lock_wait_ns, .name = "waiting for locks" },
		{ budget->other_wait_ns - budget->unknown_wait_ns, .name = "other waiting" },
		{ budget->unknown_wait_ns, .name = "unknown: asleep, but not seen where" },
	};
	size_t count = ARRAY_SIZE(parts) - !budget->unknown_wait_ns;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i].percent = percent_of(parts[i].ns, time_budget__total(budget));
	return (struct section){
		.title = arena__printf(&view->arena, "%.2f s of wall time, %" PRIu64 " thread%s",
				       (double)budget->wall_ns / NS_PER_SECOND, budget->threads,
				       plural(budget->threads)),
		.text_only = true,
		.amount = amount_of_part,
		SECTION_COLUMNS(part_columns),
		SECTION_ROWS((struct budget_part *)arena__copy(&view->arena, parts, sizeof(parts)),
			     count),
	};
}
