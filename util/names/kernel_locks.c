// SPDX-License-Identifier: GPL-2.0-only
#include "names/kernel_locks.h"

#include "base/str.h"
#include "names/kernel_lock_types.h"
#include "names/lock_takers/takers.h"

/* The linker gathers sleeping locks and spinlocks between these marks. */
static const char *const locking_sections[][2] = {
	{ "__sched_text_start", "__sched_text_end" },
	{ "__lock_text_start", "__lock_text_end" },
};

/* The functions outside those sections that stand between a lock's caller and the tracepoint. */
static const char *const locking_prefixes[] = {
	"perf_trace_",
	"trace_contention_",
	"trace_lock_",
	"__traceiter_",
	"lock_contended",
	"do_raw_spin_",
	"do_raw_read_",
	"do_raw_write_",
	"queued_spin_",
	"pv_queued_spin_",
	"__raw_callee_save_",
	"raw_spin_rq_",
	"native_queued_spin_lock_slowpath",
	"__pv_queued_spin_lock_slowpath",
	"queued_read_lock_slowpath",
	"queued_write_lock_slowpath",
	"rwsem_down_",
	"__down_read",
	"__down_write",
	"down_read",
	"down_write",
	"percpu_rwsem_wait",
	"mmap_read_lock",
	"mmap_write_lock",
	"trace_contended_",
	"lock_release",
	"up_read",
	"up_write",
	"__up_read",
	"__up_write",
	"downgrade_write",
	"percpu_up_",
	"mmap_read_unlock",
	"mmap_write_unlock",
	"mmap_write_downgrade",
};

/*
 * The functions between a spinning lock's caller and the tracepoint. The rest of the locking code,
 * and the scheduler in its section, take spinlocks of their own.
 */
static const char *const spinning_prefixes[] = {
	"perf_trace_contention_",
	"perf_trace_lock",
	"perf_trace_run_bpf_",
	"trace_contention_",
	"trace_lock_",
	"__traceiter_",
	"lock_contended",
	"_raw_",
	"do_raw_",
	"queued_",
	"pv_queued_",
	"__pv_queued_",
	"native_queued_",
	"__raw_callee_save_",
	"_atomic_dec_and_",
	"atomic_dec_and_lock",
	"refcount_dec_and_lock",
};

/* Each has the prefixes of its locking functions, which tell the family if the event does not. */
static const struct lock_family {
	const char *name;
	enum lock_taking taking;
	const char *prefixes[4];
} families[] = {
	{ "spinlock",
	  TAKES_SPINLOCK,
	  { "_raw_spin_lock", "queued_spin_lock", "native_queued_spin_lock",
	    "__pv_queued_spin_lock" } },
	{ "rwlock",
	  TAKES_RWLOCK,
	  { "_raw_read_lock", "_raw_write_lock", "queued_read_lock", "queued_write_lock" } },
	{ "rwsem", TAKES_RWSEM, { "rwsem_down_", "down_read", "down_write" } },
	{ "mutex", TAKES_MUTEX, { "__mutex_lock", "mutex_lock" } },
	{ "semaphore", TAKES_SEMAPHORE, { "__down_common" } },
	{ "rt-mutex", TAKES_RT_MUTEX, { "rt_mutex_slowlock", "__rt_mutex_slowlock" } },
	{ "pcpu-sem", TAKES_PERCPU_RWSEM, { "__percpu_down_read", "percpu_down_write" } },
};

enum {
	LARGEST_IMAGE = 128 << 20 /* from the kernel's first instruction to its last variable */
};

enum lock_place {
	PLACE_UNKNOWN,
	PLACE_IMAGE,
	PLACE_HEAP,
};

struct named_stack_key {
	const struct stack *stack;
	u32 taking, place;
};

DEFINE_MAP(lock_names_by_stack, struct named_stack_key, const char *);

struct kernel_lock_cache {
	struct locking_section {
		u64 start, end;
	} sections[ARRAY_SIZE(locking_sections)];
	u64 image_start;	   /* 0 if it is not known */
	bool has_irqsave_function; /* some kernels inline it, and then no stack shows its use */
	struct taker_index takers;
	struct lock_names_by_stack names;
};

static struct kernel_lock_cache *cache_of(struct namer *namer)
{
	if (namer->kernel_locks)
		return namer->kernel_locks;

	struct kernel_lock_cache *cache = xcalloc(1, sizeof(*cache));
	struct dso *kernel = machine__kernel(namer->machine);
	u64 start, end;

	for (size_t i = 0; i < ARRAY_SIZE(locking_sections); i++) {
		if (dso__address_of(kernel, locking_sections[i][0], &start) &&
		    dso__address_of(kernel, locking_sections[i][1], &end))
			cache->sections[i] = (struct locking_section){ start, end };
	}
	if (dso__address_of(kernel, "_text", &start) || dso__address_of(kernel, "_stext", &start))
		cache->image_start = start;
	cache->has_irqsave_function = dso__address_of(kernel, "_raw_spin_lock_irqsave", &start);
	taker_index__init(&cache->takers);
	namer->kernel_locks = cache;
	return cache;
}

void kernel_lock_cache__delete(struct kernel_lock_cache *cache)
{
	if (!cache)
		return;
	taker_index__exit(&cache->takers);
	lock_names_by_stack__exit(&cache->names);
	free(cache);
}

static bool has_prefix(const struct symbol *function, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count && prefixes[i]; i++) {
		if (str__starts_with(function->raw_name, prefixes[i]))
			return true;
	}
	return false;
}

#define HAS_PREFIX(function, prefixes) has_prefix(function, prefixes, ARRAY_SIZE(prefixes))

static bool is_locking_code(const struct kernel_lock_cache *cache, const struct symbol *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(cache->sections); i++) {
		if (cache->sections[i].start <= function->start &&
		    function->start < cache->sections[i].end)
			return true;
	}
	return HAS_PREFIX(function, locking_prefixes);
}

/* Returns NULL for a frame without a symbol, and for one beyond the kernel's. */
static const struct symbol *function_at(struct namer *namer, const struct stack *stack, size_t i)
{
	if (i >= stack->kernel_depth)
		return NULL;
	return namer__frame(namer, stack->frames[i], CODE_FUNCTION).symbol;
}

size_t namer__kernel_lock_caller(struct namer *namer, const struct stack *stack, size_t skipped)
{
	const struct kernel_lock_cache *cache = cache_of(namer);
	bool has_symbols = false; /* without any, nothing tells the locking code apart */

	for (size_t i = 0; i < stack->kernel_depth; i++) {
		const struct symbol *function =
			namer__code(namer, stack->frames[i]->location, CODE_FUNCTION).symbol;

		has_symbols |= function != NULL;
		if (i >= skipped && (function ? !is_locking_code(cache, function) : has_symbols))
			return i;
	}
	return stack->kernel_depth;
}

static enum lock_taking taking_of_family(const char *family)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (!strcmp(families[i].name, family))
			return families[i].taking;
	}
	return TAKES_NOTHING;
}

static enum lock_taking taking_of_function(const struct symbol *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (HAS_PREFIX(function, families[i].prefixes))
			return families[i].taking;
	}
	return TAKES_NOTHING;
}

/* The call by which a lock's user entered the locking code. */
struct lock_call {
	size_t position; /* of the caller's frame */
	enum lock_taking taking;
	const char *entry; /* the locking function that it called, or "" if that has no frame */
};

static bool is_on_way_to_lock(const struct kernel_lock_cache *cache, const struct symbol *function,
			      enum lock_taking taking)
{
	if (taking == TAKES_SPINLOCK || taking == TAKES_RWLOCK)
		return HAS_PREFIX(function, spinning_prefixes);
	if (taker_index__lock(&cache->takers, function->raw_name, taking))
		return false; /* a wrapper of one lock, such as mmap_read_lock() */
	return is_locking_code(cache, function) || HAS_PREFIX(function, spinning_prefixes) ||
	       taking_of_function(function);
}

static struct lock_call find_call(struct namer *namer, const struct stack *stack,
				  enum lock_taking taking)
{
	struct lock_call call = { .taking = taking, .entry = "" };
	const struct symbol *function;

	while ((function = function_at(namer, stack, call.position)) &&
	       is_on_way_to_lock(namer->kernel_locks, function, call.taking)) {
		enum lock_taking shown = taking_of_function(function);

		/* The waiters for an rwlock queue up on a spinlock that is a part of it. */
		if (!call.taking || (call.taking == TAKES_SPINLOCK && shown == TAKES_RWLOCK))
			call.taking = shown;
		call.entry = function->raw_name;
		call.position++;
	}
	return call;
}

/*
 * spin_lock() and spin_lock_irq() may end in a tail call, and so leave no frame. But
 * spin_lock_irqsave() returns a value, so its frame is there whenever it was called.
 */
static const char *look_up(const struct kernel_lock_cache *cache, const struct symbol *caller,
			   struct lock_call call, enum lock_place place)
{
	bool is_spinlock = call.taking == TAKES_SPINLOCK;
	bool is_mutex = call.taking == TAKES_MUTEX;
	bool is_irqsave = strstr(call.entry, "_irqsave");
	const struct {
		bool applies;
		enum lock_taking taking;
	} clues[] = {
		{ true, call.taking },
		{ is_spinlock && is_irqsave, TAKES_SPINLOCK_IRQSAVE },
		{ is_spinlock && !is_irqsave && cache->has_irqsave_function,
		  TAKES_SPINLOCK_NO_IRQSAVE },
		{ !strcmp(call.entry, "_raw_spin_lock_irq"), TAKES_SPINLOCK_IRQ },
		{ !strcmp(call.entry, "_raw_spin_lock"), TAKES_SPINLOCK_PLAIN },
		{ is_spinlock && place == PLACE_IMAGE, TAKES_STATIC_SPINLOCK },
		{ is_spinlock && place == PLACE_HEAP, TAKES_HEAP_SPINLOCK },
		{ is_mutex && place == PLACE_IMAGE, TAKES_STATIC_MUTEX },
		{ is_mutex && place == PLACE_HEAP, TAKES_HEAP_MUTEX },
		{ call.taking == TAKES_RWSEM && strstr(call.entry, "_killable"),
		  TAKES_RWSEM_KILLABLE },
	};
	const char *lock = NULL;

	for (size_t i = 0; !lock && i < ARRAY_SIZE(clues); i++) {
		if (clues[i].applies)
			lock = taker_index__lock(&cache->takers, caller->raw_name, clues[i].taking);
	}
	return lock;
}

/* If @lock is a container's, the first frame outside the container's code may tell its owner. */
static const char *name_after_owner(struct namer *namer, const struct stack *stack, size_t position,
				    const char *lock)
{
	const struct taker_index *takers = &namer->kernel_locks->takers;
	enum lock_taking taking = lock_taking__of_container(lock);
	const struct symbol *function;

	while (taking && (function = function_at(namer, stack, position++))) {
		const char *own = taker_index__lock(takers, function->raw_name, TAKES_SPINLOCK);

		if (!own || strcmp(own, lock) != 0)
			return taker_index__lock(takers, function->raw_name, taking) ?: lock;
	}
	return lock;
}

static const char *name_by_stack(struct namer *namer, const struct stack *stack,
				 enum lock_taking taking, enum lock_place place)
{
	struct lock_call call = find_call(namer, stack, taking);
	const struct symbol *caller = function_at(namer, stack, call.position);

	if (!caller || !call.taking)
		return NULL;

	const char *lock =
		namer__kernel_lock_argument(namer, stack->frames[call.position], call.taking)
			?: look_up(namer->kernel_locks, caller, call, place);

	if (!lock)
		return NULL;
	return interner__string(&namer->texts, name_after_owner(namer, stack, call.position, lock));
}

/* A stock kernel's symbols don't say where its variables end, but other memory is far away. */
static enum lock_place place_of(struct namer *namer, u64 address)
{
	u64 start = cache_of(namer)->image_start;

	if (!start)
		return PLACE_UNKNOWN;
	return dso__address(machine__kernel(namer->machine), address) - start < LARGEST_IMAGE
		       ? PLACE_IMAGE
		       : PLACE_HEAP;
}

const char *namer__kernel_lock(struct namer *namer, u64 address, const char *family,
			       const struct stack *stack)
{
	const char *variable = namer__static_kernel_lock(namer, address);
	enum lock_taking taking = family ? taking_of_family(family) : TAKES_NOTHING;

	if (variable || !stack || (family && !taking))
		return variable;

	enum lock_place place = place_of(namer, address);
	bool is_new;
	const char **name = lock_names_by_stack__claim(
		&cache_of(namer)->names, (struct named_stack_key){ stack, taking, place }, &is_new);

	if (is_new)
		*name = name_by_stack(namer, stack, taking, place);
	return *name;
}
