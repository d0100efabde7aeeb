#!/usr/bin/env bats
# What the recorders of locks and of sharing add to a recording, and how reports take its losses.
# shellcheck disable=SC2154 # the helpers set those variables

load helpers
load recording

@test "only the events that need the CPU have it" {
	local with_cpu='.samples | map(select(.cpu != null).event) | unique | join(" ")'

	need_tracepoint sched/sched_process_exec
	run_ok record -N -e cpu-clock:u,sched:sched_process_exec -- "$BIN/hotspots" 1000
	run_ok script --json
	assert_json '.samples | map(.event) | unique | length' 2
	assert_json "$with_cpu" sched:sched_process_exec
	run_ok record -N --sample-cpu -e cpu-clock:u,sched:sched_process_exec -- "$BIN/hotspots" 1000
	run_ok script --json
	assert_json "$with_cpu" "cpu-clock:u sched:sched_process_exec"
}

start_deadlock() {
	need_tracepoint syscalls/sys_enter_futex
	c++ -O0 -g -pthread "$WORKLOADS/safety/deadlock.cc" -o deadlock
	start ./deadlock >ready
	await test -s ready
}

@test "lock contention --tid attaches, where there is no recording to read" {
	local tid

	start_deadlock
	tid=$(basename "$(find "/proc/$!/task" -mindepth 1 -maxdepth 1 ! -name $! | head -n 1)")
	await grep -q futex "/proc/$!/task/$tid/wchan"
	need_syscall_file $!
	run_ok lock contention --tid "$tid" -t --json -- sleep 0.1
	assert_json '[.. | .tid? // empty] | unique' "[$tid]"
}

# The pattern is the magic number of zstd.
@test "lock record compresses a file, and a stream only if it is told to" {
	need_tracepoint syscalls/sys_enter_futex
	mkfifo fifo
	start cat fifo >from-fifo
	run_ok lock record -N -o fifo -- "$BIN/kernel-locks" 10
	finish $!
	run_ok lock record -N -o file -- "$BIN/kernel-locks" 10
	"$PERFLINE" lock record -q -N -o - -- "$BIN/kernel-locks" 10 >stream
	"$PERFLINE" lock record -q -N -z -o - -- "$BIN/kernel-locks" 10 >asked
	assert_equal "$(LC_ALL=C grep -laP '\x28\xb5\x2f\xfd' file from-fifo stream asked | paste -sd' ')" "file asked"
}

@test "upstream's lock report reads the stream of lock record" {
	need_peer
	need_tracepoint lock/contention_begin
	"$PERFLINE" lock record -q -N -o - -- "$BIN/kernel-locks" >stream
	run -0 "$PERFLINE_PEER" lock report -i - <stream
	assert_contains "$output" contended
}

@test "c2c counts lost samples as not examined" {
	# The command stops the recorder, its parent, while it fills the buffers.
	# shellcheck disable=SC2016 # the command's shell expands them
	run_ok c2c record --timer -N -m 1 -- sh -c 'kill -STOP $PPID; "$BIN/hotspots" 10000; kill -CONT $PPID; "$BIN/hotspots" 1000'
	run_ok c2c report --json
	assert_json '[.outcome, .coverage_percent < 50]' '["inconclusive",true]'
	assert_contains "$output" "was lost while recording"
}
