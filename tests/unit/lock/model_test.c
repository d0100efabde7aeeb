// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random threads take random locks, on CPUs whose rings overflow now and then. A simulation knows
 * every true wait and who held the lock during it; the report must agree on all that it counts.
 */
#include "lock/summary.h"
#include "tests/unit/support/lock_events.h"
#include "tests/unit/support/opened.h"

enum {
	THREADS = 6,
	LOCKS = 3,
	CPUS = 3,
	STEPS = 1500,
	FIRST_TID = 100,
	MOST_BEGINS = 4,
};

enum thread_state {
	RUNNING,
	WAITING,
	HOLDING,
};

struct true_wait {
	u32 lock;
	u64 begins[MOST_BEGINS]; /* a mutex may begin again; 0 after the last */
	u64 until;
	bool has_failed;
	u64 held_by[THREADS];
};

struct world {
	struct recording *recording;
	u64 seed, time;
	bool is_lockdep, is_lossy;
	struct {
		enum thread_state state;
		u32 lock;
		struct true_wait wait;
		u64 cut; /* how far its wait has been charged */
	} threads[THREADS];
	struct {
		bool is_held;
		u64 inherited_at; /* when a waiter got it, or 0 */
	} locks[LOCKS];
	struct {
		u64 last_time;
		u32 to_lose, lost;
	} rings[CPUS];
	VECTOR(struct true_wait) waits;
	VECTOR(struct gap) gaps;
};

static u64 address_of(u32 lock)
{
	return 0x1000 + 64 * (u64)lock;
}

static void close_gap(struct world *world, u32 cpu)
{
	if (!world->rings[cpu].lost)
		return;
	recording__lost(world->recording, .cpu = cpu, .time = world->time,
			.count = world->rings[cpu].lost);
	vector__push(&world->gaps, (struct gap){ world->rings[cpu].last_time, world->time });
	world->rings[cpu].lost = 0;
}

static void emit(struct world *world, u32 event, u32 thread, s32 value)
{
	u32 cpu = seed__draw(&world->seed, CPUS);

	world->time += 1 + seed__draw(&world->seed, 1000);
	if (world->is_lossy && !seed__draw(&world->seed, 150))
		world->rings[cpu].to_lose = 1 + seed__draw(&world->seed, 10);
	if (world->rings[cpu].to_lose) {
		world->rings[cpu].to_lose--;
		world->rings[cpu].lost++;
		return;
	}
	close_gap(world, cpu);
	world->rings[cpu].last_time = world->time;
	recording__lock_event(world->recording, event, world->time, FIRST_TID + thread, cpu,
			      address_of(world->threads[thread].lock), .value = value);
}

static bool has_waiters(const struct world *world, u32 lock)
{
	for (u32 i = 0; i < THREADS; i++) {
		if (world->threads[i].state == WAITING && world->threads[i].lock == lock)
			return true;
	}
	return false;
}

static void request(struct world *world, u32 thread)
{
	u32 lock = world->threads[thread].lock = seed__draw(&world->seed, LOCKS);

	if (world->is_lockdep)
		emit(world, ACQUIRE, thread, 0);
	if (world->locks[lock].is_held) {
		emit(world, world->is_lockdep ? CONTENDED : BEGIN, thread, AS_MUTEX);
		world->threads[thread].state = WAITING;
		world->threads[thread].wait = (struct true_wait){ lock, .begins = { world->time } };
		world->threads[thread].cut = world->time;
		return;
	}
	if (world->is_lockdep)
		emit(world, ACQUIRED, thread, 0);
	world->locks[lock] = (typeof(world->locks[lock])){ .is_held = true };
	world->threads[thread].state = HOLDING;
}

static void go_on_waiting(struct world *world, u32 thread)
{
	struct true_wait *wait = &world->threads[thread].wait;

	wait->has_failed = world->locks[wait->lock].is_held;
	if (wait->has_failed && seed__draw(&world->seed, 20)) {
		size_t begins = PARTITION_POINT(i, MOST_BEGINS, wait->begins[i]);

		if (!world->is_lockdep && begins < MOST_BEGINS && !seed__draw(&world->seed, 4)) {
			emit(world, BEGIN, thread, AS_MUTEX | AS_SPINLOCK);
			wait->begins[begins] = world->time;
		}
		return;
	}
	if (world->is_lockdep)
		emit(world, wait->has_failed ? RELEASE : ACQUIRED, thread, 0);
	else
		emit(world, END, thread, wait->has_failed ? -4 : 0);
	wait->until = world->time;
	vector__push(&world->waits, *wait);
	world->threads[thread].state = wait->has_failed ? RUNNING : HOLDING;
	if (!wait->has_failed)
		world->locks[wait->lock] = (typeof(world->locks[0])){ true, world->time };
}

static void release(struct world *world, u32 thread)
{
	u32 lock = world->threads[thread].lock;

	if (world->is_lockdep || has_waiters(world, lock))
		emit(world, world->is_lockdep ? RELEASE : CONTENDED_RELEASE, thread, 0);
	for (u32 i = 0; i < THREADS; i++) {
		if (world->threads[i].state != WAITING || world->threads[i].lock != lock)
			continue;
		world->threads[i].wait.held_by[thread] +=
			world->time - MAX(world->threads[i].cut, world->locks[lock].inherited_at);
		world->threads[i].cut = world->time;
	}
	world->locks[lock].is_held = false;
	world->threads[thread].state = RUNNING;
}

static void simulate(struct world *world)
{
	static void (*const moves[])(struct world *, u32) = {
		[RUNNING] = request,
		[WAITING] = go_on_waiting,
		[HOLDING] = release,
	};

	(world->is_lockdep ? recording__lockdep_events
			   : recording__contention_events)(world->recording);
	for (int step = 0; step < STEPS; step++) {
		u32 thread = seed__draw(&world->seed, THREADS);

		moves[world->threads[thread].state](world, thread);
	}
	world->time++;
	for (u32 cpu = 0; cpu < CPUS; cpu++)
		close_gap(world, cpu);
}

/* What can be known of a wait: from the first of its begins after which nothing was lost. */
static u64 known_length(const struct world *world, const struct true_wait *wait)
{
	for (size_t i = 0; !wait->has_failed && i < MOST_BEGINS && wait->begins[i]; i++) {
		bool is_clear = true;

		vector__for_each(gap, &world->gaps)
			is_clear &= wait->until <= gap->from || gap->until <= wait->begins[i];
		if (is_clear)
			return wait->until - wait->begins[i];
	}
	return 0;
}

static int compare_lengths(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

static void assert_near(u64 actual, u64 expected)
{
	assert_between(actual, expected - expected / 100, expected + expected / 100);
}

static void assert_lock_matches(const struct world *world, const struct lock_row *row)
{
	AUTO_VECTOR(u64) lengths = { 0 };
	u64 total = 0;

	vector__for_each(wait, &world->waits) {
		if (address_of(wait->lock) == row->address && known_length(world, wait)) {
			vector__push(&lengths, known_length(world, wait));
			total += known_length(world, wait);
		}
	}
	vector__sort(&lengths, compare_lengths);
	assert_int_equal(row->contended, lengths.count);
	assert_int_equal(row->wait_total_ns, total);
	if (!lengths.count)
		return;
	assert_int_equal(row->wait_min_ns, lengths.items[0]);
	assert_int_equal(row->wait_max_ns, *vector__last(&lengths));
	assert_near(row->wait_p50_ns, lengths.items[(lengths.count + 1) / 2 - 1]);
	assert_near(row->wait_p99_ns, lengths.items[(lengths.count * 99 + 99) / 100 - 1]);
}

static void assert_holders_match(const struct world *world, const lock_rows *holders)
{
	u64 charged = 0, waited = 0;

	vector__for_each(row, holders) {
		u64 held = 0;

		charged += row->wait_total_ns;
		if (row->tid == CELL_ABSENT || world->is_lossy)
			continue;
		vector__for_each(wait, &world->waits)
			held += wait->has_failed ? 0 : wait->held_by[row->tid - FIRST_TID];
		assert_int_equal(row->wait_total_ns, held);
	}
	vector__for_each(wait, &world->waits)
		waited += known_length(world, wait);
	assert_int_equal(charged, waited);
}

static void check(u64 seed, bool is_lockdep, bool is_lossy)
{
	AUTO_RECORDING *recording = recording__new();
	struct world world = { recording, seed, .is_lockdep = is_lockdep, .is_lossy = is_lossy };

	simulate(&world);
	OPEN_SESSION(session, recording, 2);
	GUARD(lock_profile__exit) struct lock_profile profile = { 0 };

	assert_succeeds(
		lock_profile__collect(&profile, session_input, &(struct execution_options){ 0 }));
	assert_int_equal(profile.totals.outcomes[WAIT_BROKEN], 0);

	GUARD(lock_summary__exit) struct lock_summary locks, holders;

	lock_summary__init(&locks, &profile, &(struct lock_summary_options){ 0 });
	lock_summary__init(&holders, &profile,
			   &(struct lock_summary_options){ .grouping = GROUP_BY_HOLDER });
	assert_int_equal(locks.rows.count, LOCKS);
	vector__for_each(row, &locks.rows)
		assert_lock_matches(&world, row);
	assert_holders_match(&world, &holders.rows);
	vector__exit(&world.waits);
	vector__exit(&world.gaps);
}

TEST(waits_and_holders_are_exact_without_losses)
{
	for (u64 seed = 1; seed <= 40; seed++)
		check(seed, seed % 2, false);
}

TEST(with_losses_just_the_waits_clear_of_every_gap_are_counted)
{
	for (u64 seed = 1; seed <= 100; seed++)
		check(seed, seed % 2, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_and_holders_are_exact_without_losses),
		cmocka_unit_test(with_losses_just_the_waits_clear_of_every_gap_are_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
