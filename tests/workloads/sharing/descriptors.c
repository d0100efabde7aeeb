// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads use one descriptor, and so share the reference count of its struct file in the kernel.
 * With an argument, each has a descriptor of its own.
 */
#include <fcntl.h>

#include "harness.h"

static void *ask_for_flags(void *descriptor)
{
	for (int i = 0; i < 1500000; i++)
		fcntl(*(int *)descriptor, F_GETFL);
	return NULL;
}

int main(int argc, char **argv)
{
	int first = open(argv[0], O_RDONLY), second = first;

	for (int i = 0; argc > 1 && i < 8; i++)
		second = open(argv[0], O_RDONLY);
	run_pair(ask_for_flags, &first, &second);
	return 0;
}
