# What the tests of sleeps and wake-ups share. Their programs are in tests/workloads/waits.
# shellcheck shell=bash disable=SC2016,SC2034,SC2154 # jq has its own variables, and bats sets some

load helpers
load recording

# build_workloads NAME...
build_workloads() {
	local name

	make_bin
	for name; do
		cc -O2 -g -pthread "$WORKLOADS/waits/$name.c" -o "$BIN/$name"
	done
}

# `ranked` leaves out the user-space locks that cost under a tenth of the worst. A mutex that is held
# for a moment is among those, if its holder happened to be preempted.
DEFINITIONS='
	def user: [.locks[] | select(.space == "user")] | sort_by(-.wait_total_ns);
	def ranked: user | .[0].wait_total_ns as $worst | map(select(.wait_total_ns * 10 >= $worst));
	def top(list): list | map(select(.function != "[waking]")) | max_by(.wait_ns).function;
	def near($truth): . >= 0.75 * $truth and . <= 1.25 * $truth;
	def expect(condition): if condition then true else . end;'

# record PROGRAM MODE: the numbers that it prints go to ${printed[@]}, and the report to $output.
record() {
	need_tracepoint sched/sched_switch
	run_ok lock record -N -- "$BIN/$1" "$2"
	printed=("${lines[@]}")
	run_ok lock report --json
}

assert_that() {
	assert_json "$DEFINITIONS $1" "${2:-true}"
}

# assert_concludes OUTCOME WORDS
assert_concludes() {
	assert_json .outcome "$1"
	assert_contains "$(jq -r '.conclusion[]' <<<"$output")" "$2"
}
