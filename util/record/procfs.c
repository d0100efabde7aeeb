// SPDX-License-Identifier: GPL-2.0-only
#include "record/procfs.h"

#include <dirent.h>

#include "record/kernel_files.h"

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

void procfs__add_children(pid_list *pids, pid_t tid)
{
	AUTO_FREE char *children = kernel_file__read("/proc/%d/task/%d/children", tid, tid);
	char *rest = children;

	for (long pid; rest && (pid = strtol(rest, &rest, 10)) > 0;)
		vector__push(pids, (pid_t)pid);
}
