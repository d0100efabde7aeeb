#!/usr/bin/env bats
# Live timer recordings of programs whose sharing is known, made without privileges.
# tools/check-sharing repeats the tests named "verdict", and sets the two variables below.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and the helpers set others

load helpers
load recording

read -ra LEVELS <<<"${SHARING_LEVELS:-O0 O2}"
TRIES=${SHARING_TRIES:-5}
MILLIONS=20

setup_file() {
	local sources=$WORKLOADS/sharing level

	BIN=$(mktemp -d /tmp/perfline-test.XXXXXX)
	export BIN
	cp "$PERFLINE" "$BIN/perfline"
	cc "$WORKLOADS/may-sample.c" -o "$BIN/may-sample"
	for level in "${LEVELS[@]}"; do
		cc "-$level" -g -pthread "$sources/sharing.c" -o "$BIN/sharing-$level"
		cc "-$level" -g -pthread "$sources/neighbours.c" -o "$BIN/neighbours-$level"
		c++ "-$level" -g -pthread "$sources/counters.cpp" -o "$BIN/counters-$level"
	done
	cc -O2 -g -pthread "$sources/unseen.c" -o "$BIN/unseen"
	chmod 755 "$BIN" "$BIN"/*
}

# record COMMAND...: leaves the report in $output. The file cpu-percent gets the kernel's account
# of the CPU time, in percent of the time that passed.
record() {
	local TIMEFORMAT=%P

	((${#as_user[@]})) || drop_privileges
	{ time run_ok c2c record --timer -N -- "$@" 2>&5; } 5>&2 2>cpu-percent
	run_ok c2c report --json
}

# Threads that took turns shared nothing, and a busy machine may make them do that. The test is
# skipped only if the kernel agrees with perfline about it.
record_in_parallel() {
	local try percent disagreements=0

	(($(nproc) > 1)) || skip "there is only one CPU"
	for ((try = 0; try < TRIES; try++)); do
		record "$@"
		[ "$(jq '.timer.parallel_percent < 30' <<<"$output")" = true ] || return 0
		percent=$(<cpu-percent)
		((${percent%[.,]*} < 150)) || ((++disagreements))
	done
	((2 * disagreements <= TRIES)) || fail "the threads ran at the same time, but perfline did not see that"
	skip "the threads hardly ran at the same time, in $TRIES recordings"
}

SUMMARY='.findings | map([.verdict, .object] + (.members | sort) + [.evidence] | join(" ")) | join("; ")'

# assert_verdict PROGRAM CASE EXPECTED [FILTER]: at each level of optimisation.
assert_verdict() {
	local level

	for level in "${LEVELS[@]}"; do
		echo "at -$level"
		record_in_parallel "$BIN/$1-$level" "$2" "$MILLIONS"
		assert_json "${4:-$SUMMARY}" "$3"
	done
}

assert_no_finding() {
	record "$@"
	assert_json '[.timer.samples > 100, .findings]' '[true,[]]'
}

@test "verdict: two members of a static" {
	assert_verdict sharing false "false-sharing traffic rx tx stalls"
	assert_json '.findings[0].uses | [(map(.tid) | unique | length), (map([.member, .tid]) | unique | length)]' '[2,2]'
	assert_json '.findings[0].uses | map(.source | sub(".*/"; "")) | unique[]' \
		"sharing.c:$(awk '/^CASE\(run_false/ { print NR }' "$WORKLOADS/sharing/sharing.c")"
	assert_json '.findings[0].remedy | test("rx|tx")' true
	assert_json '.timer | .with_address > .samples / 2' true
}

@test "verdict: a writer beside a reader" {
	assert_verdict sharing reader "false-sharing config epoch limit stalls"
	assert_json '.findings[0].uses | map(select(.member == "limit").access) | unique[]' reads
}

@test "verdict: structs on the heap" {
	assert_verdict sharing heap "false-sharing struct worker count sum stalls"
}

@test "verdict: sharing that is spread over an array is one finding" {
	assert_verdict sharing diffuse "false-sharing grid" '.findings[] | "\(.verdict) \(.object)"'
}

@test "verdict: one counter for all" {
	assert_verdict sharing true "true-sharing total" '.findings[] | "\(.verdict) \(.object)"'
}

@test "verdict: none once the members are padded" {
	MILLIONS=60 assert_verdict sharing padded ""
}

@test "verdict: none for data that is only read" {
	assert_verdict sharing readonly ""
}

@test "verdict: none for threads that write in turn" {
	for level in "${LEVELS[@]}"; do
		assert_no_finding "$BIN/sharing-$level" handoff "$MILLIONS"
	done
}

@test "verdict: a std::vector of atomics, with more threads than cores" {
	for level in "${LEVELS[@]}"; do
		record_in_parallel "$BIN/counters-$level" $((4 * $(nproc))) $((MILLIONS * $(nproc)))

		# Unoptimised code gets the element from a call, which hides the vector.
		assert_json '.findings[] | "\(.verdict) \(.object) \(.evidence)"' \
			"false-sharing $([ "$level" = O0 ] && echo "atomic<long int>" || echo counters) stalls"
	done
}

@test "verdict: two mutexes on one line" {
	assert_verdict neighbours mutexes "false-sharing locks left right stalls"
}

@test "verdict: an array of counters, with more threads than cores" {
	assert_verdict neighbours crowd "false-sharing hits stalls" '.findings[] | "\(.verdict) \(.object) \(.evidence)"'
}

@test "verdict: plain stores have no proven cost" {
	assert_verdict neighbours stores "false-sharing flags left right unproven"
	run_ok c2c report --fail-above 1
}

@test "verdict: the indices of a ring buffer go by who writes them" {
	assert_verdict neighbours ring "ring head tail" \
		'.findings[] | select(.verdict == "false-sharing") | [.object] + (.members | sort) | join(" ")'
}

@test "verdict: none on one CPU" {
	local cpu

	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	assert_no_finding taskset -c "$cpu" "$BIN/sharing-${LEVELS[0]}" false "$MILLIONS"
}

@test "verdict: none in xz" {
	command -v xz >/dev/null || skip "xz is not installed"
	seq 600000 >numbers
	chmod 644 numbers
	assert_no_finding sh -c 'exec xz -T2 -3 --block-size=512KiB <numbers >numbers.xz'
}

@test "verdict: none in CPython's threads" {
	assert_no_finding /usr/bin/python3 -c '
import threading
counts = [0, 0]
def count(mine):
    for _ in range(3000000):
        counts[mine] += 1
for mine in 0, 1:
    threading.Thread(target=count, args=[mine]).start()'
}

@test "c2c report --fail-above: fails on costly false sharing alone" {
	record_in_parallel "$BIN/sharing-O2" false "$MILLIONS"
	run_status 1 c2c report --fail-above 5
	assert_contains "$output" traffic
	run_ok c2c report --fail-above 100
	record_in_parallel "$BIN/sharing-O2" true "$MILLIONS"
	run_ok c2c report --fail-above 5
}

@test "c2c report --fail-above: fails where it could not look" {
	run_ok c2c report -i "$DATA/sharing.data.gz" --symfs "$DATA/symfs" --fail-above 100
	run_status 1 c2c report -i "$DATA/sharing.data.gz" --symfs . --fail-above 100
	assert_contains "$stderr" "too few usable samples"
}

# assert_inconclusive PART: of the conclusion of perf.data.
assert_inconclusive() {
	assert_json '[.outcome, .findings]' '["inconclusive",[]]'
	assert_contains "$(jq -r '.conclusion | join(" ")' <<<"$output")" "$1"
	run_status 1 c2c report --fail-above 100
	assert_contains "$output" "Could not tell"
}

@test "c2c report: time in the kernel or in JIT code is no all-clear" {
	record "$BIN/unseen" kernel
	assert_json '.coverage_percent < 40' true
	assert_inconclusive "was in the kernel"
	record "$BIN/unseen" jit
	assert_json '.coverage_percent < 10' true
	assert_inconclusive "was in JIT code"
}

@test "c2c report: threads that had one CPU between them are no all-clear" {
	record taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		"$BIN/sharing-O2" false 60
	assert_inconclusive "all threads ran on one CPU"
}

@test "c2c report: a program that was examined gets the all-clear" {
	record_in_parallel "$BIN/sharing-O2" padded 60
	assert_json '[.outcome, .coverage_percent > 50]' '["not-found",true]'
	run_ok c2c report --fail-above 1
}

@test "c2c report: without debug information, symbol and offset" {
	strip -g "$BIN/sharing-O2" -o "$BIN/bare"
	chmod 755 "$BIN/bare"
	record_in_parallel "$BIN/bare" false "$MILLIONS"
	assert_json "$SUMMARY" "false-sharing traffic +0x0 +0x8 stalls"
}

@test "c2c record: turns to the timer by itself, and says so in one line" {
	[ -z "$(compgen -G '/sys/bus/event_source/devices/*/events/mem-loads')" ] && [ ! -e /sys/bus/event_source/devices/ibs_op ] ||
		skip "this machine samples memory"
	drop_privileges
	run_ok c2c record -N -- "$BIN/sharing-O2" padded 1
	assert_equal "$(grep -c timer <<<"$stderr")" 1
	run_ok c2c report --json
	assert_json '.timer.samples > 0' true
}

@test "c2c record: a timer takes neither -k, -l nor -e" {
	for option in -k -l50 -ecpu-clock; do
		run_misused c2c record --timer "$option" -- true
		assert_contains "$stderr" "${option:0:2} "
	done
}

@test "c2c report: a synthetic arm64 recording of a cross-compiled program" {
	command -v clang ld.lld >/dev/null || skip "clang is not installed"
	clang --target=aarch64-linux-gnu -march=armv8.1-a -O2 -g -fuse-ld=lld -nostdlib -shared \
		-Wl,-z,separate-loadable-segments "$WORKLOADS/sharing/arm64.c" -o program

	python3 "$WORKLOADS/sharing/arm64-recording.py" "$PWD/program" "$(nm program | awk '/ traffic$/ { print $1 }')" perf.data
	run_ok c2c report --json
	assert_json "$SUMMARY" "false-sharing traffic left right stalls"
	assert_json '.timer | [.samples, .with_address]' '[2000,2000]'

	python3 "$WORKLOADS/sharing/arm64-recording.py" "$PWD/program" 7f0000000000 perf.data
	run_ok c2c report --json
	assert_json "$SUMMARY" "false-sharing struct pair left right stalls"
}
