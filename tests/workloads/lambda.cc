// SPDX-License-Identifier: GPL-2.0-only
/* A thread whose whole body is inlined into the standard library's own function. */
#include <thread>

int main()
{
	std::thread worker([] {
		volatile unsigned long sum = 0;

		for (unsigned long i = 0; i < 100000000; i++)
			sum = sum * 3 + i;
	});

	worker.join();
}
