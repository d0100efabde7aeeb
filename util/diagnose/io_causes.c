// SPDX-License-Identifier: GPL-2.0-only
/*
 * The causes that lie outside the program: a disk, the other end of a pipe or a socket, or its
 * clients. A fix is taken to remove those waits. A wait for one of the program's own working
 * threads is none of these.
 */
#include "base/str.h"
#include "diagnose/causes.h"

enum {
	/* Only so many of the longest waits are replayed one by one. */
	MOST_SUSPECTS = 4
};

typedef VECTOR(const struct lock_row *) row_list;

static bool is_io(const struct lock_row *row)
{
	return row->lock_type == LOCK_DISK || row->lock_type == LOCK_PIPE ||
	       row->lock_type == LOCK_SOCKET || row->lock_type == LOCK_POLL ||
	       row->lock_type == LOCK_OTHER_WAIT;
}

static bool is_server_call(struct diagnosis *diagnosis, const struct wait_key *key)
{
	static const char *const server_calls[] = { "accept*", "epoll_*wait*" };

	return STR_MATCHES_ANY(
		server_calls,
		sites__of(&diagnosis->profile.execution.sites, key->stack, true)->call.name);
}

/* A server waits in a call that is made for many connections, or has another thread that does. */
static bool waits_for_clients(struct diagnosis *diagnosis, const struct lock_row *row)
{
	const struct execution *execution = &diagnosis->profile.execution;
	const struct wait_key *key = &row->tallies[0]->key;

	if (row->lock_type != LOCK_SOCKET && row->lock_type != LOCK_POLL)
		return false;
	if (execution->actors[execution__task(execution, key->task)->thread].ends_in_exit)
		return is_server_call(diagnosis, key);
	vector__for_each(other, &diagnosis->locks.idle) {
		if (is_server_call(diagnosis, &other->tallies[0]->key))
			return true;
	}
	return false;
}

/* Every idle helper waits for all of the run, so their waits say little. */
static u64 waiting_of_workers(const struct execution *execution, const struct lock_row *row)
{
	u64 ns = 0;

	for (size_t i = 0; i < row->tally_count; i++) {
		u64 waited_ns = tally__wait_ns(&row->tallies[i]->value);

		ns += execution__works(
			      execution,
			      execution__task(execution, row->tallies[i]->key.task)->thread) ||
				      row->lock_type == LOCK_DISK
			      ? waited_ns
			      : waited_ns / 100;
	}
	return ns;
}

static int compare_rows(const void *left, const void *right, void *execution)
{
	const struct lock_row *a = *(void *const *)left, *b = *(void *const *)right;

	return ORDER_BY(COMPARE(waiting_of_workers(execution, b), waiting_of_workers(execution, a)),
			COMPARE(a, b));
}

/* A wait of unknown purpose may be for a lock. */
static void remove_rows(const struct diagnosis *diagnosis, struct scenario *scenario,
			const struct lock_row *const *rows, size_t count)
{
	for (const struct lock_row *const *row = rows; row < rows + count; row++) {
		for (size_t i = 0; i < (*row)->tally_count; i++) {
			u32 object = diagnosis__object_of(diagnosis, &(*row)->tallies[i]->key);

			scenario->is_removed[object] =
				object != NO_OBJECT &&
				windows__purpose_of(&diagnosis->replay.windows, object) !=
					PURPOSE_UNKNOWN;
		}
	}
}

/* I/O under a lock is that lock's, so it gains only as much as it would with the locks gone. */
static double gain_of(const struct diagnosis *diagnosis, const struct lock_row *const *rows,
		      size_t count)
{
	const struct replay *replay = &diagnosis->replay;
	AUTO_SCENARIO alone = replay__scenario(replay);
	AUTO_SCENARIO unlocked = replay__scenario(replay);

	remove_rows(diagnosis, &alone, rows, count);

	double gain_percent = diagnosis__gain(diagnosis, &alone);

	if (gain_percent < LEAST_GAIN_PERCENT)
		return gain_percent;
	diagnosis__remove_locks(diagnosis, &unlocked);

	double before_percent = diagnosis__gain(diagnosis, &unlocked);

	remove_rows(diagnosis, &unlocked, rows, count);

	double further_percent = diagnosis__gain(diagnosis, &unlocked) - before_percent;

	return MIN(gain_percent, further_percent);
}

static void add_rows(struct diagnosis *diagnosis, enum cause_kind kind,
		     const struct lock_row *const *rows, size_t count)
{
	struct scaling_cause *cause = diagnosis__add_cause(diagnosis, kind, rows[0]->name,
							   gain_of(diagnosis, rows, count));

	if (!cause)
		return;
	diagnosis__describe_waits(diagnosis, cause, rows[0]);
	cause->remedy =
		kind == CAUSE_OF_IO
			? "Threads wait for I/O here while CPUs are free, so do less of it, do it in larger pieces, or overlap it with other work."
			: "The program waits for its clients, so they limit it: use more connections, or have each send requests without waiting for the replies. More threads or CPUs will not help.";
}

void diagnosis__add_io_causes(struct diagnosis *diagnosis)
{
	struct execution *execution = &diagnosis->profile.execution;
	AUTO_FREE row_list for_clients = { 0 };
	AUTO_FREE row_list others = { 0 };

	vector__for_each(row, &diagnosis->locks.idle) {
		if (is_io(row) && percent_of(row->wait_total_ns, execution__wall_ns(execution)) >=
					  LEAST_GAIN_PERCENT) {
			row_list *list = waits_for_clients(diagnosis, row) ? &for_clients : &others;

			vector__push(list, row);
		}
	}
	vector__sort_with(&for_clients, compare_rows, execution);
	vector__sort_with(&others, compare_rows, execution);
	if (for_clients.count)
		add_rows(diagnosis, CAUSE_OF_TOO_LITTLE_LOAD, for_clients.items, for_clients.count);

	size_t earlier_causes = diagnosis->causes.count;

	for (size_t i = 0; i < MIN(others.count, (size_t)MOST_SUSPECTS); i++)
		add_rows(diagnosis, CAUSE_OF_IO, &others.items[i], 1);

	/* Where threads wait side by side, each wait gains nothing while the others remain. */
	if (diagnosis->causes.count == earlier_causes && others.count > 1)
		add_rows(diagnosis, CAUSE_OF_IO, others.items, others.count);
}
