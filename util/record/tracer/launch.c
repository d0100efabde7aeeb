// SPDX-License-Identifier: GPL-2.0-only
#include "record/tracer/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define CHANNEL CHANNEL_VARIABLE "="

enum {
	MOST_INTERPRETERS = 4, /* of scripts, one after the other */
	LONGEST_STATUS = 4096,
};

struct mapped_file {
	const char *bytes;
	size_t size;
};

static char *const *find_variable(char *const *environment, const char *prefix)
{
	for (; environment && *environment; environment++) {
		if (!strncmp(*environment, prefix, strlen(prefix)))
			return environment;
	}
	return NULL;
}

/* Returns the @size bytes at @offset, or NULL if the file is too short or they are not aligned. */
static const void *part_of(struct mapped_file file, u64 offset, u64 size, size_t alignment)
{
	return offset <= file.size && size <= file.size - offset && offset % alignment == 0
		       ? file.bytes + offset
		       : NULL;
}

static bool has_text(struct mapped_file part, const char *text)
{
	return part.bytes && memmem(part.bytes, part.size, text, strlen(text));
}

/* Returns the names of the libraries and the symbols that the program needs. */
static struct mapped_file dynamic_strings(struct mapped_file file, const Elf64_Phdr *segments,
					  size_t count, const Elf64_Phdr *dynamic)
{
	const Elf64_Dyn *tags = part_of(file, dynamic->p_offset, dynamic->p_filesz, sizeof(u64));
	u64 address = 0, size = 0;

	for (size_t i = 0; tags && i < dynamic->p_filesz / sizeof(*tags); i++) {
		address = tags[i].d_tag == DT_STRTAB ? tags[i].d_un.d_ptr : address;
		size = tags[i].d_tag == DT_STRSZ ? tags[i].d_un.d_val : size;
	}
	for (const Elf64_Phdr *each = segments; each < segments + count; each++) {
		if (each->p_type == PT_LOAD && address - each->p_vaddr < each->p_filesz)
			return (struct mapped_file){
				part_of(file, address - each->p_vaddr + each->p_offset, size, 1),
				size
			};
	}
	return (struct mapped_file){ 0 };
}

static bool needs_allocator(struct mapped_file strings)
{
	for (size_t at = 0, length; at < strings.size; at += length + 1) {
		length = strnlen(strings.bytes + at, strings.size - at);

		const struct mapped_file name = { strings.bytes + at, length };

		if (has_text(name, ".so") && (has_text(name, "alloc") || has_text(name, "hoard")))
			return true;
	}
	return false;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): the linker defines it. */
extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

static enum tracer_build build_for_elf(struct mapped_file file, bool has_preloads)
{
	const Elf64_Ehdr *header = part_of(file, 0, sizeof(*header), 1);
	struct mapped_file loader = { 0 }, strings = { 0 };

	if (!header || memcmp(header->e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
	    header->e_machine != __ehdr_start.e_machine)
		return TRACER_NONE;

	const Elf64_Phdr *segments =
		part_of(file, header->e_phoff, header->e_phnum * sizeof(*segments), sizeof(u64));

	for (const Elf64_Phdr *each = segments; each && each < segments + header->e_phnum; each++) {
		if (each->p_type == PT_INTERP)
			loader = (struct mapped_file){
				part_of(file, each->p_offset, each->p_filesz, 1), each->p_filesz
			};
		else if (each->p_type == PT_DYNAMIC)
			strings = dynamic_strings(file, segments, header->e_phnum, each);
	}

	/* A loader elsewhere may belong to an older glibc, which lacks what the tracer needs. */
	if (!has_text(loader, "/ld-linux") || strncmp(loader.bytes, "/lib", strlen("/lib")) != 0 ||
	    !has_text(strings, "libc.so.6") || has_text(strings, "san.so") ||
	    has_text(strings, "san_init"))
		return TRACER_NONE;
	if (!has_text(strings, "libstdc++.so") && !has_text(strings, "libc++.so"))
		return TRACER_PLAIN;
	return has_preloads || needs_allocator(strings) ? TRACER_WITH_NEW : TRACER_PLAIN;
}

/* The loader of such a program ignores the tracer, which would leave its variable behind. */
static bool gains_privileges(const char *path, const struct stat *status)
{
	return (status->st_mode & S_ISUID && status->st_uid != geteuid()) ||
	       (status->st_mode & S_ISGID && status->st_gid != getegid()) ||
	       (geteuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static struct mapped_file map_program(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || gains_privileges(path, &status))
		return (struct mapped_file){ 0 };

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return (struct mapped_file){ 0 };

	void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	close(fd);
	return bytes == MAP_FAILED ? (struct mapped_file){ 0 }
				   : (struct mapped_file){ bytes, (size_t)status.st_size };
}

/* Copies the interpreter that a script's first line names to @path. */
static bool read_interpreter(struct mapped_file file, char *path)
{
	size_t at = strlen("#!"), length = 0;

	if (file.size < at || memcmp(file.bytes, "#!", at) != 0)
		return false;
	while (at < file.size && (file.bytes[at] == ' ' || file.bytes[at] == '\t'))
		at++;
	while (at < file.size && length + 1 < PATH_MAX && !strchr(" \t\n", file.bytes[at]))
		path[length++] = file.bytes[at++];
	path[length] = '\0';
	return true;
}

/* Copies the path of @file to @path, as execvp() would find it if @searches. */
static bool locate(const char *file, bool searches, char *path)
{
	const char *folders = getenv("PATH") ?: "/bin:/usr/bin";
	struct stat status;

	if (!searches || strchr(file, '/'))
		return memccpy(path, file, '\0', PATH_MAX);
	for (size_t length;; folders += length + 1) {
		length = strcspn(folders, ":");
		if (length + strlen(file) + 2 <= PATH_MAX) {
			stpcpy(stpcpy(mempcpy(path, folders, length), length ? "/" : ""), file);
			if (!access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode))
				return true;
		}
		if (!folders[length])
			return false;
	}
}

/*
 * access() leaves out the capabilities that a program that has dropped root will lose at its exec.
 * Only open() finds out whether Landlock or another security module objects.
 */
static bool can_read(const char *path)
{
	int fd = access(path, R_OK) ? -1 : open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && !close(fd);
}

enum tracer_build tracer__choose_build(const struct tracer_channel *channel, const char *file,
				       bool searches, char *const *environment)
{
	char *const *preload = find_variable(environment, PRELOAD);
	enum tracer_build build = TRACER_NONE;
	bool is_script = true;
	char path[PATH_MAX];

	/* A program that runs under perfline twice over keeps the inner recorder's tracer. */
	if (getuid() != geteuid() || getgid() != getegid() || find_variable(environment, CHANNEL) ||
	    (preload && strstr(*preload, "san.so")) || !locate(file, searches, path))
		return TRACER_NONE;
	for (int i = 0; is_script && i <= MOST_INTERPRETERS; i++) {
		struct mapped_file mapped = map_program(path);

		if (!mapped.bytes)
			return TRACER_NONE;
		is_script = read_interpreter(mapped, path);
		build = build_for_elf(mapped, preload);
		munmap((void *)mapped.bytes, mapped.size);
	}

	/* The recorder may have ended, or be out of reach of another user or a container. */
	if (build == TRACER_NONE || !can_read(channel->libraries[build]))
		return TRACER_NONE;
	return build;
}

u32 tracer__count_filters(void)
{
	/* Kernels before 5.9 show only the second, which is 0 without a filter. */
	static const char *const labels[] = { "\nSeccomp_filters:", "\nSeccomp:" };
	int fd = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
	char status[LONGEST_STATUS];

	if (fd < 0)
		return UINT32_MAX;

	ssize_t size = read(fd, status, sizeof(status) - 1);

	close(fd);
	status[MAX(size, 0)] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		const char *line = strstr(status, labels[i]);

		if (line)
			return (u32)strtoul(line + strlen(labels[i]), NULL, 10);
	}
	return UINT32_MAX;
}

static size_t count_variables(char *const *environment)
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

size_t tracer__environment_size(char *const *environment)
{
	char *const *preload = find_variable(environment, PRELOAD);

	return (count_variables(environment) + 3) * sizeof(char *) + sizeof(CHANNEL) +
	       sizeof(PRELOAD) + 2 * (size_t)CHANNEL_PATH_SIZE + (preload ? strlen(*preload) : 0);
}

char **tracer__add_to_environment(const struct tracer_channel *channel, enum tracer_build build,
				  char *const *environment, void *memory)
{
	char *const *preload = find_variable(environment, PRELOAD);
	size_t count = count_variables(environment);
	char **copy = memory, *text = (char *)(copy + count + 3);

	for (size_t i = 0; i < count; i++)
		copy[i] = environment[i];
	copy[preload ? (size_t)(preload - environment) : count++] = text;
	text = stpcpy(stpcpy(text, PRELOAD), channel->libraries[build]);
	if (preload)
		text = stpcpy(stpcpy(text, ":"), *preload + strlen(PRELOAD));
	copy[count++] = ++text;
	copy[count] = NULL;
	stpcpy(stpcpy(text, CHANNEL), channel->path);
	return copy;
}

static void remove_variable(char **variable)
{
	do
		variable[0] = variable[1];
	while (*variable++);
}

const char *tracer__remove_from_environment(char **environment)
{
	char **channel = (char **)find_variable(environment, CHANNEL);

	if (!channel)
		return NULL;

	const char *path = *channel + strlen(CHANNEL);

	remove_variable(channel);

	char **preload = (char **)find_variable(environment, PRELOAD);
	const char *others = preload ? strchr(*preload, ':') : NULL;

	if (others)
		memmove(*preload + strlen(PRELOAD), others + 1, strlen(others));
	else if (preload)
		remove_variable(preload);
	return path;
}
