// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads take spinlocks as fast as they can, but each takes only its own, so neither ever waits.
 * The mode `held` is the contrast: a thread spins for a lock whose word holds a large number.
 *
 * Usage: free-spinlocks exchange|compare|hinted|pthread|held
 */
#include "harness.h"

enum {
	RUN_NS = 100000000,
	BATCH = 100000,
	LARGE_ID = 123456, /* the recorder does not keep such a value of a register */
};

static struct slot {
	_Alignas(128) atomic_int busy;
	pthread_spinlock_t lock;
	long uses;
} slots[2];

static void (*use)(struct slot *slot);

FRAME static void use_exchange(struct slot *slot)
{
	while (atomic_exchange(&slot->busy, 1))
		;
	slot->uses++;
	atomic_store_explicit(&slot->busy, 0, memory_order_release);
}

FRAME static void use_compare(struct slot *slot)
{
	while (!atomic_compare_exchange_strong(&slot->busy, &(int){ 0 }, 1))
		;
	slot->uses++;
	atomic_store_explicit(&slot->busy, 0, memory_order_release);
}

FRAME static void use_hinted(struct slot *slot)
{
	while (atomic_exchange(&slot->busy, 1)) {
		while (slot->busy) {
#ifdef __x86_64__
			__asm__ volatile("pause");
#else
			__asm__ volatile("yield");
#endif
		}
	}
	slot->uses++;
	atomic_store_explicit(&slot->busy, 0, memory_order_release);
}

FRAME static void use_pthread(struct slot *slot)
{
	pthread_spin_lock(&slot->lock);
	slot->uses++;
	pthread_spin_unlock(&slot->lock);
}

static void *use_own_slot(void *number)
{
	struct slot *slot = &slots[*(int *)number];

	pthread_spin_init(&slot->lock, PTHREAD_PROCESS_PRIVATE);
	for (long end = now() + RUN_NS; now() < end;) {
		for (int i = 0; i < BATCH; i++)
			use(slot);
	}
	return NULL;
}

FRAME static void *spin(void *unused)
{
	while (atomic_exchange(&slots[0].busy, LARGE_ID))
		;
	return unused;
}

static void run_held(void)
{
	pthread_t thread;

	slots[0].busy = LARGE_ID;
	check(!pthread_create(&thread, NULL, spin, NULL), "pthread_create");
	usleep(RUN_NS / 1000);
	slots[0].busy = 0;
	pthread_join(thread, NULL);
}

#define DEFINE_MODE(name)                     \
	static void run_##name(void)          \
	{                                     \
		use = use_##name;             \
		run_threads(2, use_own_slot); \
	}

DEFINE_MODE(exchange)
DEFINE_MODE(compare)
DEFINE_MODE(hinted)
DEFINE_MODE(pthread)

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "exchange", run_exchange },
		{ "compare", run_compare },
		{ "hinted", run_hinted },
		{ "pthread", run_pthread },
		{ "held", run_held },
		{ 0 },
	};

	run_mode(modes, argc, argv);
	return 0;
}
