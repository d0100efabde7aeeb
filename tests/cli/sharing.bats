#!/usr/bin/env bats
# Live timer recordings of programs whose sharing is known.
# shellcheck disable=SC2016,SC2034,SC2154 # jq expands its own variables, and the helpers use and set others

# bats file_tags=all-cpus

load sharing

# An array's samples are spread over all its lines, so it takes more of them.
ARRAY_MILLIONS=120

setup_file() {
	local level

	make_bin
	for level in "${LEVELS[@]}"; do
		cc "-$level" -g -pthread "$SOURCES/sharing.c" -o "$BIN/sharing-$level"
		cc "-$level" -g -pthread "$SOURCES/neighbours.c" -o "$BIN/neighbours-$level"
		cc "-$level" -g -pthread "$SOURCES/timing.c" -o "$BIN/timing-$level"
		c++ "-$level" -g -pthread "$SOURCES/counters.cpp" -o "$BIN/counters-$level"
	done
	cc -O2 -g -pthread "$SOURCES/unseen.c" -o "$BIN/unseen"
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

# bats test_tags=every-build
@test "verdict: structs on the heap" {
	assert_verdict sharing heap "false-sharing struct worker count sum stalls"
}

@test "verdict: sharing that is spread over an array is one finding" {
	MILLIONS=$ARRAY_MILLIONS assert_verdict sharing diffuse "false-sharing grid" '.findings[] | "\(.verdict) \(.object)"'
}

@test "c2c report: an array's share is called no measure of cost" {
	record_in_parallel "$BIN/sharing-O2" diffuse "$ARRAY_MILLIONS"
	assert_json '.findings[0].cost | test("no measure of cost")' true
	assert_json .measured_slowdown null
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
		assert_json '.findings[] | "\(.verdict) \(.object) \(.evidence)"' "false-sharing counters stalls"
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

@test "verdict: tasks that move between threads share falsely" {
	assert_verdict timing tasks "false-sharing counts stalls" '.findings[] | "\(.verdict) \(.object) \(.evidence)"'
}

@test "verdict: none for such tasks once they are padded" {
	assert_verdict timing padded-tasks ""
}

@test "verdict: none in an array whose lines are never used at once" {
	assert_verdict timing in-turn ""
}

# bats test_tags=every-build
@test "verdict: a store that stalls at the unlock after it" {
	assert_verdict timing store-unlock "false-sharing slots [0] [1] stalls"
	assert_json '.findings[0].uses | map(.source) | unique[]' "timing.c:$(line_of timing.c '/* misses */')"
	assert_json '.findings[0] | [.percent > 25, (.cost | test("waited for these stores"))]' '[true,true]'
}

@test "verdict: a store that stalls at a fence" {
	assert_verdict timing store-fence "false-sharing slots [0] [1] stalls"
}

@test "verdict: none for such stores once they are padded" {
	assert_verdict timing padded-store ""
}

@test "verdict: a member that is only read, beside one that all update" {
	LEVELS=("${LEVELS[-1]}")
	[ "${LEVELS[0]}" != O0 ] || skip "without optimization the read overwrites the register that has its address"
	# The read costs only a few percent even when the threads always run at once.
	MILLIONS=40 assert_verdict timing bystander "false-sharing mask users, true-sharing users" \
		'.findings | map([.verdict] + (.members | sort) | join(" ")) | sort | join(", ")'
	assert_json '[.findings[].percent] | add <= 100' true
}

@test "verdict: what a lock guards is shared truly with it" {
	assert_verdict timing reader-lock "true-sharing guarded lock" '.findings[] | "\(.verdict) \(.object) \(.cause)"'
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

# bats test_tags=every-build
@test "c2c report: time in the kernel or in JIT code is no all-clear" {
	record "$BIN/unseen" kernel
	assert_json '.coverage_percent < 40' true
	assert_inconclusive "was in the kernel"
	record "$BIN/unseen" jit
	assert_json '.coverage_percent < 10' true
	assert_inconclusive "was in JIT code"
}

@test "c2c report, diagnose: a third of the time unexamined is no all-clear" {
	record_in_parallel "$BIN/unseen" some-jit
	assert_json '[.coverage_percent > 50, (.unexamined | max_by(.percent).reason)]' '[true,"jit-code"]'
	assert_inconclusive "was in JIT code"

	# A busy machine may add a cause, but can't remove the doubt.
	run_ok diagnose --json -o diagnosis.data -- "$BIN/unseen" some-jit
	assert_json '[.outcome != "not-found", .sharing_coverage_percent < 80, (.unexamined | max_by(.percent).reason)]' \
		'[true,true,"jit-code"]'
	assert_json '.busy_cpus <= 1 or (.conclusion | any(test("for sharing.* was in JIT code")))' true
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

@test "c2c record: a timer takes neither -l nor -e" {
	for option in -l50 -ecpu-clock; do
		run_misused c2c record --timer "$option" -- true
		assert_contains "$stderr" "${option:0:2} "
	done
}

# bats test_tags=every-build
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
