// SPDX-License-Identifier: GPL-2.0-only
#include "record/cgroups.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"

/* A controller is in the unified hierarchy unless a hierarchy of the first version has it. */
static char *find_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *root = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		if ((!strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event")) ||
		    (!strcmp(mount->mnt_type, "cgroup2") && !root)) {
			free(root);
			root = xstrdup(mount->mnt_dir);
		}
	}
	if (mounts)
		endmntent(mounts);
	return root;
}

struct error *cgroup__open(const char *name, int *fd)
{
	AUTO_FREE char *root = find_root();

	if (!root)
		return error__new("no cgroup file system is mounted, so -G can't find '%s'", name);

	AUTO_FREE char *path = xasprintf("%s/%s", root, name + (*name == '/'));

	*fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return *fd < 0 ? error__system(errno, "can't open the cgroup %s", path) : NULL;
}

void cgroups__visit(void (*visit)(void *context, u64 id, const char *path), void *context)
{
	AUTO_FREE char *root = find_root();
	FTS *tree = root ? fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV,
				    NULL)
			 : NULL;

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_D)
			visit(context, entry->fts_statp->st_ino,
			      entry->fts_level ? entry->fts_path + strlen(root) : "/");
	}
	fts_close(tree);
}
