// SPDX-License-Identifier: GPL-2.0-only
/*
 * Faults in 100 pages from code that is hard to name.
 *
 *   MODE     right answer
 *   moved    in touch(), after its page was replaced by an anonymous copy, as for huge pages
 *   signal   in touch(), called by handle(), below the signal's trampoline
 *
 * Usage: moved-code MODE
 */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	PAGES = 100,
};

static char area[PAGES][PAGE] __attribute__((aligned(PAGE)));

__attribute__((noinline, aligned(PAGE))) static void touch(void)
{
	for (int page = 0; page < PAGES; page++)
		*(volatile char *)area[page] = 1;
}

__attribute__((aligned(PAGE))) static void handle(int number)
{
	touch();
	area[0][1] = (char)number;
}

int main(int argc, char **argv)
{
	void *page = (void *)touch;
	char copy[PAGE];

	if (argc > 1 && !strcmp(argv[1], "signal")) {
		signal(SIGUSR1, handle);
		return raise(SIGUSR1);
	}
	memcpy(copy, page, PAGE);
	if (mmap(page, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != page)
		return 1;
	memcpy(page, copy, PAGE);
	mprotect(page, PAGE, PROT_READ | PROT_EXEC);
	touch();
	return 0;
}
