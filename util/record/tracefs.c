// SPDX-License-Identifier: GPL-2.0-only
#include "record/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"

static const char usual_root[] = "/sys/kernel/tracing";

static char *find_root(const struct event_sources *sources)
{
	if (sources->tracefs)
		return xstrdup(sources->tracefs);

	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *root = NULL;

	for (struct mntent *entry; mounts && !root && (entry = getmntent(mounts));) {
		if (!strcmp(entry->mnt_type, "tracefs"))
			root = xstrdup(entry->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);

	/* Many machines boot without it. As in upstream, one who may mount it just does. */
	if (!root)
		mount("nodev", usual_root, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
	return root ?: xstrdup(usual_root);
}

/* Its files are for their group to read, so a mode alone would open only the top directory. */
static struct error *refusal(const char *root)
{
	return error__new("%s: no permission to read the tracepoints; run as root, or allow it "
			  "with 'sudo mount -o remount,mode=750,gid=%u %s'",
			  root, getegid(), root);
}

/* Finds out whether a directory exists. It is an error if that, or what it holds, is hidden. */
static struct error *look_for(const char *root, const char *directory, bool *exists)
{
	*exists = !faccessat(AT_FDCWD, directory, R_OK | X_OK, AT_EACCESS);
	return !*exists && (errno == EACCES || errno == EPERM) ? refusal(root) : NULL;
}

static struct error *check_root(const char *root)
{
	AUTO_FREE char *events = xasprintf("%s/events/", root);
	bool exists;

	TRY(look_for(root, events, &exists));
	if (exists)
		return NULL;
	return error__new("tracepoints need tracefs, which is not mounted; mount it with "
			  "'sudo mount -t tracefs nodev %s'",
			  root);
}

/* The final slash tells a tracepoint from the files beside it, such as "enable". */
static char *directory_of(const char *root, const char *name)
{
	size_t length = strcspn(name, ":");

	return xasprintf("%s/events/%.*s/%s/", root, (int)length, name,
			 name + length + !!name[length]);
}

struct error *tracefs__has(const struct event_sources *sources, const char *name, bool *has)
{
	AUTO_FREE char *root = find_root(sources);
	AUTO_FREE char *directory = directory_of(root, name);

	TRY(check_root(root));
	return look_for(root, directory, has);
}

char *tracefs__remedy(const struct event_sources *sources)
{
	AUTO_FREE char *root = find_root(sources);
	struct statfs mounted;

	if (!statfs(root, &mounted) && mounted.f_type != TRACEFS_MAGIC)
		return xasprintf("sudo mount -t tracefs -o mode=750,gid=%u nodev %s", getegid(),
				 root);
	return xasprintf("sudo mount -o remount,mode=750,gid=%u %s", getegid(), root);
}

char *tracefs__path(const struct event_sources *sources, const char *file)
{
	AUTO_FREE char *root = find_root(sources);

	return xasprintf("%s/%s", root, file);
}

char *tracefs__read(const struct event_sources *sources, const char *file)
{
	AUTO_FREE char *path = tracefs__path(sources, file);
	AUTO_STRBUF contents = { 0 };
	struct error *error = file__read_all(path, &contents);

	if (!error)
		return xstrdup(strbuf__text(&contents));
	error__free(error);
	return NULL;
}

static struct error *match_in_system(const char *root, const char *system, const char *pattern,
				     name_list *matches)
{
	AUTO_FREE char *parent = directory_of(root, system);
	AUTO_NAMES names = { 0 };
	bool exists;

	TRY(look_for(root, parent, &exists));
	name_list__add_directory(&names, parent, pattern);
	vector__for_each(each, &names) {
		AUTO_FREE char *name = xasprintf("%s:%s", system, *each);
		AUTO_FREE char *directory = directory_of(root, name);

		TRY(look_for(root, directory, &exists));
		if (exists)
			vector__push(matches, MOVE(name));
	}
	return NULL;
}

struct error *tracefs__match(const struct event_sources *sources, const char *systems,
			     const char *names, name_list *matches)
{
	AUTO_FREE char *root = find_root(sources);
	AUTO_FREE char *events = xasprintf("%s/events", root);
	AUTO_NAMES found = { 0 };

	TRY(check_root(root));
	name_list__add_directory(&found, events, systems);
	vector__for_each(system, &found)
		TRY(match_in_system(root, *system, names, matches));
	return NULL;
}

struct error *tracefs__describe(const struct event_sources *sources, const char *name,
				struct event *event)
{
	static const char label[] = "\nID: ";
	AUTO_FREE char *root = find_root(sources);
	AUTO_FREE char *directory = directory_of(root, name);
	AUTO_FREE char *path = xasprintf("%sformat", directory);
	AUTO_STRBUF format = { 0 };
	struct error *error = file__read_all(path, &format);

	if (error && error->errnum == EACCES)
		return error__first(refusal(root), error);
	TRY(error);

	const char *id = strstr(strbuf__text(&format), label);

	if (!id)
		return error__new("%s: has no ID", path);
	event->attr.type = PERF_TYPE_TRACEPOINT;
	event->attr.config = strtoull(id + strlen(label), NULL, 10);
	event->system = xstrndup(name, strcspn(name, ":"));
	event->format = xstrdup(format.bytes);
	return NULL;
}
