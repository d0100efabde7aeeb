// SPDX-License-Identifier: GPL-2.0-only
/* Ways to reach a lock in C++. It is compiled and never run. */
#include <array>
#include <memory>
#include <mutex>
#include <vector>

#define KEPT extern "C" __attribute__((noinline))

volatile int taken;

struct Journal {
	long bytes;
	std::mutex mutex_;

	static Journal first;
	void append() __asm__("by_this");
};

struct Derived : Journal {
	long more;
};

struct Server {
	long id;
	std::unique_ptr<Journal> owned;
	std::shared_ptr<Journal> shared;
	std::vector<Journal> many;
};

/* Clang describes a class only where it is constructed. */
Server the_server;
Journal Journal::first;
namespace store
{
std::array<Derived, 4> shards;
}

#define TAKE(lock)                               \
	std::lock_guard<std::mutex> guard(lock); \
	taken = 1

KEPT void by_guard(Journal *journal)
{
	TAKE(journal->mutex_);
}
KEPT void by_unique_lock(Journal &journal)
{
	std::unique_lock<std::mutex> guard(journal.mutex_);
	taken = 1;
}
KEPT void by_base(Derived *derived)
{
	TAKE(derived->mutex_);
}
KEPT void by_unique_ptr(Server *server)
{
	TAKE(server->owned->mutex_);
}
KEPT void by_shared_ptr(Server *server)
{
	TAKE(server->shared->mutex_);
}
KEPT void by_vector(Server *server, long i)
{
	TAKE(server->many[i].mutex_);
}

void Journal::append()
{
	TAKE(mutex_);
}
