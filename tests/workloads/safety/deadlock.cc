// SPDX-License-Identifier: GPL-2.0-only
/* Two threads take two std::mutex in opposite orders. At -O0, every frame has a frame pointer. */
#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>

static std::mutex accounts, ledger;
static std::atomic<int> holders;

static void meet()
{
	if (++holders == 2) {
		puts("ready");
		fflush(stdout);
	}
	while (holders < 2)
		std::this_thread::yield();
}

static void transfer()
{
	std::lock_guard<std::mutex> first(accounts);

	meet();

	std::lock_guard<std::mutex> second(ledger);
}

static void audit()
{
	std::lock_guard<std::mutex> first(ledger);

	meet();

	std::lock_guard<std::mutex> second(accounts);
}

int main()
{
	std::thread one(transfer), other(audit);

	one.join();
	other.join();
}
