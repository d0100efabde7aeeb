// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JIT compiler for x86-64 whose functions fault in a known number of pages, in line 7 of toy.src.
 *
 *   MODE    what it writes, and the right answer
 *   dump    jit-PID.dump: `first` has 100 faults, and `second`, later at the same address, has 200
 *   v8      the same as V8 writes it, with shifted addresses and garbled paths
 *   map     /tmp/perf-PID.map: `first` has 100 faults
 *   memfd   the same, for code in a memfd
 *
 * Usage: toy-jit MODE [SECONDS TO STAY]
 */
#define _GNU_SOURCE
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, file)

/* push %rax; 1: movb $1,(%rdi); add $4096,%rdi; dec %esi; jnz 1b; pop %rax; ret */
static const uint8_t code[] = { 0x50, 0xc6, 0x07, 1,	0x48, 0x81, 0xc7, 0,   0x10,
				0,    0,    0xff, 0xce, 0x75, 0xf2, 0x58, 0xc3 };

/* A CIE, and an FDE by which the return address lies one word deeper after the push. */
static const uint8_t eh_frame[] = {
	20, 0, 0, 0, 0,	 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7,    8,	0x90, 1, 0, 0,
	20, 0, 0, 0, 28, 0, 0, 0, 0, 0,	  0,   0, 0, 0,	   0,  0, 0,	0x41, 0x0e, 16, 0,    0, 0, 0,
};

static FILE *file;

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void start_record(uint32_t type, size_t size)
{
	PUT(uint32_t, type, 16 + size);
	PUT(uint64_t, now());
}

static void dump_function(const char *name, uint64_t address, int is_v8)
{
	static const int starts[] = { 0, 1, 4 };

	start_record(2, 16 + 3 * 24);
	PUT(uint64_t, address, 3);
	for (int i = 0; i < 3; i++) {
		PUT(uint64_t, address + starts[i] + (is_v8 ? 0x40 : 0));
		PUT(uint32_t, 6 + i, 0);
		fwrite(is_v8 ? "\x90\0\0\x1d\0\1\2" : "toy.src", 8, 1, file);
	}
	start_record(4, 24 + sizeof(eh_frame));
	PUT(uint64_t, sizeof(eh_frame), 0, 0);
	fwrite(eh_frame, sizeof(eh_frame), 1, file);
	start_record(0, 40 + strlen(name) + 1 + sizeof(code));
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, address, address, sizeof(code), *name);
	fwrite(name, strlen(name) + 1, 1, file);
	fwrite(code, sizeof(code), 1, file);
}

__attribute__((noinline)) static void run(void *function, int pages)
{
	char *area = mmap(NULL, pages * 4096L, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	fflush(file);
	((void (*)(char *, int))function)(area, pages);
	munmap(area, pages * 4096L);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;

	int is_v8 = !strcmp(argv[1], "v8");
	int fd = strcmp(argv[1], "memfd") != 0 ? -1 : memfd_create("code", 0);
	char path[64];

	if (fd >= 0 && ftruncate(fd, 4096))
		return 1;

	void *function = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			      fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);

	memcpy(function, code, sizeof(code));
	if (is_v8 || !strcmp(argv[1], "dump")) {
		snprintf(path, sizeof(path), "jit-%d.dump", getpid());
		file = fopen(path, "w+");
		PUT(uint32_t, 0x4a695444, 1, 40, EM_X86_64, 0, getpid());
		PUT(uint64_t, now(), 0);
		if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
			return 1;
		dump_function(is_v8 ? "first toy.src:6:1" : "first", (uintptr_t)function, is_v8);
		run(function, 100);

		/* A runtime that protects its code makes the kernel report the mapping again. */
		dump_function(is_v8 ? "second toy.src:6:1" : "second", (uintptr_t)function, is_v8);
		mprotect(function, 4096, PROT_READ | PROT_EXEC);
		run(function, 200);
	} else {
		snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
		file = fopen(path, "w");
		fprintf(file, "%lx %zx first\n", (unsigned long)function, sizeof(code));
		puts(path);
		run(function, 100);
	}
	sleep(argc > 2 ? (unsigned int)strtoul(argv[2], NULL, 10) : 0);
	return 0;
}
