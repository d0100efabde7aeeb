// SPDX-License-Identifier: GPL-2.0-only
// Short tasks on a work-stealing pool, in rounds. Each task counts in an element of its own.
//
//   LAYOUT   right answer
//   packed   false sharing in counts
//   padded   none, although every counter is used by every thread in the end
//   common   true sharing in counts: all tasks use one element
//
// Usage: pool LAYOUT [MILLIONS OF OPERATIONS] [OPERATIONS IN A TASK]
// Build with -fopenmp for OpenMP's tasks, or with -DTBB and -ltbb.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#ifdef TBB
#include <tbb/parallel_for.h>
#endif

constexpr long TASKS = 16, LINE = 64;

int main(int argc, char **argv)
{
	const std::string layout = argc > 1 ? argv[1] : "";
	const long stride = layout == "packed" ? 1 : layout == "padded" ? 32 : 0;
	const long operations = (argc > 2 ? std::atol(argv[2]) : 20) * 1000000 * (stride > 1 ? 12 : 2);
	const long each = argc > 3 ? std::atol(argv[3]) : 100000;
	std::vector<std::atomic<int>> counts(TASKS * 33);

	// All packed counters lie on one line. On two lines, threads that keep in step never meet.
	const long first = -reinterpret_cast<std::uintptr_t>(counts.data()) % LINE / sizeof(int);

	auto task = [&counts, first, stride, each](long number) {
		for (long i = 0; i < each; i++)
			counts[first + number * stride]++;
	};

	for (long round = operations / each / TASKS; round; round--) {
#ifdef TBB
		tbb::parallel_for(0L, TASKS, [&](long number) { task((number + round) % TASKS); });
#else
#pragma omp parallel
#pragma omp single
		for (long number = 0; number < TASKS; number++) {
#pragma omp task
			task((number + round) % TASKS);
		}
#endif
	}
}
