// SPDX-License-Identifier: GPL-2.0-only
#include "record/target_binaries.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/ranges.h"
#include "base/str.h"
#include "symbol/elf/section_reader.h"

static bool is_executable(const char *path)
{
	return !access(path, X_OK);
}

/* The loader lists the libraries without running the program, as "NAME => PATH (ADDRESS)". */
static struct error *add_libraries(struct interner *paths, char *loader, char *program)
{
	AUTO_CLOSE int output = memfd_create("libraries", MFD_CLOEXEC);
	AUTO_FREE char *output_path = file__descriptor_path(output);
	GUARD(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
	AUTO_STRBUF list = { 0 };
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	errno = posix_spawn(&child, loader, &actions, NULL,
			    (char *[]){ loader, "--list", program, NULL }, environ);
	if (errno)
		return error__system(errno, "%s: can't list its libraries with %s", program,
				     loader);
	waitpid(child, NULL, 0);
	TRY(file__read_all(output_path, &list));
	str__for_each_piece(line, strbuf__text(&list), "\n") {
		const char *path = strstr(line, "=> "), *end = strrchr(line, '(');

		if (path && end > path + strlen("=> "))
			interner__add(paths, path + strlen("=> "),
				      (size_t)(end - path) - strlen("=>  "));
	}
	return NULL;
}

static struct error *add_command(struct interner *paths, const char *name)
{
	AUTO_FREE char *found = strchr(name, '/') ? NULL : file__find_on_path(name, is_executable);
	AUTO_FREE char *path = realpath(found ?: name, NULL);
	AUTO_ELF_FILE file = { 0 };
	AUTO_STRBUF loader = { 0 };

	if (!path)
		return error__system(errno, "%s", name);

	/* A script has no functions, and those of its interpreter must be named with their file. */
	error__free(elf_file__open(&file, path, &(struct build_id){ 0 }));
	if (!file.elf)
		return NULL;
	interner__string(paths, path);
	TRY(elf_file__read_sections(&file, (const char *[]){ ".interp" }, 1, 1, &loader));
	return loader.length ? add_libraries(paths, loader.bytes, path) : NULL;
}

/* A line of the maps reads "START-END rwxp OFFSET DEVICE INODE PATH". */
static struct error *add_process(struct interner *paths, u32 pid)
{
	AUTO_FREE char *maps_path = xasprintf("/proc/%u/maps", pid);
	AUTO_STRBUF maps = { 0 };

	TRY(file__read_all(maps_path, &maps));
	str__for_each_piece(line, strbuf__text(&maps), "\n") {
		const char *rights = strchr(line, ' '), *path = strchr(line, '/');

		if (rights && path && rights[3] == 'x')
			interner__printf(paths, "/proc/%u/root%s", pid, path);
	}
	return NULL;
}

struct error *target_binaries__find(struct interner *paths, const struct record_settings *settings)
{
	AUTO_FREE range_list pids = { 0 };

	if (!record_settings__attaches(settings))
		return settings->command ? add_command(paths, settings->command[0]) : NULL;
	if (!range_list__parse(&pids, settings->pids ?: settings->tids))
		return error__usage("'%s' is not a list of ids", settings->pids ?: settings->tids);
	vector__for_each(range, &pids) {
		for (u32 pid = range->first; pid <= range->last; pid++)
			TRY(add_process(paths, pid));
	}
	return NULL;
}
