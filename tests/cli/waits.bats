#!/usr/bin/env bats
# Which sleeps are waits for a lock, and which of those are for the same one.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and the helpers set others

# bats file_tags=all-cpus

load waits

setup_file() {
	build_workloads between-processes home-made no-locks
}

# check_one_lock PROGRAM MODE TYPE: one row has all the waits that the program measured.
check_one_lock() {
	record "$1" "$2"
	assert_that 'ranked | map([.type, top(.waiters), top(.holders)] | join(" ")) | join(", ")' \
		"$3 use_$2 use_$2"
	assert_that "ranked[0] | expect(.wait_total_ns | near(${printed[0]}))"
	assert_json .outcome found
}

@test "a file lock by flock()" {
	check_one_lock between-processes flock file-lock
}

@test "a file lock by fcntl()" {
	check_one_lock between-processes fcntl file-lock
}

@test "a System V semaphore" {
	[ -e /proc/sysvipc/sem ] || skip "the kernel has no System V semaphores"
	check_one_lock between-processes sysv sysv-semaphore
}

# bats test_tags=every-build
@test "a mutex in shared memory is one lock for all its processes, even with -l" {
	check_one_lock between-processes shared user-mutex
	run_ok lock report --json -l
	assert_that 'user | map(.pid)' '[null]'
}

# bats test_tags=every-build
@test "a queue lock is one lock, though each waiter has its own semaphore" {
	check_one_lock home-made queue queue-lock
}

@test "a lock that is built on a condition variable" {
	check_one_lock home-made condition queue-lock
	assert_json 'any(.idle[]; .name == "vacated")' false
}

@test "a lock on a bare futex, whose functions' names say nothing" {
	check_one_lock home-made futex futex
	assert_that 'ranked[0].name' word
}

@test "two locks behind one wrapper are two rows, with the wrapper's callers" {
	record home-made wrapped
	assert_that 'user | map([top(.waiters), top(.holders)] | join(" ")) | sort | join(", ")' \
		"use_first use_first, use_second use_second"
	assert_that "user | sort_by(top(.waiters)) | map(.wait_total_ns) |
		expect((.[0] | near(${printed[0]})) and (.[1] | near(${printed[1]})))"
}

@test "the time between a thread's waits is not counted" {
	check_one_lock home-made seldom user-mutex
}

# check_futex_calls MODE: for a recording that has no sleeps, as those of format 1.
check_futex_calls() {
	need_tracepoint syscalls/sys_enter_futex
	run_ok record -N -e syscalls:sys_enter_futex,syscalls:sys_exit_futex --call-graph dwarf -- \
		"$BIN/home-made" "$1"
	printed=("${lines[@]}")
	run_ok lock report --json
	assert_json 'has("budget")' false
	assert_that "user | map(select(.name == \"state\").wait_total_ns) | expect(add | near(${printed[0]}))"
}

# bats test_tags=every-build
@test "nor is it in a recording that has only futex calls" {
	check_futex_calls seldom
}

@test "nor is it there if the mutex's word has the same values as glibc's" {
	check_futex_calls seldom-two
}

# assert_other_wait NAME WAITER WAKER
assert_other_wait() {
	local row=".idle[] | select(.name == \"$1\")"

	assert_json "any(.locks[]; .name == \"$1\")" false
	assert_that "$row | [top(.waiters), top(.wakers), (.stack[0] | sub(\" .*\"; \"\"))] | join(\" \")" "$2 $3 $2"
}

@test "an idle pool is no lock, and keeps its waiters, its wakers and its stack" {
	record no-locks pool
	assert_other_wait jobs_posted await_job hand_out
	assert_that ".idle[] | select(.name == \"jobs_posted\") | expect(.wait_total_ns | near(${printed[0]}))"
	assert_that 'user | map(.name) - ["jobs_mutex"]' '[]'
}

@test "nor is a pool whose workers wake each other, and text opens it by name" {
	record no-locks relay
	assert_that '[.locks[].name, .idle[].name] | map(select(. == "jobs_posted")) | length' 1
	assert_that 'user | map(.name) - ["jobs_mutex"]' '[]'
	run_ok lock report -L jobs_posted
	assert_contains "$output" "Who ended the waits for jobs_posted"
	assert_contains "$output" "hand_out"
}

@test "a producer and a consumer that wake each other have no lock" {
	record no-locks queue
	assert_that 'user | map(.name)' '[]'
	assert_other_wait filled consume produce
	assert_other_wait vacant produce consume
}
