// SPDX-License-Identifier: GPL-2.0-only
#include "lock/stuck.h"

#include "lock/thresholds.h"

enum {
	STUCK_ROWS_IN_TEXT = 10
};

struct stuck_row {
	u64 cycle; /* from 1, or CELL_ABSENT */
	u64 tid, holder_tid;
	const char *comm, *lock, *type, *function, *site;
	u64 address;
	u64 wait_ns;
	size_t visit; /* of the search for cycles */
};

DEFINE_MAP(row_by_tid, u64, struct stuck_row *);

#define AT(member) offsetof(struct stuck_row, member)

/* clang-format off */
static const struct column columns[] = {
	{ "cycle", "cycle", CELL_COUNT, ROLE_LABEL, AT(cycle), 6, "the deadlock that it is part of" },
	{ "wait_ns", "at least", CELL_NANOSECONDS, ROLE_MEASURE, AT(wait_ns), 12, "how long it was seen to wait" },
	{ "tid", "thread", CELL_COUNT, ROLE_KEY, AT(tid), 8, "the waiting thread" },
	{ "comm", "name", CELL_TEXT, ROLE_LABEL, AT(comm), -16, "that thread's name" },
	{ "lock", "waits for", CELL_TEXT, ROLE_LABEL, AT(lock), -20, "the lock" },
	{ "holder_tid", "held by", CELL_COUNT, ROLE_LABEL, AT(holder_tid), 8, "the thread that holds it" },
	{ "site", "in", CELL_TEXT, ROLE_LABEL, AT(site), -1, "where it waits" },
	{ "function", NULL, CELL_TEXT, ROLE_NAME, AT(function), 0, "the function alone" },
	{ "type", NULL, CELL_TEXT, ROLE_LABEL, AT(type), 0, "the kind of lock" },
	{ "address", NULL, CELL_ADDRESS, ROLE_LABEL, AT(address), 0, "the lock's address" },
};
/* clang-format on */

static struct stuck_row make_row(struct lock_summary *summary, const struct stuck_wait *stuck)
{
	struct sites *sites = &summary->profile->execution.sites;
	const struct wait_key *key = &stuck->key;
	const struct task *task = machine__task(sites->namer->machine, key->task);
	const struct lock_site *site = sites__of(sites, key->stack, lock_type__is_user(key->type));

	return (struct stuck_row){
		.cycle = CELL_ABSENT,
		.tid = task->tid,
		.holder_tid = stuck->holder_tid ?: CELL_ABSENT,
		.comm = task->comm,
		.lock = lock_names__or_address(&summary->names, key),
		.type = lock_type__name(key->type),
		.function = site->function,
		.site = site->label,
		.address = key->lock.space == SPACE_NONE ? CELL_ABSENT : key->lock.address,
		.wait_ns = stuck->ns,
	};
}

static int compare_rows(const void *left, const void *right)
{
	const struct stuck_row *a = left, *b = right;

	return ORDER_BY(COMPARE(b->wait_ns, a->wait_ns), COMPARE(a->tid, b->tid),
			COMPARE(a->address, b->address));
}

static struct stuck_row *holder_of(const struct row_by_tid *by_tid, const struct stuck_row *row)
{
	struct stuck_row *const *holder = row_by_tid__find(by_tid, row->holder_tid);

	return holder ? *holder : NULL;
}

/* Each thread waits for one holder, so a walk that meets its own trail has found a cycle. */
static size_t find_cycles(struct stuck_row *rows, size_t count, struct stuck_row *in_cycles)
{
	GUARD(row_by_tid__exit) struct row_by_tid by_tid = { 0 };
	size_t found = 0, cycles = 0;

	for (size_t i = 0; i < count; i++) {
		if (rows[i].holder_tid != CELL_ABSENT)
			*row_by_tid__at(&by_tid, rows[i].tid) = &rows[i];
	}
	for (size_t i = 0; i < count; i++) {
		struct stuck_row *row = &rows[i];

		for (; row && !row->visit; row = holder_of(&by_tid, row))
			row->visit = i + 1;
		if (!row || row->visit != i + 1)
			continue;
		for (cycles++; row && row->cycle == CELL_ABSENT; row = holder_of(&by_tid, row)) {
			row->cycle = cycles;
			in_cycles[found++] = *row;
		}
	}
	return found;
}

void lock_summary__view_stuck(struct lock_summary *summary, struct view *view)
{
	const struct wait_totals *totals = &summary->profile->totals;
	struct stuck_row *rows = arena__new(&view->arena, struct stuck_row, totals->stuck.count);
	struct stuck_row *in_cycles =
		arena__new(&view->arena, struct stuck_row, totals->stuck.count);
	size_t count = 0;

	vector__for_each(stuck, &totals->stuck) {
		if (lock_filter__passes(&summary->options.filter, &summary->names, &stuck->key))
			rows[count++] = make_row(summary, stuck);
	}
	qsort(rows, count, sizeof(*rows), compare_rows);

	size_t deadlocked = find_cycles(rows, count, in_cycles);
	size_t notable = PARTITION_POINT(i, count, rows[i].wait_ns >= SHORTEST_STUCK_NS);

	view__add(view, &(struct section){
				.name = "stuck",
				.title = "Waits that never ended",
				.data_only = !notable || count == deadlocked,
				.rows_in_text = MIN(notable, STUCK_ROWS_IN_TEXT),
				SECTION_COLUMNS(columns),
				SECTION_ROWS(rows, count),
			});
	view__add(
		view,
		&(struct section){
			.name = "deadlocks",
			.title =
				"DEADLOCK: each of these threads waits for a lock that the next one holds",
			.data_only = !deadlocked,
			SECTION_COLUMNS(columns),
			SECTION_ROWS(in_cycles, deadlocked),
		});
}
