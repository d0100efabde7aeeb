// SPDX-License-Identifier: GPL-2.0-only
#include "cli/external.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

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

char *external__find_plug_in(const char *command)
{
	AUTO_FREE char *name = xasprintf("perfline-%s", command);

	return strchr(name, '/') ? NULL : file__find_on_path(name, is_other_program);
}

char *external__find_perf(void)
{
	bool is_called_perf = !strcmp(program_invocation_short_name, "perf");

	return is_called_perf ? file__find_on_path("perf", is_other_program) : NULL;
}

struct error *external__run(char *path, char *const *arguments)
{
	AUTO_VECTOR(char *) words = { 0 };

	vector__push(&words, path);
	do
		vector__push(&words, *arguments);
	while (*arguments++);
	execv(path, words.items);
	return error__system(errno, "can't run %s", path);
}
