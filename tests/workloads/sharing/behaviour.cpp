// SPDX-License-Identifier: GPL-2.0-only
// Prints what the allocation tracer must not change: the environment, the open descriptors, where
// blocks lie, and how allocators fail. It also starts a copy of itself.
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <new>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static volatile size_t too_much = SIZE_MAX / 4;

static void print_place(const char *name, void *block)
{
	std::printf("%s %#zx\n", name, reinterpret_cast<size_t>(block) % 4096);
}

int main(int argc, char **argv)
{
	void *aligned = nullptr;
	pid_t child;
	int status;

	for (char **variable = environ; *variable; variable++)
		std::puts(*variable);
	for (int fd = 3; fd < 64; fd++)
		std::printf("%d", fcntl(fd, F_GETFD) >= 0);
	errno = EDOM;
	print_place("\nmalloc", std::malloc(24));
	std::printf("errno kept %d\n", errno == EDOM);
	std::thread([] {}).join();
	print_place("calloc", std::calloc(3, 8));
	print_place("realloc", std::realloc(std::malloc(8), 100));
	print_place("new", new long[3]);
	std::printf("posix_memalign %d\n", posix_memalign(&aligned, 3, 8));
	print_place("too much", std::malloc(too_much));
	std::printf("out of memory %d\n", errno == ENOMEM);
	try {
		print_place("new", new char[too_much]);
	} catch (const std::bad_alloc &) {
		std::puts("bad_alloc");
	}
	std::fflush(stdout);
	if (argc > 1)
		return 0;

	char *arguments[] = { argv[0], argv[0], nullptr };

	return posix_spawn(&child, argv[0], nullptr, nullptr, arguments, environ) ||
	       waitpid(child, &status, 0) != child || status;
}
