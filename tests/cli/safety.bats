#!/usr/bin/env bats
# A recorder must not disturb the program, give away its data, lose a recording, or misreport.
# shellcheck disable=SC2016,SC2154 # the recorded shells expand their own variables

load helpers
load recording

FAULTS=(-e page-faults:u -c 1)

@test "an unprivileged user records stacks, of either kind" {
	drop_privileges
	for method in fp dwarf; do
		for event in page-faults page-faults:u; do
			run_ok record -e $event -c 1 --call-graph $method -- "$BIN/tally" 20
			run_ok script -F ip,sym
			assert_equal "$(grep -A1 -w touch <<<"$output" | grep -cw work)" 40
		done
	done
}

# Each thread's count of context switches, which any stop or signal would raise.
switches_of() {
	cat "/proc/$1"/task/*/status | grep ctxt_switches
}

start_deadlock() {
	need_tracepoint syscalls/sys_enter_futex
	c++ -O0 -g -pthread "$WORKLOADS/safety/deadlock.cc" -o deadlock
	start ./deadlock >ready
	await test -s ready
	await is_asleep_in_futexes $!
}

is_asleep_in_futexes() {
	! grep -L futex "/proc/$1"/task/*/wchan | grep -q .
}

@test "attaching wakes no thread, and still finds who waits for whom" {
	start_deadlock
	local before
	before=$(switches_of $!)
	run_ok lock record -N -p $! -- sleep 0.3
	assert_equal "$(switches_of $!)" "$before"
	need_syscall_file $!
	run_ok lock report --json
	assert_json '.deadlocks | map("\(.function) \(.lock)") | sort | join(", ")' "audit accounts, transfer ledger"
}

@test "the command keeps its limits and the signals that it was to ignore" {
	local show='ulimit -Sn; grep "^Sig[IB]" /proc/self/status' recorder

	ulimit -Sn 100
	for recorder in record "c2c record"; do
		# shellcheck disable=SC2086 # one recorder has two words
		assert_equal "$(env --ignore-signal=CHLD "$PERFLINE" $recorder -q -- env --list-signal-handling true 2>&1)" \
			"$(env --ignore-signal=CHLD env --list-signal-handling true 2>&1)"
		# shellcheck disable=SC2086
		assert_equal "$("$PERFLINE" $recorder -q -- sh -c "$show")" "$(sh -c "$show")"
	done
}

@test "a program that filters its system calls survives the allocation tracer" {
	local how

	cc -O2 "$WORKLOADS/safety/sandbox.c" -o sandbox
	for how in strict {prctl,syscall,instruction}{," ./sandbox"}; do
		# shellcheck disable=SC2086 # some cases have two words
		run_ok c2c record --timer -q -N -- ./sandbox $how
		assert_equal "$how: $output" "$how: done"
		assert_stats '.events[] | select(.name == "allocation").samples > 0' true
	done
}

secrets_in() {
	grep -aoE '(STACK|R|LOCKED|ENVIRONMENT)_SECRET' "$1" | sort -u | paste -sd' '
}

@test "a lock recording holds none of the program's data, unless whole stacks are asked for" {
	need_tracepoint syscalls/sys_enter_futex
	cc -O2 -g -pthread "$WORKLOADS/safety/secret.c" -o secret
	VARIABLE=ENVIRONMENT_SECRET run_ok lock record -N -z0 -- ./secret
	assert_equal "$(secrets_in perf.data)" ""
	run_ok lock report --json
	assert_json '.locks[] | select(.name == "gate") | [.waiters[0].function, .holders[0].function]' '["fight","fight"]'
	run_ok lock record -N -z0 --call-graph dwarf -- ./secret
	assert_contains "$(secrets_in perf.data)" STACK_SECRET
}

# The dump gives each register in hexadecimal.
keys_in_registers() {
	"$PERFLINE" report -D | grep -oiE '5445524345535f4[12]|0{8}f00dcafe' | sort -u | wc -l
}

@test "no recorder keeps a key that is in a register, unless whole stacks are asked for" {
	local recorder

	cc -O2 "$WORKLOADS/safety/key.c" -o key
	for recorder in diagnose "lock record" "c2c record --timer" "c2c record --timer -g"; do
		# shellcheck disable=SC2086 # some recorders have several words
		run_ok $recorder -N -- ./key
		assert_equal "$recorder: $(keys_in_registers)" "$recorder: 0"
	done
	run_ok c2c record --timer -N --call-graph dwarf -- ./key
	assert_equal "$(keys_in_registers)" 3
}

@test "a lock recording holds no data when the recorder attaches either" {
	need_tracepoint syscalls/sys_enter_futex
	cc -O2 -g -pthread "$WORKLOADS/safety/secret.c" -o secret
	start env -i VARIABLE=ENVIRONMENT_SECRET ./secret stay >ready
	await test -s ready
	await is_asleep_in_futexes $!
	run_ok lock record -N -z0 -p $! -- true
	assert_equal "$(secrets_in perf.data)" ""
}

@test "the allocation tracer is never missed, with or without a copy in the cache" {
	local options

	echo '#include <stdlib.h>
		int main(void) { for (int i = 0; i < 9000000; i++) { void *volatile p = malloc(8); free(p); } }' |
		cc -O2 -g -x c - -o allocate
	for options in -qN -q; do
		run_ok diagnose $options --json -- ./allocate
		assert_lacks "$output" tracer
		run_ok report --stdio --no-children -g none --sort dso
		assert_contains "$output" "[perfline-tracer]"
		assert_lacks "$stderr" tracer
	done
}

# Starts a recorder whose command waits for the file "gate".
start_recorder() {
	start "$PERFLINE" record "${FAULTS[@]}" -- \
		sh -c 'touch running; until [ -e gate ]; do sleep 0.02; done; "$BIN/tally" 100' 2>errors
	await test -e running
	await test -e perf.data
}

finish_recorder() {
	touch gate
	finish "${started[0]}"
	assert_equal "$status" 0
}

@test "a file that another recorder is writing is refused, and nothing runs" {
	start_recorder
	run_fails record -- touch ran
	assert_contains "$stderr" "another recorder is writing perf.data"
	[ ! -e ran ]
	finish_recorder
	assert_touches 200
	assert_equal "$(find . -maxdepth 1 -name '*perf.data*')" ./perf.data
}

@test "of recorders that start together, one writes and the others say why not" {
	local pids=() pid successes=0

	for _ in 1 2 3 4 5 6; do
		start "$PERFLINE" record "${FAULTS[@]}" -- sh -c 'until [ -e gate ]; do sleep 0.02; done' 2>>errors
		pids+=($!)
	done
	await sh -c '[ "$(grep -c "another recorder is writing" errors)" = 5 ]'
	touch gate
	for pid in "${pids[@]}"; do
		finish "$pid"
		successes=$((successes + !status))
	done
	assert_equal "$successes $(echo perf.data*)" "1 perf.data"
}

@test "a recording that is moved away meanwhile gets its own build ids" {
	start_recorder
	mv perf.data moved.data
	"$PERFLINE" record -q "${FAULTS[@]}" -- "$BIN/hotspots" 10
	finish_recorder
	assert_contains "$(<errors)" "the recording is in $PWD/moved.data"
	assert_equal "$(find .debug -name elf | grep -c tally)" 1
	assert_touches 200 -i moved.data
}

@test "a recording that is removed meanwhile is saved again" {
	start_recorder
	rm perf.data
	finish_recorder
	assert_contains "$(<errors)" "perf.data was removed while it was written"
	assert_touches 200
}

@test "samples that the kernel drops at a high rate are not blamed on the buffers" {
	run_ok record -e cpu-clock:u -F max -m 64M -- "$BIN/hotspots" 20000
	assert_lacks "$stderr" "full buffers"
	run_ok report --stats
	assert_lacks "$stderr" overflowed
}

# The upstream perfs that are at hand: PERFLINE_PEER, and perhaps a newer one.
peers() {
	echo "$PERFLINE_PEER"
	[ -z "${PERFLINE_NEWEST_PEER:-}" ] || echo "$PERFLINE_NEWEST_PEER"
}

# assert_peers_read RECORDER...: as a file and as a stream, with no word on stderr.
assert_peers_read() {
	local peer file samples

	"$PERFLINE" "$@" >/dev/null
	"$PERFLINE" "${@:1:$#-3}" -o - "${@: -3}" >stream.data 2>/dev/null
	for peer in $(peers); do
		for file in perf.data stream.data; do
			samples=$("$PERFLINE" report --stats --json -i $file | jq .totals.samples)
			assert_equal "$* $file: $("$peer" script -f -G -F tid -i $file 2>complaints | wc -l) $(<complaints)" \
				"$* $file: $samples "
		done
	done
}

@test "upstream reads every kind of recording without a complaint" {
	need_peer
	for options in -q -qz -qg "-qz --call-graph dwarf" "-q -e {cpu-clock,page-faults}"; do
		# shellcheck disable=SC2086 # some cases have several options
		assert_peers_read record $options -- "$BIN/hotspots" 500
	done
	assert_peers_read c2c record -q -- "$BIN/hotspots" 500
	need_tracepoint syscalls/sys_enter_futex
	assert_peers_read lock record -q -- "$BIN/kernel-locks" 500
}

@test "a compressed file announces a buffer of whole pages, and a stream has no empty feature" {
	run_ok record -z "${FAULTS[@]}" -- true
	assert_equal "$(tail -c 8 perf.data | od -An -tu4 -N4 | tr -d ' ')" 524288
	"$PERFLINE" record -q -o - -- true >stream.data
	run_ok report -D -i stream.data
	assert_lacks "$output" "[0x10]: event: 80"
}
