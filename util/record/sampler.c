// SPDX-License-Identifier: GPL-2.0-only
#include "record/sampler.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <internal/evsel.h>
#include <internal/xyarray.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>

#include "data/format.h"

enum {
	MOST_CPU_DIGITS = 4,
	LONGEST_READING = 16 << 10, /* the kernel refuses a group that would need more */
};

/* The public interface has neither descriptors nor more than one group, hence the inner headers. */
struct sampler {
	struct perf_evsel *evsel;
};

static int say_nothing(enum libperf_print_level level UNUSED, const char *format UNUSED,
		       va_list values UNUSED)
{
	return 0;
}

static void put_cpus(struct perf_cpu_map **map)
{
	perf_cpu_map__put(*map);
}

#define AUTO_CPU_MAP GUARD(put_cpus) struct perf_cpu_map

/* libperf would spell out a range of any length, and reads "" as a CPU of its own. */
static bool is_modest(const char *list)
{
	if (!isdigit(*list))
		return false;
	for (; *list; list++) {
		if (strspn(list, "0123456789") > MOST_CPU_DIGITS)
			return false;
	}
	return true;
}

bool cpu_list__add_online(cpu_list *cpus, const char *wanted, const char *covered)
{
	if ((wanted && !is_modest(wanted)) || (covered && !is_modest(covered)))
		return false;
	libperf_init(say_nothing);

	AUTO_CPU_MAP *online = perf_cpu_map__new(NULL);
	AUTO_CPU_MAP *first = perf_cpu_map__new(wanted);
	AUTO_CPU_MAP *second = perf_cpu_map__new(covered);

	if (!online || !first || !second)
		return false;
	for (int i = 0; i < perf_cpu_map__nr(online); i++) {
		struct perf_cpu cpu = perf_cpu_map__cpu(online, i);

		if (perf_cpu_map__has(first, cpu) && perf_cpu_map__has(second, cpu))
			vector__push(cpus, (u32)cpu.cpu);
	}
	return true;
}

static struct perf_cpu_map *make_cpu_map(const cpu_list *cpus)
{
	AUTO_STRBUF list = { 0 };

	vector__for_each(cpu, cpus)
		strbuf__printf(&list, "%s%u", list.length ? "," : "", *cpu);
	return must_allocate(perf_cpu_map__new(strbuf__text(&list)));
}

int sampler__open(struct sampler **opened, const struct perf_event_attr *attr, pid_t tid,
		  const cpu_list *cpus, const struct sampler *leader)
{
	struct perf_event_attr copy = *attr;

	libperf_init(say_nothing);

	AUTO_CPU_MAP *cpu_map = make_cpu_map(cpus);
	struct perf_thread_map *thread = must_allocate(perf_thread_map__new_dummy());
	struct perf_evsel *evsel = must_allocate(perf_evsel__new(&copy));

	perf_thread_map__set_pid(thread, 0, tid);
	if (leader)
		evsel->leader = leader->evsel;

	int errnum = -perf_evsel__open(evsel, cpu_map, thread);

	perf_thread_map__put(thread);
	if (errnum) {
		perf_evsel__delete(evsel);
		return errnum;
	}
	*opened = xmalloc(sizeof(**opened));
	(*opened)->evsel = evsel;
	return 0;
}

/* libperf passes no flags to the kernel, so it only keeps these descriptors. */
int sampler__open_in_cgroup(struct sampler **opened, const struct perf_event_attr *attr, int cgroup,
			    const cpu_list *cpus, const struct sampler *leader)
{
	struct perf_event_attr copy = *attr;
	struct sampler *sampler = xmalloc(sizeof(*sampler));

	sampler->evsel = must_allocate(perf_evsel__new(&copy));
	if (perf_evsel__alloc_fd(sampler->evsel, (int)cpus->count, 1))
		out_of_memory();
	for (size_t place = 0; place < cpus->count; place++) {
		int *fd = xyarray__entry(sampler->evsel->fd, place, 0);

		*fd = (int)syscall(SYS_perf_event_open, &copy, cgroup, cpus->items[place],
				   leader ? sampler__fd(leader, place) : -1,
				   PERF_FLAG_PID_CGROUP | PERF_FLAG_FD_CLOEXEC);
		if (*fd < 0) {
			int errnum = errno;

			sampler__close(sampler);
			return errnum;
		}
	}
	*opened = sampler;
	return 0;
}

void sampler__close(struct sampler *sampler)
{
	if (!sampler)
		return;
	perf_evsel__munmap(sampler->evsel);
	perf_evsel__close(sampler->evsel);
	perf_evsel__delete(sampler->evsel);
	free(sampler);
}

int sampler__fd(const struct sampler *sampler, size_t place)
{
	const int *fd = xyarray__entry(sampler->evsel->fd, place, 0);

	return fd ? *fd : -1;
}

/*
 * This goes to the kernel, as libperf can't read a group that it did not build. A group can't be
 * read while a child that inherited it is exiting, which takes microseconds.
 */
void sampler__read(const struct sampler *sampler, size_t place, struct strbuf *reading)
{
	enum {
		MOST_ATTEMPTS = 100,
		RETRY_PAUSE_US = 100
	};

	strbuf__truncate(reading, 0);

	void *room = strbuf__extend(reading, LONGEST_READING);
	ssize_t size;

	for (int attempts = 1;
	     (size = read(sampler__fd(sampler, place), room, LONGEST_READING)) < 0 &&
	     errno == ECHILD && attempts < MOST_ATTEMPTS;
	     attempts++)
		usleep(RETRY_PAUSE_US);
	strbuf__truncate(reading, size < 0 ? 0 : (size_t)size);
}

/* A reading ends with each member's value, id and loss. */
u64 sampler__lost(const struct sampler *sampler, size_t place, u64 id)
{
	AUTO_STRBUF reading = { 0 };

	if (!(sampler->evsel->attr.read_format & READ_FORMAT_LOST))
		return 0;
	sampler__read(sampler, place, &reading);

	const u64 *words = (const u64 *)reading.bytes;

	for (size_t end = reading.length / sizeof(u64); end >= 3; end -= 3) {
		if (words[end - 2] == id)
			return words[end - 1];
	}
	return 0;
}

int sampler__map_rings(struct sampler *sampler, u32 pages)
{
	errno = 0;
	return perf_evsel__mmap(sampler->evsel, (int)pages) ? errno ?: ENOMEM : 0;
}

void *sampler__ring(const struct sampler *sampler, size_t place)
{
	return perf_evsel__mmap_base(sampler->evsel, (int)place, 0);
}

int sampler__enable(struct sampler *sampler)
{
	return perf_evsel__enable(sampler->evsel) ? errno : 0;
}

void sampler__disable(struct sampler *sampler)
{
	perf_evsel__disable(sampler->evsel);
}
