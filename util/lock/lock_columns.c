// SPDX-License-Identifier: GPL-2.0-only
#include "lock/lock_columns.h"

#include "base/str.h"
#include "base/strbuf.h"
#include "lock/summary.h"

#define AT(member) offsetof(struct lock_row, member)

/* clang-format off */
#define TIME(key, name, heading, member, help) \
	{ key, { name, heading, CELL_NANOSECONDS, ROLE_MEASURE, AT(member), 12, help } }

static const struct {
	const char *key; /* of a measure */
	struct column column;
} columns[LOCK_COLUMNS] = {
	[COLUMN_ACQUIRED] = { "acquired", { "acquired", "acquired", CELL_COUNT, ROLE_MEASURE, AT(acquired), 10,
		"times that it was seen to be taken" } },
	[COLUMN_CONTENDED] = { "contended", { "contended", "contended", CELL_COUNT, ROLE_MEASURE, AT(contended), 10,
		"times that it was waited for" } },
	[COLUMN_AVERAGE] = TIME("avg_wait", "wait_avg_ns", "avg wait", wait_average_ns, "the mean wait"),
	[COLUMN_TOTAL] = TIME("wait_total", "wait_total_ns", "total wait", wait_total_ns, "their sum"),
	[COLUMN_MAX] = TIME("wait_max", "wait_max_ns", "max wait", wait_max_ns, "the longest wait"),
	[COLUMN_MIN] = TIME("wait_min", "wait_min_ns", "min wait", wait_min_ns, "the shortest wait"),
	[COLUMN_P50] = TIME("p50", "wait_p50_ns", "p50 wait", wait_p50_ns, "the median wait"),
	[COLUMN_P99] = TIME("p99", "wait_p99_ns", "p99 wait", wait_p99_ns, "99% were no longer"),
	[COLUMN_HOLD_TOTAL] = TIME("hold_total", "hold_total_ns", "total hold", hold_total_ns,
		"the sum of the holds that were seen whole"),
	[COLUMN_HOLD_AVERAGE] = TIME("avg_hold", "hold_avg_ns", "avg hold", hold_average_ns, "their mean"),
	[COLUMN_HOLD_MAX] = TIME("hold_max", "hold_max_ns", "max hold", hold_max_ns, "the longest hold"),

	[COLUMN_SPIN] = TIME("spin", "spin_ns", "spinning", spin_ns,
		"the part of the total wait that was spinning in user space, from timer samples"),
	[COLUMN_OVERHEAD] = TIME("overhead", "overhead_ns", "CPU overhead", overhead_ns,
		"CPU time that taking and releasing it cost beside the waits, from timer samples"),
	[COLUMN_FUTEX] = TIME("futex_cpu", "futex_cpu_ns", "in futex", futex_ns, "the part of that in futex calls"),
	[COLUMN_ATOMIC] = TIME("atomic_cpu", "atomic_cpu_ns", "in atomics", atomic_ns,
		"the part in atomic instructions, which wait for its cache line"),
	[COLUMN_ESTIMATED] = TIME("estimated", "estimated_ns", "estimated", estimated_ns,
		"the part of the total wait that was not observed, but estimated from similar waits nearby"),

	[COLUMN_NAME] = { NULL, { "name", "Name", CELL_TEXT, ROLE_NAME, AT(name), 20,
		"the lock's class, variable or type, or else its line or address" } },
	[COLUMN_ADDRESS] = { NULL, { "address", "address", CELL_ADDRESS, ROLE_LABEL, AT(address), 18,
		"the lock's address, if the row has just one" } },
	[COLUMN_TYPE] = { NULL, { "type", "type", CELL_TEXT, ROLE_KEY, AT(type), 12, "the kind of lock" } },
	[COLUMN_SYMBOL] = { NULL, { "symbol", "symbol", CELL_TEXT, ROLE_LABEL, AT(label), -1, "its name and kind" } },
	[COLUMN_CALLER] = { NULL, { "caller", "caller", CELL_TEXT, ROLE_NAME, AT(name), -1, "the code that waited" } },
	[COLUMN_SPACE] = { NULL, { "space", "space", CELL_TEXT, ROLE_LABEL, AT(space), 6, "kernel or user" } },
	[COLUMN_PID] = { NULL, { "pid", "process", CELL_COUNT, ROLE_LABEL, AT(pid), 8, "its process, if just one" } },
	[COLUMN_TID] = { NULL, { "tid", "pid", CELL_COUNT, ROLE_KEY, AT(tid), 12, "the thread" } },
	[COLUMN_COMM] = { NULL, { "comm", "comm", CELL_TEXT, ROLE_NAME, AT(name), -1, "the thread's name" } },
	[COLUMN_CGROUP] = { NULL, { "cgroup", "cgroup", CELL_TEXT, ROLE_NAME, AT(name), -1, "of the waiting threads" } },
	[COLUMN_OWNER] = { NULL, { "owner", "owner", CELL_TEXT, ROLE_NAME, AT(name), -1, "the holder's name" } },
};
/* clang-format on */

const struct column *lock_column__get(enum lock_column id)
{
	return &columns[id].column;
}

struct error *lock_column__parse(enum lock_column *id, const char *name)
{
	AUTO_STRBUF known = { 0 };

	for (*id = COLUMN_END + 1; columns[*id].key; ++*id) {
		if (!strcmp(columns[*id].key, name) || !strcmp(columns[*id].column.name, name))
			return NULL;
		strbuf__printf(&known, "%s%s", known.length ? ", " : "", columns[*id].key);
	}
	return error__usage("'%s' is not one of %s", name, strbuf__text(&known));
}

struct error *lock_column_list__parse(struct lock_column_list *list, const char *names)
{
	enum lock_column id;

	str__for_each_piece(name, names, ",") {
		TRY(lock_column__parse(&id, name));
		lock_column_list__add(list, id);
	}
	return NULL;
}

void lock_column_list__add(struct lock_column_list *list, enum lock_column id)
{
	enum lock_column *place = list->ids;

	while (*place && *place != id)
		place++;
	*place = id;
}

bool lock_column_list__has_holds(const struct lock_column_list *list)
{
	for (const enum lock_column *id = list->ids; *id; id++) {
		if (*id >= COLUMN_HOLD_TOTAL && *id <= COLUMN_HOLD_MAX)
			return true;
	}
	return false;
}
