// SPDX-License-Identifier: GPL-2.0-only
#include "record/procfs.h"

#include <dirent.h>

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
