// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tracer's allocators (see tracer.h). Each passes the call on to the next library that has it,
 * so any allocator works. For a site without quota, that is all it does.
 */
#include "record/tracer/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "record/tracer/launch.h"

#define OUT_OF_LINE __attribute__((noinline))

enum {
	BUCKETS = 1 << 16,
	BUCKET_SIZE = 4,

	/*
	 * A site's first blocks come with more of the stack, and its very first ones in any case.
	 */
	BLOCKS_WITH_LONG_STACK = 8,
	BLOCKS_ON_CREDIT = 2,
	SHORT_STACK = 128,
	LARGEST_DEBT = 4 << 20,
	ENTRY_COST = 200, /* in bytes of allowance, besides its own and for its end too */

	CLOCK_KIND_BITS = 3,
	PAGE = 4096,
	SMALLEST_THREAD_STACK = 16384,
};

struct tracer_channel *tracer_channel;

static _Atomic u8 no_quotas[SITES];
static _Atomic u8 *quotas = no_quotas;
static uintptr_t main_stack_top;

/*
 * A fork zeroes this page, and fork() then fills it in. A child that was made without fork() can't
 * learn its id, and is not traced. Where pages are larger, such a child passes for its parent.
 */
static struct {
	_Alignas(PAGE) u32 pid;
} process;

/* The traced blocks that have not been freed. */
static _Atomic u8 bucket_counts[BUCKETS];
static _Atomic uintptr_t buckets[BUCKETS][BUCKET_SIZE];

/* The depth of the stack tells the callers of a wrapper apart. This runs at every allocation. */
#define SITE(size)                                                                                \
	(((uintptr_t)__builtin_return_address(0) + (uintptr_t)__builtin_dwarf_cfa() + (size)*8) % \
	 SITES)

/* The registers of the caller, whose call this function took over by a tail call. */
#define CALLER                                                                          \
	((u64[]){ *(u64 *)__builtin_frame_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
		  (uintptr_t)__builtin_return_address(0) - 1 })

static inline bool has_quota(size_t site)
{
	return atomic_load_explicit(&quotas[site], memory_order_relaxed);
}

static inline size_t bucket_of(const void *block)
{
	return ((uintptr_t)block / 16 ^ (uintptr_t)block / PAGE / 256) % BUCKETS;
}

static bool replace_in_bucket(const void *block, uintptr_t old, uintptr_t new)
{
	_Atomic uintptr_t *slots = buckets[bucket_of(block)];

	for (size_t i = 0; i < BUCKET_SIZE; i++) {
		if (atomic_load_explicit(&slots[i], memory_order_relaxed) == old &&
		    atomic_compare_exchange_strong(&slots[i], &(uintptr_t){ old }, new)) {
			bucket_counts[bucket_of(block)] += new ? 1 : -1;
			return true;
		}
	}
	return false;
}

/* The C library keeps each thread's id, and the kernel's name for the thread's clock encodes it. */
static u32 own_tid(void)
{
	clockid_t clock = ~0;

	pthread_getcpuclockid(pthread_self(), &clock);
	return ~(u32)clock >> CLOCK_KIND_BITS;
}

static void note_own_pid(void)
{
	process.pid = own_tid();
}

/* Writes @entry, unless the ring would then hold more than @most words. */
static bool send(struct tracer_entry *entry, u64 most)
{
	struct tracer_channel *channel = tracer_channel;
	const u64 *words = (const u64 *)entry;
	u64 head = channel->head;
	struct timespec now;

	do {
		if ((s64)(head + entry->words - channel->tail) > (s64)most)
			return false;
	} while (!atomic_compare_exchange_weak(&channel->head, &head, head + entry->words));

	/* The exact clock reads the TSC, or on some machines makes a system call. */
	clock_gettime(is_sandboxed ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC, &now);
	entry->time = (u64)now.tv_sec * NS_PER_SECOND + (u64)now.tv_nsec;
	entry->pid = process.pid;
	entry->tid = own_tid();
	for (u64 i = 1; i < entry->words; i++)
		atomic_store_explicit(&channel->ring[(head + i) % RING_WORDS], words[i],
				      memory_order_relaxed);
	atomic_store_explicit(&channel->ring[head % RING_WORDS], entry->words,
			      memory_order_release);
	return true;
}

/* A coroutine's stack may end at any page. A thread's ends at its descriptor. */
static size_t readable_stack(uintptr_t sp)
{
	uintptr_t to_top = MIN((uintptr_t)pthread_self() - sp, main_stack_top - sp);

	return to_top < SMALLEST_THREAD_STACK ? to_top : PAGE - sp % PAGE;
}

static void trace_allocation(size_t site, void *block, size_t size, const u64 *caller)
{
	u8 quota = quotas[site];
	s64 allowance = tracer_channel->allowance;
	int earlier = SITE_QUOTA - quota;
	struct tracer_entry entry;

	if (!block || !size || !quota || !process.pid)
		return;
	quota = allowance > (earlier < BLOCKS_ON_CREDIT ? -LARGEST_DEBT : 0) ? quota : 0;
	quotas[site] = quota ? quota - 1 : 0;
	if (!quota || !replace_in_bucket(block, 0, (uintptr_t)block))
		return;

	size_t wanted = earlier < BLOCKS_WITH_LONG_STACK ? LONGEST_TRACED_STACK : SHORT_STACK;
	size_t stack_size = MIN(wanted, readable_stack(caller[1]));

	entry.words = TRACER_ENTRY_WORDS + stack_size / sizeof(u64);
	entry.address = (uintptr_t)block;
	entry.size = size;
	memcpy(entry.registers, caller, sizeof(entry.registers));
	memcpy(entry.stack, (const void *)caller[1], stack_size);
	tracer_channel->allowance -= (s64)stack_size + ENTRY_COST;

	/* Half of the ring is kept for the ends of blocks, without which reports would be wrong. */
	if (!send(&entry, RING_WORDS / 2))
		replace_in_bucket(block, (uintptr_t)block, 0);
}

OUT_OF_LINE static void trace_free(void *block)
{
	struct tracer_entry entry;

	if (!block || !replace_in_bucket(block, (uintptr_t)block, 0) || !process.pid)
		return;
	memset(&entry, 0, TRACER_ENTRY_WORDS * sizeof(u64));
	entry.words = TRACER_ENTRY_WORDS;
	entry.address = (uintptr_t)block;
	if (!send(&entry, RING_WORDS))
		tracer_channel->has_lost_free = true;
}

static inline bool may_be_traced(const void *block)
{
	return atomic_load_explicit(&bucket_counts[bucket_of(block)], memory_order_relaxed);
}

/* Every allocator takes up to three words, and ignores those that it has no use for. */
typedef void *allocator(size_t first, size_t second, size_t third);

/* Defines the allocator @name, whose block has @size bytes. Both of its paths are tail calls. */
#define ALLOCATOR(name, size)                                                             \
	OUT_OF_LINE static void *traced_##name(size_t first, size_t second, size_t third) \
	{                                                                                 \
		void *block = NEXT(allocator, #name)(first, second, third);               \
                                                                                          \
		trace_allocation(SITE(size), block, size, CALLER);                        \
		return block;                                                             \
	}                                                                                 \
                                                                                          \
	static allocator *next_##name = traced_##name;                                    \
	EXPORTED allocator hook_##name __asm__(#name);                                    \
	void *hook_##name(size_t first, size_t second, size_t third)                      \
	{                                                                                 \
		if (unlikely(has_quota(SITE(size))))                                      \
			return traced_##name(first, second, third);                       \
		return next_##name(first, second, third);                                 \
	}

#define DEALLOCATOR(name)                                                                 \
	OUT_OF_LINE static void *traced_##name(size_t block, size_t second, size_t third) \
	{                                                                                 \
		trace_free((void *)block);                                                \
		return NEXT(allocator, #name)(block, second, third);                      \
	}                                                                                 \
                                                                                          \
	static allocator *next_##name = traced_##name;                                    \
	EXPORTED allocator hook_##name __asm__(#name);                                    \
	void *hook_##name(size_t block, size_t second, size_t third)                      \
	{                                                                                 \
		if (unlikely(may_be_traced((void *)block)))                               \
			return traced_##name(block, second, third);                       \
		return next_##name(block, second, third);                                 \
	}

/* clang-format off */
#define C_FUNCTIONS(allocates, frees) \
	allocates(malloc, first) allocates(calloc, first * second) \
	allocates(aligned_alloc, second) allocates(memalign, second) \
	frees(free)

/* These are new and new[], and delete and delete[], with their sizes, alignments and nothrow. */
#define CPP_FUNCTIONS(allocates, frees) \
	allocates(_Znwm, first) allocates(_ZnwmSt11align_val_t, first) \
	allocates(_Znam, first) allocates(_ZnamSt11align_val_t, first) \
	frees(_ZdlPv) frees(_ZdlPvm) frees(_ZdlPvSt11align_val_t) frees(_ZdlPvmSt11align_val_t) \
	frees(_ZdaPv) frees(_ZdaPvm) frees(_ZdaPvSt11align_val_t) frees(_ZdaPvmSt11align_val_t)
/* clang-format on */

#ifdef WITH_OPERATOR_NEW
#define FUNCTIONS(allocates, frees) C_FUNCTIONS(allocates, frees) CPP_FUNCTIONS(allocates, frees)
#else
#define FUNCTIONS C_FUNCTIONS
#endif

FUNCTIONS(ALLOCATOR, DEALLOCATOR)

OUT_OF_LINE static void *traced_realloc(size_t old, size_t size, size_t unused)
{
	trace_free((void *)old);

	void *block = NEXT(allocator, "realloc")(old, size, unused);

	trace_allocation(SITE(size), block, size, CALLER);
	return block;
}

static allocator *next_realloc = traced_realloc;
EXPORTED allocator hook_realloc __asm__("realloc");
void *hook_realloc(size_t old, size_t size, size_t unused)
{
	if (unlikely(may_be_traced((void *)old) || has_quota(SITE(size))))
		return traced_realloc(old, size, unused);
	return next_realloc(old, size, unused);
}

typedef int aligner(void **block, size_t alignment, size_t size);

OUT_OF_LINE static int traced_posix_memalign(void **block, size_t alignment, size_t size)
{
	int errnum = NEXT(aligner, "posix_memalign")(block, alignment, size);

	if (!errnum)
		trace_allocation(SITE(size), *block, size, CALLER);
	return errnum;
}

static aligner *next_posix_memalign = traced_posix_memalign;
EXPORTED aligner hook_posix_memalign __asm__("posix_memalign");
int hook_posix_memalign(void **block, size_t alignment, size_t size)
{
	if (unlikely(has_quota(SITE(size))))
		return traced_posix_memalign(block, alignment, size);
	return next_posix_memalign(block, alignment, size);
}

#define FIND_NEXT(name, ...) next_##name = dlsym(RTLD_NEXT, #name) ?: next_##name;

/* The linker makes this run before every other constructor, so that none sees the variables. */
__attribute__((constructor)) static void start(int count UNUSED, char **arguments,
					       char **environment)
{
	const char *path = tracer__remove_from_environment(environment);
	int errnum = errno, fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

	FUNCTIONS(FIND_NEXT, FIND_NEXT)
	FIND_NEXT(realloc)
	FIND_NEXT(posix_memalign)
	children__start();
	sandbox__start();
	note_own_pid();
	if (getpagesize() == PAGE) /* A larger page would hold other variables too. */
		madvise(&process, sizeof(process), MADV_WIPEONFORK);
	pthread_atfork(NULL, NULL, note_own_pid);
	main_stack_top = (uintptr_t)arguments;
	if (fd >= 0) {
		void *memory = mmap(NULL, sizeof(*tracer_channel), PROT_READ | PROT_WRITE,
				    MAP_SHARED, fd, 0);

		close(fd);
		tracer_channel = memory == MAP_FAILED ? NULL : memory;
		quotas = tracer_channel ? tracer_channel->quotas : no_quotas;
	}
	errno = errnum;
}
