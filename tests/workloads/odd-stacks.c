// SPDX-License-Identifier: GPL-2.0-only
/*
 * odd-stacks deep|bigframe|fiber
 *
 * Burns time in burn(), below a stack that is hard to record:
 *   deep      main, 300 calls of dive(), burn
 *   bigframe  main, big() with a frame of 32 KB, burn
 *   fiber     fiber_main() on a stack of its own, burn
 */
#include <string.h>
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
	else
		run_fiber();
	return 0;
}
