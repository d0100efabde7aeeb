// SPDX-License-Identifier: GPL-2.0-only
/*
 * odd-stacks deep|bigframe|hugeframe|generated|fiber
 *
 * Burns time in burn(), below a stack that is hard to record:
 *   deep      main, 300 calls of dive(), burn
 *   bigframe  main, big() with a frame of 32 KB, burn
 *   hugeframe main, huge() with a frame of 256 KB, burn
 *   generated x86-64 code in anonymous memory, in place of burn, that clears the frame pointer
 *   fiber     fiber_main() on a stack of its own, burn
 */
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))

static volatile unsigned long sink;

NOINLINE void burn(void)
{
	for (long i = 0; i < 150000000; i++)
		sink += (unsigned long)i;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
NOINLINE void dive(int depth)
{
	if (depth)
		dive(depth - 1);
	else
		burn();
	sink++;
}

NOINLINE void big(void)
{
	volatile char padding[32768];

	for (size_t i = 0; i < sizeof(padding); i++)
		padding[i] = 1;
	burn();
	sink += (unsigned long)padding[0];
}

NOINLINE void huge(void)
{
	volatile char padding[262144];

	padding[0] = 1;
	burn();
	sink += (unsigned long)padding[0];
}

static void run_generated(void)
{
	/* push %rbp; xor %ebp,%ebp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
	static const char code[] = "\x55\x31\xed\x48\xff\xcf\x75\xfb\x5d\xc3";
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page != MAP_FAILED)
		((void (*)(long))memcpy(page, code, sizeof(code)))(300000000);
}

NOINLINE void fiber_main(void)
{
	burn();
	sink++;
}

static void run_fiber(void)
{
	static char stack[65536];
	static ucontext_t caller, fiber;

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	fiber.uc_link = &caller;
	makecontext(&fiber, fiber_main, 0);
	swapcontext(&caller, &fiber);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (!strcmp(mode, "deep"))
		dive(299);
	else if (!strcmp(mode, "bigframe"))
		big();
	else if (!strcmp(mode, "hugeframe"))
		huge();
	else if (!strcmp(mode, "generated"))
		run_generated();
	else
		run_fiber();
	return 0;
}
