#!/usr/bin/env bats
# The recorders follow a program through its processes and threads, or say where they could not.
# shellcheck disable=SC2016,SC2154 # the recorded shells expand their own variables, and the helpers set others

load helpers
load recording

setup_file() {
	make_bin
	cc -O2 -g -pthread "$WORKLOADS/safety/processes.c" -o "$BIN/processes"
	chmod 755 "$BIN" "$BIN"/*
}

assert_finds_big() {
	run_ok lock report --json
	assert_json '[.outcome, (.locks | max_by(.wait_total_ns) | .name, (.waiters[0].function))]' '["found","big","crowd"]'
}

# assert_inconclusive WORDS: every report that could give the all-clear says this instead.
assert_inconclusive() {
	local report

	for report in diagnose "lock report" "c2c report"; do
		# shellcheck disable=SC2086 # some reports have two words
		run_ok $report --json
		assert_json .outcome inconclusive
		assert_contains "$(jq -r '.conclusion[]' <<<"$output")" "$1"
	done
}

check_existing_child() {
	start "${as_user[@]}" "$BIN/processes" child >ready
	await test -s ready
	need_syscall_file $!
	run_ok lock record -N -p $! -- sleep 0.5
	assert_finds_big
}

@test "-p takes the children that a process already has" {
	check_existing_child
	for recorder in diagnose "c2c record" record; do
		# shellcheck disable=SC2086 # one recorder has two words
		run_ok $recorder -N -p $! -- true
		run_ok report --stats --json
		forks+=("$(jq '.records[] | select(.type == "FORK").count > 1' <<<"$output")")
	done
	assert_equal "${forks[*]}" "true true false"
}

@test "-p takes them without root too" {
	drop_privileges
	check_existing_child
}

@test "-p leaves the recorder out, and names a child that is another user's" {
	((!EUID)) || skip "only root can start a process as another user"
	drop_privileges
	cp "$(command -v sleep)" unreadable
	chmod 711 unreadable
	run -0 "${as_user[@]}" sh -c './unreadable 20 >/dev/null 2>&1 3>&- & child=$!
		until [ "$(cat /proc/$child/comm)" = unreadable ]; do sleep 0.01; done
		"$BIN/perfline" diagnose -N -p $$ -- sleep 0.1; kill $child'
	assert_contains "$output" "(unreadable) is another user's or setuid, and was not recorded; record as root"
	run_ok report --tasks
	assert_lacks "$output" perfline
}

@test "a thread that executes a program is followed into it" {
	run_ok diagnose -N --json -- "$BIN/processes" exec
	assert_json '[.budget.threads, .busy_cpus < 0.5]' '[4,true]'
	assert_lacks "$stderr" setuid
	assert_finds_big
}

@test "a daemon survives, and is named as not followed" {
	run_ok diagnose -N -- "$BIN/processes" daemon
	touch go
	assert_contains "$stderr" "(processes) outlived the command, and was not followed; attach to it with -p"
	assert_inconclusive "(processes) outlived the command"
	await test ! -e go
}

@test "a stream names the daemon too, and upstream still reads it" {
	"$PERFLINE" lock record -N -o - -- "$BIN/processes" daemon >perf.data
	touch go
	await test ! -e go
	run_ok lock report --json
	assert_json .outcome inconclusive
	assert_contains "$output" "(processes) outlived the command"
	need_peer
	"$PERFLINE_PEER" report --stdio -i - <perf.data
}

@test "a child that is left running is named, however early it started" {
	mkfifo gate
	run_ok diagnose -N -- sh -c 'exec 4<>gate >/dev/null 2>&1 3>&-; head -c 1 <&4 & sleep 0.3'
	echo x 1<>gate
	assert_inconclusive "(head) outlived the command"
}

@test "a program that drops root sees no trace of the tracer" {
	((!EUID)) || skip "only root can become another user"
	run_ok diagnose -N -- setpriv --reuid=65534 --regid=65534 --clear-groups env
	assert_lacks "$output" PERFLINE_TRACER
	assert_lacks "$stderr" LD_PRELOAD
}

@test "the time of threads that end between two samples counts as not examined" {
	run_ok c2c record --timer -N -- "$BIN/processes" brief
	run_ok c2c report --json
	assert_json 'any(.unexamined[]; .reason == "brief-threads" and .percent > 1)' true
}

@test "a setuid command runs as ever, and is named as not recorded" {
	((!EUID)) || skip "only root can give a program to another user"
	install -o 65534 -m 4700 "$BIN/processes" setuid
	install -o 65534 -m 4700 "$(command -v env)" show
	[ "$(./show id -u)" = 65534 ] || skip "this file system or sandbox ignores the setuid bit"
	run_ok diagnose -N -- sh -c './show; exec ./setuid plain'
	assert_lacks "$output" PERFLINE_TRACER
	assert_contains "$stderr" "is setuid or unreadable, so the kernel stopped recording it"
	assert_inconclusive "is setuid or unreadable"
}

@test "brief threads close the tracepoints, and they open again afterwards" {
	need_tracepoint sched/sched_switch
	run_ok lock record -N -- "$BIN/processes" brief
	assert_equal "${#stderr_lines[@]}" 1
	assert_stats '[.records[] | select(.type | endswith("THROTTLE")).count > 0]' '[true,true]'
	assert_equal "$stderr" ""
	assert_finds_big
	assert_json '.locks | max_by(.wait_total_ns) | any(.holders[]; .function == "crowd")' true
	assert_json '.budget | .recording_cost_ns > 3000 * 2500 and .recording_cost_ns <= .running_ns + .spinning_ns' true
	need_peer
	run_ok report --stats --json
	assert_equal "$("$PERFLINE_PEER" script -G -F tid 2>&1 | wc -l)" "$(jq .totals.samples <<<"$output")"
}
