#!/usr/bin/env bats
# What needs a LOCKDEP kernel, a whole machine or its settings: `make test-vm`.
# One guest makes all the recordings, and they are read here, after it has gone.

# The helpers move HOME, but the guest's kernel is kept in the real one.
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
load ../cli/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PERFLINE" "$BATS_TEST_DIRNAME/guest" .
	cc -O0 -g -pthread "$WORKLOADS/tally.c" -o tally
	cc -O2 -g -pthread "$WORKLOADS/kernel-locks.c" -o kernel-locks
	"$ROOT/tools/lockdep-vm" ./guest
}

setup() {
	HOME=$BATS_FILE_TMPDIR
	cd "$HOME" || return
}

# assert_outcome NAME STATUS PART
assert_outcome() {
	assert_contains "$(<"$1.log")" "$3"
	assert_contains "$(<"$1.log")" "exit status $2."
}

@test "lock report counts the workload's locks, in the guest and here alike" {
	assert_outcome lock 0 "Captured and wrote"
	run_ok report --stats --json -i lock.data
	assert_json '[.events[:4][].name] | join(" ")' \
		"lock:lock_acquire lock:lock_acquired lock:lock_contended lock:lock_release"
	assert_json '[.events[4:][].name] | join(" ")' \
		"kernel-lock-waiter sched:sched_switch sched:sched_waking cpu-clock:I futex-state"
	assert_json .totals.lost 0
	run_ok lock report -c --json -i lock.data
	assert_equal "$output" "$(<lock.json)"
	# Four threads write and read a pipe 50 times each, and it is closed at both ends.
	assert_json '.locks[] | select(.name == "&pipe->mutex") | .acquired | . >= 400 and . < 410' true
	assert_json '[.waits.finished > 0, .waits.broken]' '[true,0]'
}

@test "the kernel's symbols outlive the kernel" {
	run_ok lock contention --json -i lock.data
	assert_json 'any(.callers[].caller; test("mmap|mm_|pipe"))' true
}

@test "upstream counts as many samples" {
	need_peer
	run_ok report --stats --json -i lock.data
	assert_json .totals.samples "$("$PERFLINE_PEER" script -f -F event -G -i lock.data | grep -c :)"
}

@test "-a sees a process that ran before it, on any CPU" {
	assert_outcome all 0 "Captured and wrote"
	run_ok annotate --json -s touch -i all.data
	assert_json '.symbols[0].samples[0]' 200
}

@test "-C sees its own CPU alone" {
	assert_outcome cpu 0 "Captured and wrote"
	run_ok annotate --json -s touch -i cpu.data
	assert_json '.symbols[0].samples[0]' 60
	assert_outcome offline 1 "none of CPUs 7 is online"
}

@test "a user gets what each level of paranoia allows, and is told the level that allows more" {
	assert_outcome command-at-3 1 "perf_event_paranoid=2"
	assert_outcome command-at-2 0 "recorded user space only"
	assert_outcome command-at-1 0 "Captured and wrote"
	[[ $(<command-at-1.log) != *"user space only"* ]]
	assert_outcome all-at-1 1 "perf_event_paranoid=0"
	assert_outcome all-at-0 0 "Captured and wrote"
	assert_outcome lock-at-0 0 "wakers and the kernel's locks need root"
	assert_outcome lock-at--1 0 "Captured and wrote"
	assert_outcome lock-at--1 0 "waits were sampled from /proc; wakers need root"
}

@test "CAP_PERFMON lifts the paranoia" {
	assert_outcome capable 0 "Captured and wrote"
}

@test "a tracefs that is closed or not mounted is explained" {
	assert_outcome closed 1 "sudo mount -o remount"
	assert_outcome unmounted 1 "mount -t tracefs"
}
