#!/usr/bin/env bats
# Locks that are easy to miss, and things that are easy to take for one, with and without root.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and the helpers set others

# bats file_tags=all-cpus

load waits

setup_file() {
	build_workloads futex-kinds free-spinlocks
	cp "$PERFLINE" "$BIN/perfline"
	c++ -O2 -g -std=c++20 -pthread "$WORKLOADS/waits/atomic-wait.cc" -o "$BIN/atomic-wait"
	chmod 755 "$BIN" "$BIN"/*
}

# record_as_allowed PROGRAM MODE: as record does, but with whatever rights the test has.
record_as_allowed() {
	run_ok lock record -N -- "$BIN/$1" "$2"
	run_ok lock report --json
}

# check_two_locks PROGRAM MODE HOLDER [SUFFIX]
check_two_locks() {
	local names="[\"alpha${4:-}\",\"beta${4:-}\"]"

	record "$1" "$2"
	assert_that 'user | map(.name) | sort' "$names"
	assert_that 'user | map(top(.holders)) | unique' "[\"$3\"]"
	drop_privileges
	record_as_allowed "$1" "$2"
	assert_that 'user | map(.name) | sort' "$names"
	assert_json .outcome found
}

need_futex2() {
	"$BIN/futex-kinds" futex_wait || (($? != 77)) || skip "the kernel has no futex_wait()"
}

build_32_bit() {
	{ cc -m32 -xc - -o empty <<<'int main(void) { return 0; }' && ./empty; } ||
		skip "32-bit programs can't be built or run here"
	cc -m32 -O2 -g -pthread "$WORKLOADS/waits/futex-kinds.c" -o "$BIN/futex-kinds-32"
	chmod 755 "$BIN/futex-kinds-32"
}

@test "two locks on futex_wait() are two rows" {
	need_futex2
	check_two_locks futex-kinds futex_wait use_word
}

# bats test_tags=every-build
@test "two locks on futex_waitv() are two rows" {
	need_futex2
	check_two_locks futex-kinds futex_waitv use_word
}

# bats test_tags=every-build
@test "two mutexes of a 32-bit program are two rows" {
	build_32_bit
	check_two_locks futex-kinds-32 pthread use_mutex _mutex
}

# bats test_tags=every-build
@test "a lock behind a proxy word has its own name, its waiter and its holder" {
	record atomic-wait lock
	assert_that 'user | map([.name, top(.waiters), top(.holders)])' '[["gate","read_gate","write_gate"]]'
	assert_that "user[0] | expect(.wait_total_ns | near(${printed[0]}))"
	record atomic-wait member
	assert_that 'user | map([.name, top(.waiters), top(.holders)])' '[["Shelf.busy","use_shelf","use_shelf"]]'
}

@test "a wait for an event on a proxy word is no lock" {
	for mode in event token; do
		record atomic-wait $mode
		assert_that 'user | map(.name)' '[]'
	done
}

@test "without root, proxy words still tell a lock from an event" {
	drop_privileges
	record_as_allowed atomic-wait lock
	assert_that '[.outcome, (user | map(.name))]' '["found",["gate"]]'
	record_as_allowed atomic-wait event
	assert_that 'user | map(.name)' '[]'
}

@test "the number that a lock guards is not taken for its owner" {
	record futex-kinds bystander
	assert_json '[.deadlocks, (.stuck | map([.lock, .holder_tid]))]' '[[],[["guarded.word",null]]]'
}

@test "a spinlock that is always free is not waited for" {
	[ "$(uname -m)" = x86_64 ] || skip "elsewhere, the result of most attempts can't be read"
	for mode in exchange compare hinted pthread; do
		record_as_allowed free-spinlocks $mode
		assert_that "[\"$mode\", (user | map(.name))]" "[\"$mode\",[]]"
	done
}

# bats test_tags=every-build
@test "a spinlock that is held is waited for, even if the recording lacks its value" {
	record_as_allowed free-spinlocks held
	assert_that 'user | map([.name, .type])' '[["slots[].busy","user-spinlock"]]'
}
