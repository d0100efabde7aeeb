// SPDX-License-Identifier: GPL-2.0-only
/*
 * A fuzz target is a NAME_fuzz.c that defines libFuzzer's entry point. `make fuzz` links it with
 * libFuzzer, and `make test` with replay.c. It runs in the project's top folder.
 */
#pragma once

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *bytes, size_t size, size_t room, unsigned int seed);

/* It is libFuzzer's, so a replay has none. */
__attribute__((weak)) size_t LLVMFuzzerMutate(u8 *bytes, size_t size, size_t room);

/* What is no fault of the input. libFuzzer and cmocka both report an abort. */
static inline void require(bool condition)
{
	if (!condition)
		abort();
}

/* A regular file that is only in memory. */
struct input_file {
	int fd;
	char *path;
};

static inline struct input_file input_file__of(const void *bytes, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);

	require(fd >= 0 && file__write_all(fd, bytes, size));
	return (struct input_file){ fd, xasprintf("/proc/self/fd/%d", fd) };
}

static inline void input_file__exit(struct input_file *file)
{
	file__close(&file->fd);
	free(file->path);
}

#define AUTO_INPUT_FILE GUARD(input_file__exit) struct input_file
