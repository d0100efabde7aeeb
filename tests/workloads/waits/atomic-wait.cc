// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waits on C++20 atomics of one byte, for which libstdc++ sleeps on a proxy word of its own.
 *
 *   lock    read_gate() waits for `gate`, which write_gate() holds; prints the sum of those waits
 *   member  the same with a member of an object on the heap, behind two wrappers
 *   event   two threads wait, again and again, for a third to count up; there is no lock
 *   token   two threads take tokens that a third hands out; there is no lock
 */
#include <atomic>
#include <chrono>
#include <cstdio>
#include <memory>
#include <string_view>
#include <thread>

#define FRAME __attribute__((noinline))

using namespace std::chrono_literals;
using clock_type = std::chrono::steady_clock;

constexpr int ROUNDS = 40;

std::atomic<bool> gate, token;
std::atomic<char> step;
std::atomic<long> waited_ns;

struct Shelf {
	long items;
	std::atomic<bool> busy;
};

FRAME void write_gate()
{
	for (int i = 0; i < ROUNDS; i++) {
		while (gate.exchange(true))
			gate.wait(true);
		std::this_thread::sleep_for(4ms);
		gate = false;
		gate.notify_one();
		std::this_thread::sleep_for(400us);
	}
}

FRAME void read_gate()
{
	for (int i = 0; i < ROUNDS; i++) {
		auto start = clock_type::now();

		while (gate.exchange(true))
			gate.wait(true);
		waited_ns += (clock_type::now() - start).count();
		gate = false;
		gate.notify_one();
		std::this_thread::sleep_for(1ms);
	}
}

FRAME void enter(Shelf *shelf)
{
	while (shelf->busy.exchange(true))
		shelf->busy.wait(true);
}

FRAME void leave(Shelf *shelf)
{
	shelf->busy = false;
	shelf->busy.notify_one();
}

FRAME void use_shelf(Shelf *shelf, std::chrono::milliseconds hold)
{
	for (int i = 0; i < ROUNDS; i++) {
		auto start = clock_type::now();

		enter(shelf);
		waited_ns += (clock_type::now() - start).count();
		std::this_thread::sleep_for(hold);
		leave(shelf);
		std::this_thread::sleep_for(1ms);
	}
}

FRAME void count_up()
{
	for (int i = 0; i < ROUNDS; i++) {
		std::this_thread::sleep_for(4ms);
		step++;
		step.notify_all();
	}
}

FRAME void follow_count()
{
	for (char seen; (seen = step) < ROUNDS;) {
		step.wait(seen);
		std::this_thread::sleep_for(2ms);
	}
}

FRAME void hand_out()
{
	while (step < 2) {
		std::this_thread::sleep_for(2ms);
		token = true;
		token.notify_all();
	}
}

FRAME void take_tokens()
{
	for (int i = 0; i < ROUNDS; i++) {
		while (!token.exchange(false))
			token.wait(false);
		std::this_thread::sleep_for(2ms);
	}
	step++;
}

template <typename One, typename Two> void run(One one, Two two)
{
	std::jthread first(one), second(two), third(two);
}

int main(int argc, char **argv)
{
	std::string_view mode = argc == 2 ? argv[1] : "";
	auto shelf = std::make_unique<Shelf>();

	if (mode == "lock")
		run(write_gate, read_gate);
	else if (mode == "member")
		run([&] { use_shelf(shelf.get(), 4ms); }, [&] { use_shelf(shelf.get(), 0ms); });
	else if (mode == "event")
		run(count_up, follow_count);
	else if (mode == "token")
		run(hand_out, take_tokens);
	else
		return 2;
	printf("%ld\n", waited_ns.load());
}
