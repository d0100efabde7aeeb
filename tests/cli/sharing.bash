# What the tests of live c2c recordings share. They record with the timer, and without privileges.
# tools/check-sharing repeats the tests named "verdict", and sets the two variables below.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq has its own variables, and bats sets some

load helpers
load recording

read -ra LEVELS <<<"${SHARING_LEVELS:-O0 O2}"
TRIES=${SHARING_TRIES:-5}
MILLIONS=20
SOURCES=$WORKLOADS/sharing
RECORD_OPTIONS=()

# line_of FILE WORDS: the number of the line of a workload that has them.
line_of() {
	grep -n -m1 -F "$2" "$SOURCES/$1" | cut -d: -f1
}

# record COMMAND...: leaves the report in $output. The file cpu-percent gets the kernel's account
# of the CPU time, in percent of the time that passed.
record() {
	local TIMEFORMAT=%P

	((${#as_user[@]})) || drop_privileges
	{ time run_ok c2c record --timer -N "${RECORD_OPTIONS[@]}" -- "$@" 2>&5; } 5>&2 2>cpu-percent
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
