// SPDX-License-Identifier: GPL-2.0-only
#include "tests/unit/support/fake_kernel.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/strbuf.h"

int fake_kernel__set_up(void **state)
{
	struct fake_kernel *kernel = xcalloc(1, sizeof(*kernel));

	*state = kernel;
	kernel->root = xasprintf("%s/perfline-kernel-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	kernel->sources = (struct event_sources){ kernel->root, kernel->root };
	return !mkdtemp(kernel->root);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

int fake_kernel__tear_down(void **state)
{
	AUTO_FREE struct fake_kernel *kernel = *state;
	AUTO_FREE char *root = kernel->root;

	event_list__exit(&kernel->events);
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_line(char *path, const char *line)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}

	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fprintf(file, "%s\n", line);
	assert_int_equal(fclose(file), 0);
}

void fake_kernel__write(struct fake_kernel *kernel, const char *file, const char *line)
{
	AUTO_FREE char *path = xasprintf("%s/%s", kernel->root, file);

	write_line(path, line);
}

void fake_kernel__put(struct fake_kernel *kernel, const char *pmu, const char *file,
		      const char *line)
{
	AUTO_FREE char *path =
		xasprintf("%s/bus/event_source/devices/%s/%s", kernel->root, pmu, file);

	write_line(path, line);
}

void fake_kernel__add_tracepoint(struct fake_kernel *kernel, const char *system, const char *name,
				 int id)
{
	AUTO_FREE char *path = xasprintf("%s/events/%s/%s/format", kernel->root, system, name);
	AUTO_FREE char *beside = xasprintf("%s/events/%s/enable", kernel->root, system);
	AUTO_FREE char *format = xasprintf("name: %s\nID: %d\nformat:", name, id);

	write_line(path, format);
	write_line(beside, "0");
}

void fake_kernel__add_intel(struct fake_kernel *kernel, const char *pmu, const char *type,
			    const char *cpus)
{
	fake_kernel__put(kernel, pmu, "type", type);
	fake_kernel__put(kernel, pmu, "format/event", "config:0-7");
	fake_kernel__put(kernel, pmu, "format/umask", "config:8-15");
	fake_kernel__put(kernel, pmu, "format/ldlat", "config1:0-15");
	fake_kernel__put(kernel, pmu, "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
	fake_kernel__put(kernel, pmu, "events/mem-stores", "event=0xd0,umask=0x82");
	if (cpus)
		fake_kernel__put(kernel, pmu, "cpus", cpus);
}

static void describe(struct strbuf *out, const struct event *event, size_t index)
{
	const struct perf_event_attr *attr = &event->attr;
	const struct {
		const char *label;
		u64 value;
	} parts[] = {
		{ "config1", attr->config1 },
		{ "config2", attr->config2 },
		{ "access", attr->bp_type },
		{ attr->freq ? "freq" : "period", attr->sample_period },
		{ "precise", attr->precise_ip },
		{ "stacks", event->stacks.method },
		{ "size", event->stacks.snapshot_size },
		{ "behind", index - event->leader },
	};
	const bool flags[] = { attr->exclude_user,	attr->exclude_kernel, attr->exclude_idle,
			       attr->exclude_host,	attr->pinned,	      attr->exclusive,
			       event->samples_by_leader };
	static const char *const flag_names[] = { "-user",  "-kernel",	 "-idle", "-host",
						  "pinned", "exclusive", "read" };

	strbuf__printf(out, "%s%s %u:%llx", index ? "; " : "", event->name, attr->type,
		       attr->config);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (parts[i].value)
			strbuf__printf(out, " %s=%" PRIu64, parts[i].label, parts[i].value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		if (flags[i])
			strbuf__printf(out, " %s", flag_names[i]);
	}
	if (event->group_name)
		strbuf__printf(out, " group=%s", event->group_name);
	if (event->cpus)
		strbuf__printf(out, " @%s", event->cpus);
}

void fake_kernel__expect(struct fake_kernel *kernel, const char *expected)
{
	AUTO_STRBUF found = { 0 };

	for (size_t i = 0; i < kernel->events.count; i++)
		describe(&found, &kernel->events.items[i], i);
	event_list__exit(&kernel->events);
	assert_string_equal(strbuf__text(&found), expected);
}
