// SPDX-License-Identifier: GPL-2.0-only
// False sharing: each thread counts in its own element of the vector `counters`.
// The elements are small, so that eight lie on one line wherever malloc puts them. On two lines,
// the scheduler could give each CPU the threads of one, and nothing would be shared.
//
// Usage: counters THREADS [MILLIONS OF OPERATIONS, IN ALL]
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;

	const long count = std::atol(argv[1]);
	const long operations = (argc > 2 ? std::atol(argv[2]) : 120) * 1000000 / count;
	std::vector<std::atomic<unsigned short>> counters(count);
	std::vector<std::thread> threads;

	for (long t = 0; t < count; t++)
		threads.emplace_back([&counters, operations, t] {
			for (long i = 0; i < operations; i++)
				counters[t].fetch_add(1, std::memory_order_relaxed);
		});
	for (auto &thread : threads)
		thread.join();
}
