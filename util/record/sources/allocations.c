// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/allocations.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "data/c2c_events.h"
#include "record/clock.h"
#include "record/registers.h"
#include "record/tracer/launch.h"
#include "symbol/dso.h"

_Static_assert(SHARED_CLOCK == CLOCK_MONOTONIC, "the tracer stamps its entries with this clock");

enum {
	LARGEST_ALLOWANCE = 2 << 20,
	ALLOWANCE_PER_MS = 300,
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @name is being declared */
#define EMBED(name, path)                                                       \
	extern const char name[], name##_end[];                                 \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name \
		"_end:\n.popsection")
/* NOLINTEND(bugprone-macro-parentheses) */

EMBED(plain_tracer, TRACER_LIBRARY "-plain.so");
EMBED(tracer_with_new, TRACER_LIBRARY "-new.so");

struct allocation_source {
	int fds[TRACER_BUILDS + 1]; /* the last is the channel's */
	struct tracer_channel *channel;
	void *environment;
	u32 event;	 /* its position among the events */
	u64 latest_time; /* of any entry */
	u64 renewal_time;
	u64 renewed_head; /* where the ring stood when the quotas were last filled */
};

static void allocation_source__delete(void *state)
{
	struct allocation_source *source = state;

	/* Programs that outlive the recording go on without tracing. */
	if (source->channel) {
		memset((void *)source->channel->quotas, 0, sizeof(source->channel->quotas));
		munmap(source->channel, sizeof(*source->channel));
	}
	for (size_t i = 0; i < ARRAY_SIZE(source->fds); i++)
		file__close(&source->fds[i]);
	free(source->environment);
	free(source);
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings UNUSED,
				struct notes *notes UNUSED)
{
	((struct allocation_source *)state)->event = event_list__add_synthesized(
		events, ALLOCATION_EVENT, registers__for_unwinding(), LONGEST_TRACED_STACK);
	return NULL;
}

/* A report needs the tracer's unwind tables, to follow a stack through it. */
static void hold_tracers(void *state, const struct source_context *context)
{
	const struct allocation_source *source = state;

	for (size_t build = 0; build < TRACER_BUILDS; build++) {
		AUTO_FREE char *path = file__descriptor_path(source->fds[build]);

		held_files__add(context->held_files, path, TRACER_PATH);
	}
}

/*
 * The program can write anything into the ring, so a length that makes no sense ends the reading.
 */
static bool take_entry(struct tracer_channel *channel, struct tracer_entry *entry)
{
	u64 tail = channel->tail, count = channel->ring[tail % RING_WORDS], *words = (u64 *)entry;

	if (count < TRACER_ENTRY_WORDS || count > sizeof(*entry) / sizeof(u64))
		return false;
	for (u64 i = 0; i < count; i++) {
		_Atomic u64 *word = &channel->ring[(tail + i) % RING_WORDS];

		words[i] = atomic_load_explicit(word, memory_order_relaxed);
		atomic_store_explicit(word, 0, memory_order_relaxed);
	}
	entry->words = count;
	channel->tail = tail + count;
	return true;
}

static void write_sample(struct allocation_source *source, const struct source_context *context,
			 const struct tracer_entry *entry)
{
	const struct allocation_payload payload = { entry->size != 0, entry->size };

	/* The ring's order is the true one, where a sandboxed program's clock lags behind. */
	source->latest_time = MAX(source->latest_time, entry->time);
	source_context__add_sample(
		context, source->event,
		(struct made_sample){
			.pid = entry->pid,
			.tid = entry->tid,
			.time = source->latest_time,
			.ip = entry->registers[ARRAY_SIZE(entry->registers) - 1],
			.address = entry->address,
			.payload = &payload,
			.payload_size = sizeof(payload),
			.registers = entry->registers,
			.stack = entry->stack,
			.stack_size = (entry->words - TRACER_ENTRY_WORDS) * sizeof(u64),
		});
}

static void renew(struct allocation_source *source, u64 now)
{
	struct tracer_channel *channel = source->channel;
	s64 earned = (s64)((now - source->renewal_time) * ALLOWANCE_PER_MS / 1000000);

	channel->allowance += MIN(earned, LARGEST_ALLOWANCE - channel->allowance);
	source->renewal_time = now;
	if (channel->allowance <= LARGEST_ALLOWANCE / 2 || channel->head == source->renewed_head)
		return;
	source->renewed_head = channel->head;
	memset((void *)channel->quotas, SITE_QUOTA, sizeof(channel->quotas));
}

static u64 poll_channel(void *state, const struct source_context *context, bool is_last)
{
	struct allocation_source *source = state;
	struct tracer_entry entry;

	for (size_t taken = 0; taken < RING_WORDS && take_entry(source->channel, &entry);
	     taken += entry.words)
		write_sample(source, context, &entry);
	renew(source, clock__read(SHARED_CLOCK));
	if (is_last && source->channel->has_lost_free)
		notes__warn(
			context->notes,
			"some blocks were freed unseen, so a finding may name the wrong allocation");
	return UINT64_MAX;
}

/* Other processes reach a file in memory through this process's descriptor. */
static bool make_file(int *fd, char *path, const char *bytes, size_t size)
{
	*fd = memfd_create(TRACER_FILE_NAME, MFD_CLOEXEC);
	snprintf(path, CHANNEL_PATH_SIZE, "/proc/%d/fd/%d", getpid(), *fd);
	return *fd >= 0 &&
	       (bytes ? file__write_all(*fd, bytes, size) : !ftruncate(*fd, (off_t)size));
}

static bool may_execute(int fd)
{
	void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	return code != MAP_FAILED && !munmap(code, 1);
}

static bool open_channel(struct allocation_source *source)
{
	char path[CHANNEL_PATH_SIZE];
	int *fds = source->fds;

	if (!make_file(&fds[TRACER_BUILDS], path, NULL, sizeof(*source->channel)))
		return false;

	struct tracer_channel *channel = mmap(NULL, sizeof(*channel), PROT_READ | PROT_WRITE,
					      MAP_SHARED, fds[TRACER_BUILDS], 0);

	if (channel == MAP_FAILED)
		return false;
	source->channel = channel;
	memcpy(channel->path, path, sizeof(path));
	channel->filters = tracer__count_filters();
	channel->allowance = LARGEST_ALLOWANCE;
	memset((void *)channel->quotas, SITE_QUOTA, sizeof(channel->quotas));
	return make_file(&fds[TRACER_PLAIN], channel->libraries[TRACER_PLAIN], plain_tracer,
			 (size_t)(plain_tracer_end - plain_tracer)) &&
	       make_file(&fds[TRACER_WITH_NEW], channel->libraries[TRACER_WITH_NEW],
			 tracer_with_new, (size_t)(tracer_with_new_end - tracer_with_new)) &&
	       may_execute(fds[TRACER_PLAIN]);
}

/* Under a limit on the size of files, making one in memory would raise SIGXFSZ. */
static bool has_room_for_channel(void)
{
	struct rlimit most;

	return !getrlimit(RLIMIT_FSIZE, &most) && most.rlim_cur >= sizeof(struct tracer_channel);
}

void source_list__add_allocations(source_list *sources, struct record_settings *settings,
				  struct notes *notes)
{
	if (!settings->command || record_settings__attaches(settings))
		return;

	struct allocation_source *source = xmalloc(sizeof(*source));
	enum tracer_build build = TRACER_NONE;

	*source = (struct allocation_source){ { -1, -1, -1 },
					      .renewal_time = clock__read(SHARED_CLOCK) };
	if (has_room_for_channel() && open_channel(source))
		build = tracer__choose_build(source->channel, settings->command[0], true, environ);
	if (build == TRACER_NONE) {
		notes__detail(
			notes,
			"%s can't load the allocation tracer, which needs a dynamic glibc, and no sanitizer or setuid bit",
			settings->command[0]);
		allocation_source__delete(source);
		return;
	}
	source->environment = xmalloc(tracer__environment_size(environ));
	settings->launch.environment =
		tracer__add_to_environment(source->channel, build, environ, source->environment);
	vector__push(sources, (struct record_source){ source, .add_events = add_events,
						      .start = hold_tracers, .poll = poll_channel,
						      .release = allocation_source__delete });
}
