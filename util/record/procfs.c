// SPDX-License-Identifier: GPL-2.0-only
#include "record/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "record/kernel_files.h"

enum {
	FIELDS_BEFORE_FLAGS = 6, /* in /proc/PID/stat, after the name */
	FLAG_EXITING = 0x4,	 /* the kernel's PF_EXITING */
};

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

void pid_list__keep_distinct(pid_list *ids)
{
	size_t distinct = 0;

	vector__sort(ids, compare_ids);
	vector__for_each(id, ids) {
		if (!distinct || *id != ids->items[distinct - 1])
			ids->items[distinct++] = *id;
	}
	ids->count = distinct;
}

static void add_numbered_entries(pid_list *ids, const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		char *end;
		long id = strtol(entry->d_name, &end, 10);

		if (id > 0 && !*end)
			vector__push(ids, (pid_t)id);
	}
	closedir(folder);
}

void procfs__add_processes(pid_list *pids)
{
	add_numbered_entries(pids, "/proc");
}

void procfs__add_threads(pid_list *tids, pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);

	add_numbered_entries(tids, path);
}

void procfs__add_children(pid_list *pids, pid_t pid)
{
	AUTO_FREE pid_list tids = { 0 };

	procfs__add_threads(&tids, pid);
	vector__for_each(tid, &tids) {
		AUTO_FREE char *children =
			kernel_file__read("/proc/%d/task/%d/children", pid, *tid);
		char *rest = children;

		for (long child; rest && (child = strtol(rest, &rest, 10)) > 0;)
			vector__push(pids, (pid_t)child);
	}
}

bool procfs__may_inspect(pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 || errno != EACCES;
}

/* The file reads "PID (NAME) STATE ...", and the name may hold any character. */
char *procfs__name_if_running(pid_t pid)
{
	AUTO_FREE char *stat = kernel_file__read("/proc/%d/stat", pid);
	char *name = strchr(stat ?: "", '('), *name_end = strrchr(stat ?: "", ')');

	if (!name || !name_end)
		return NULL;

	const char *flags = name_end;

	for (int i = 0; flags && i <= FIELDS_BEFORE_FLAGS; i++)
		flags = strchr(flags + 1, ' ');
	if (!flags || strtoul(flags, NULL, 10) & FLAG_EXITING)
		return NULL;
	*name_end = '\0';
	return xstrdup(name + 1);
}
