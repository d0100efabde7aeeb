// SPDX-License-Identifier: GPL-2.0-only
// As names.c, through the containers of C++.
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

struct Base {
	long id;
};

struct Shard : Base {
	std::atomic<long> hits;
	std::mutex mutex;
};

struct Left : virtual Base {
	int left;
};

struct Right : virtual Base {
	int right;
};

struct Diamond : Left, Right {
	char own;
} diamond;

namespace store {
std::array<Shard, 4> shards;
}

extern "C" {
void by_vector(std::vector<std::atomic<long>> &counters, long i)
{
	counters[i].fetch_add(1, std::memory_order_relaxed);
}

void by_vector_of_classes(std::vector<Shard> &shards, long i)
{
	shards[i].hits.fetch_add(1, std::memory_order_relaxed);
}

void by_base(Shard *shard)
{
	shard->id = 1;
}

void by_unique_ptr(std::unique_ptr<long[]> &sums, long i)
{
	sums[i] = 1;
}
}
