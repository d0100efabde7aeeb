// SPDX-License-Identifier: GPL-2.0-only
#include "record/uprobes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "record/tracefs.h"

#define DEFINITIONS "uprobe_events"

/* Without O_APPEND, opening the file would remove everyone's probes. */
static struct error *send_command(const char *command)
{
	AUTO_FREE char *path = tracefs__path(&(struct event_sources){ 0 }, DEFINITIONS);
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return error__new("%s: only root may place probes; run with sudo", path);
	if (fd < 0)
		return error__system(
			errno, "%s: this kernel has no uprobes, or tracefs is not mounted", path);
	return file__write_all(fd, command, strlen(command))
		       ? NULL
		       : error__system(errno, "the kernel refuses the probe");
}

/* A definition reads "p:GROUP/NAME ...". The kernel keeps a probe that is still in use. */
static void remove_probes(const char *prefix, bool (*is_unwanted)(pid_t owner))
{
	AUTO_FREE char *definitions = tracefs__read(&(struct event_sources){ 0 }, DEFINITIONS);

	str__for_each_piece(line, definitions ?: "", "\n") {
		const char *name = strchr(line, ':');

		if (!name || !str__starts_with(++name, prefix) ||
		    !is_unwanted((pid_t)strtol(name + strlen(prefix), NULL, 10)))
			continue;

		AUTO_FREE char *command = xasprintf("-:%.*s\n", (int)strcspn(name, " "), name);

		error__free(send_command(command));
	}
}

static bool is_this_process(pid_t owner)
{
	return owner == getpid();
}

/* A probe with this process's id is from an earlier one that had the same. */
static bool is_gone(pid_t owner)
{
	return is_this_process(owner) || (owner > 0 && kill(owner, 0) && errno == ESRCH);
}

struct error *uprobe_group__add(struct uprobe_group *group, const struct uprobe *probe)
{
	if (!group->name) {
		remove_probes(group->prefix, is_gone);
		group->name = xasprintf("%s%d", group->prefix, getpid());
	}

	AUTO_FREE char *path = file__descriptor_path(probe->binary);
	AUTO_FREE char *command = xasprintf("p:%s/%s %s:%#" PRIx64 " %s\n", group->name,
					    probe->name, path, probe->offset, probe->fields);

	return send_command(command);
}

void uprobe_group__exit(struct uprobe_group *group)
{
	if (group->name)
		remove_probes(group->prefix, is_this_process);
	free(MOVE(group->name));
}
