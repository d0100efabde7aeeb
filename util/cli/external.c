// SPDX-License-Identifier: GPL-2.0-only
#include "cli/external.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/vector.h"

/* Whether @path is a program other than perfline. Two copies would hand a command to and fro. */
static bool is_other_program(const char *path)
{
	AUTO_FREE char *target = realpath(path, NULL);
	struct stat it, self;

	if (!target || stat(target, &it) || !S_ISREG(it.st_mode) || access(target, X_OK))
		return false;
	if (!strcmp(basename(target), "perfline"))
		return false;
	return stat("/proc/self/exe", &self) || it.st_dev != self.st_dev ||
	       it.st_ino != self.st_ino;
}

/* Runs the first program of that @name on PATH. Returns NULL if there is none. */
static struct error *run_from_path(const char *name, char **arguments)
{
	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: "");
	AUTO_VECTOR(char *) words = { 0 };

	for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));) {
		AUTO_FREE char *path = xasprintf("%s/%s", folder, name);

		if (!is_other_program(path))
			continue;
		vector__push(&words, path);
		do
			vector__push(&words, *arguments);
		while (*arguments++);
		execv(path, words.items);
		return error__system(errno, "can't run %s", path);
	}
	return NULL;
}

struct error *external__run(char **words)
{
	AUTO_FREE char *plug_in = xasprintf("perfline-%s", words[0]);

	if (!strchr(plug_in, '/'))
		TRY(run_from_path(plug_in, words + 1));
	if (!strcmp(program_invocation_short_name, "perf"))
		TRY(run_from_path("perf", words));
	return NULL;
}
