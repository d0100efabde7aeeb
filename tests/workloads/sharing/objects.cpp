// SPDX-License-Identifier: GPL-2.0-only
// Sharing in C++'s own kinds of objects. With -DFIXED, each case follows the report's advice.
//
//   CASE              right answer
//   reference-count   true sharing of the count of the std::shared_ptr `settings`
//   virtual-base      false sharing of `hits`, in a virtual base, and `misses`
//   locks             false sharing of the elements of `shards`, each with a std::mutex
//   new               false sharing of two Counters from operator new
//
// Usage: objects CASE [MILLIONS OF OPERATIONS]
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#ifdef FIXED
#define ALIGNED alignas(64)
using Settings = const std::shared_ptr<int> &;
#else
#define ALIGNED
using Settings = std::shared_ptr<int>;
#endif

template <typename Work> static void run_pair(long operations, Work work)
{
	std::thread other([=] {
		for (long i = 0; i < operations; i++)
			work(1);
	});

	for (long i = 0; i < operations; i++)
		work(0);
	other.join();
}

static bool meet(const void *first, const void *second)
{
	return reinterpret_cast<uintptr_t>(first) / 64 == reinterpret_cast<uintptr_t>(second) / 64;
}

__attribute__((noinline)) static void use(Settings settings)
{
	__asm__ volatile("" : : "r"(settings.get()));
}

struct Counted {
	ALIGNED std::atomic<long> hits;
};

struct Reader : virtual Counted {};
struct Writer : virtual Counted {};

struct Cache : Reader, Writer {
	std::atomic<long> misses;
};

alignas(64) static Cache cache;

struct ALIGNED Shard {
	std::mutex mutex;
	long count = 0;
};

struct ALIGNED Counter {
	std::atomic<long> value{ 0 };
};

int main(int argc, char **argv)
{
	const std::string name = argc > 1 ? argv[1] : "";
	const long operations = (argc > 2 ? std::atol(argv[2]) : 20) * 1000000;

	if (name == "reference-count") {
		auto settings = std::make_shared<int>(1);

		run_pair(operations / 2, [settings](int) { use(settings); });
	} else if (name == "virtual-base") {
		run_pair(operations, [](int thread) { ++(thread ? cache.hits : cache.misses); });
	} else if (name == "locks") {
		std::vector<Shard> shards(4);
		Shard *first = &shards[!meet(&shards[0].count, &shards[1])];

		run_pair(operations / 2, [first](int thread) {
			std::lock_guard<std::mutex> guard(first[thread].mutex);

			first[thread].count++;
		});
	} else if (name == "new") {
		std::vector<std::unique_ptr<Counter>> all;

		all.reserve(16);
		for (int i = 0; i < 16 && (i < 2 || !meet(all[i - 2].get(), all[i - 1].get())); i++)
			all.emplace_back(new Counter);

		Counter *left = all[all.size() - 2].get(), *right = all.back().get();

		run_pair(operations, [=](int thread) { (thread ? left : right)->value++; });
	} else {
		return 2;
	}
}
