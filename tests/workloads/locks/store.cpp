// SPDX-License-Identifier: GPL-2.0-only
/*
 * The standard library's locks. Prints the nanoseconds waited for store.mutex, which compact() holds
 * while get() waits, and then for catalog.mutex, which reload() holds while browse() waits.
 * One thread idles on a condition variable throughout.
 */
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>

#define FRAME __attribute__((noinline))

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct Store {
	long items;
	std::mutex mutex;
} store;

struct Catalog {
	long pages;
	std::shared_mutex mutex;
} catalog;

std::mutex stop_mutex;
std::condition_variable stopped;
std::atomic<bool> done;
std::atomic<long> store_ns, catalog_ns;

static long since(Clock::time_point start)
{
	return std::chrono::nanoseconds(Clock::now() - start).count();
}

FRAME void compact()
{
	auto start = Clock::now();
	std::lock_guard<std::mutex> guard(store.mutex);

	store_ns += since(start);
	std::this_thread::sleep_for(60ms);
}

FRAME void get()
{
	auto start = Clock::now();
	std::lock_guard<std::mutex> guard(store.mutex);

	store_ns += since(start);
}

FRAME void reload()
{
	auto start = Clock::now();
	std::unique_lock<std::shared_mutex> guard(catalog.mutex);

	catalog_ns += since(start);
	std::this_thread::sleep_for(30ms);
}

FRAME void browse()
{
	auto start = Clock::now();
	std::shared_lock<std::shared_mutex> guard(catalog.mutex);

	catalog_ns += since(start);
}

static void repeat(void (*request)())
{
	while (!done) {
		request();
		std::this_thread::sleep_for(200us);
	}
}

static void idle()
{
	std::unique_lock<std::mutex> guard(stop_mutex);

	stopped.wait(guard, [] { return done.load(); });
}

int main()
{
	std::thread threads[] = { std::thread(idle), std::thread(repeat, get), std::thread(repeat, browse) };

	for (int round = 0; round < 8; round++) {
		compact();
		reload();
	}
	stop_mutex.lock();
	done = true;
	stop_mutex.unlock();
	stopped.notify_one();
	for (auto &thread : threads)
		thread.join();
	std::printf("%ld\n%ld\n", store_ns.load(), catalog_ns.load());
}
