#!/usr/bin/env bats
# What a recording does when its command, its disk, its user or the kernel lets it down.
# shellcheck disable=SC2016 # the recorded shells expand their own variables

load helpers
load recording

# assert_refused PART ARGUMENT...: one line, and the earlier recording is left alone.
assert_refused() {
	echo earlier >perf.data
	run_fails "${@:2}"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "$1"
	assert_equal "$(echo perf.data*) $(<perf.data)" "perf.data earlier"
}

# interrupt SIGNAL: the file must be whole, and the command gone.
interrupt() {
	start "$PERFLINE" record -e page-faults:u -c 1 -- \
		sh -c '"$BIN/tally" 100; echo $$ >workload.pid; exec sleep 60' 2>errors
	await test -s workload.pid
	kill "-$1" $!
	finish $!
	assert_equal "$status" 143
	assert_contains "$(<errors)" "Captured and wrote"
	assert_contains "$(<errors)" "perfline ended sh with SIGTERM"
	[ ! -e "/proc/$(<workload.pid)" ]
	assert_touches 200
	assert_equal "$stderr" ""
}

is_larger_than() {
	[ -e perf.data ] && (($(stat -c %s perf.data) > $1))
}

need_contention() {
	need_tracepoint lock/contention_begin
	(($(nproc) > 1)) || skip "the kernel sends too few contention events on one CPU"
}

assert_waits_survive() {
	run_ok lock report --json
	assert_json '.waits.finished > 0' true
	assert_contains "$stderr" "warning: perf.data"
	run_ok lock contention --json
	assert_json 'any(.callers[].caller; test("mmap|mm_|pipe"))' true
}

@test "the command's exit status is ours" {
	run_status 7 record -- sh -c 'exit 7'
	run_status 137 record -- sh -c 'kill -KILL $$'
	assert_contains "$stderr" "sh was ended by SIGKILL"
	assert_stats '.totals.records > 0' true
}

@test "a command that can't start leaves the old file alone" {
	touch plain
	assert_refused "can't run ./missing: No such file" record -- ./missing
	assert_refused "can't run ./plain: Permission denied" record -- ./plain
}

@test "nothing runs if the output or the event is bad" {
	assert_refused "can't write missing/out" record -o missing/out -- touch ran
	run ! "$PERFLINE" record -e no-such-event -- touch ran
	assert_contains "$output" no-such-event
	[ ! -e ran ]
}

@test "a process that has gone is named" {
	local gone
	gone=$(sh -c 'echo $$')
	assert_refused "there is no process or thread $gone" record -p "$gone"
}

@test "Ctrl-C finishes the file" {
	interrupt INT
}

@test "SIGTERM finishes the file" {
	interrupt TERM
}

@test "Ctrl-C leaves an attached process running" {
	start sleep 60
	start "$PERFLINE" record -p $!
	await test -e perf.data
	kill -INT $!
	finish $!
	assert_equal "$status" 0
	kill -0 "${started[0]}"
	assert_stats 'any(.records[]; .type == "MMAP2")' true
	assert_equal "$stderr" ""
}

@test "a lock recording is readable after kill -9" {
	need_contention
	start "$PERFLINE" lock record -- sh -c 'echo $$ >workload.pid; exec "$BIN/kernel-locks" 10000000'
	await test -s workload.pid
	started+=("$(<workload.pid)")
	await is_larger_than 200000
	kill -KILL "${started[@]}"
	finish "${started[0]}"
	assert_waits_survive
}

@test "a lock recording is readable after the disk fills, and the command finishes" {
	need_contention
	run -1 with_file_limit 200000 sh -c '"$PERFLINE" lock record -- sh -c "$1" 2>errors' sh \
		'until grep -q "Stopped recording" errors; do "$BIN/kernel-locks" 500; done; sleep 0.1; echo finished'
	assert_equal "${lines[-1]}" finished
	assert_contains "$(tail -n 1 errors)" "perf.data: can't be written (make room"
	assert_waits_survive
}

@test "a command that waits for --control's answers finishes after the disk fills" {
	mkfifo commands answers
	run -1 with_file_limit 200000 timeout 20 sh -c \
		'exec "$PERFLINE" record -e page-faults:u -c 1 --control fifo:commands,answers -- sh -c "$1" 2>errors' sh \
		'until grep -q "Stopped recording" errors; do "$BIN/tally" 1000; done; echo disable >commands; head -n 1 answers'
	assert_equal "${lines[-1]}" ack
}

@test "the second run of --measure ends when its own file can't be written" {
	run -0 with_file_limit 200000 "$PERFLINE" c2c record --timer --no-allocations -N --measure -- \
		sh -c '[ -e ran ] || exec touch ran; while kill -0 $PPID; do :; done'
	assert_contains "$output" "can't be written"
}

@test "a reader that goes away ends the recording, but not the command" {
	run -1 bash -o pipefail -c \
		'"$PERFLINE" record -e page-faults:u -c 1 -o - -- sh -c "touch started; $BIN/tally 10000; sleep 0.3; touch finished" |
			until [ -e started ]; do sleep 0.01; done'
	assert_contains "$output" "Broken pipe"
	[ -e finished ]
}

@test "lost events are counted, and the -m that is advised loses none" {
	local stalled=(-e page-faults:u -c 1 -- sh -c 'kill -STOP $PPID; "$BIN/tally" 500; kill -CONT $PPID')
	run_ok record -m 1 "${stalled[@]}"
	[[ $stderr =~ lost\ ([0-9]+)\ events.*-m\ ([0-9]+) ]] || fail "no advice in: $stderr"
	local lost=${BASH_REMATCH[1]} pages=${BASH_REMATCH[2]}
	assert_stats '[.totals.lost, .totals.lost + .totals.samples >= 1000]' "[$lost,true]"
	run_ok record -m "$pages" "${stalled[@]}"
	assert_stats .totals.lost 0
	assert_touches 1000
}

has_ended() {
	[ -s workload.pid ] && grep -q '^State:.Z' "/proc/$(<workload.pid)/status"
}

# record_stalled MODIFIERS SCRIPT: the recorder goes on only once the script has ended.
record_stalled() {
	rm -f workload.pid
	start "$PERFLINE" record -m 1 -e "{page-faults,dummy}:$1" -c 1 -- \
		sh -c 'kill -STOP $PPID; echo $$ >workload.pid; eval "$0"' "$2" 2>errors
	await has_ended
	kill -CONT $!
	finish $!
	assert_equal "$status" 0
}

@test "a ring that is full at the end tells of its loss, in a group with :S too" {
	for modifiers in u uS; do
		record_stalled $modifiers 'exec "$BIN/tally" 500'
		assert_stats '.totals.lost + .totals.samples >= 1000' true
		assert_lacks "$(<errors)" "does not say how many"
	done
}

@test "a group's loss, which the kernel forgets while a child runs on, is still told" {
	record_stalled uS 'sleep 60 & echo $! >child.pid; exec "$BIN/tally" 500'
	started+=("$(<child.pid)")
	assert_contains "$(<errors)" "; record with -m 16"
}

@test "the paranoia is explained" {
	drop_privileges
	need_refusal kernel
	assert_refused "sysctl kernel.perf_event_paranoid=1" record -e cpu-clock:k -- true
}

@test "the limit on locked memory is explained, and the default fits it" {
	drop_privileges
	need_refusal kernel
	ulimit -l 0
	assert_refused "ulimit -l" record -e cpu-clock:u -m 256M -- true
	run_ok record -e page-faults:u -c 1 -- "$BIN/tally" 100
	assert_touches 200
}

@test "root needn't mount tracefs first" {
	need_tracepoint lock/contention_begin
	unshare -m true || skip "mount namespaces are refused"
	# shellcheck disable=SC2016 # the inner shell expands it
	unshare -m sh -c 'umount -a -t tracefs && "$1" lock record -N -- true' sh "$PERFLINE"
	run_ok lock report
}

@test "a closed tracefs is explained" {
	need_tracepoint lock/contention_begin
	drop_privileges
	! "${as_user[@]}" test -r /sys/kernel/tracing/events || skip "tracefs is open, so there is no refusal to test"
	assert_refused "sudo mount -o remount" record -e lock:contention_begin -- true
}

@test "another user's process is explained" {
	((!EUID)) || skip "only root can start a process as another user"
	start sleep 60
	drop_privileges
	assert_refused "is another user's" record -e cpu-clock:u -p $!
}

@test "a container's seccomp filter is explained" {
	run -1 "$BIN/contained" "$PERFLINE" record -- true
	assert_contains "$output" "a seccomp filter forbids it"
}
