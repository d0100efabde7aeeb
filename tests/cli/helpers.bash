# What every command-line test shares. After a run_* helper, stdout is in $output and ${lines[@]},
# and stderr in $stderr and ${stderr_lines[@]}.
# shellcheck shell=bash disable=SC2154 # bats sets those variables

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
PERFLINE=$(realpath "${PERFLINE:-$ROOT/build/perfline}")
export ROOT PERFLINE DATA=$ROOT/tests/data WORKLOADS=$ROOT/tests/workloads

# No test sees the real build-id cache.
export HOME=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}
unset PERF_BUILDID_DIR

# with_file_limit BYTES COMMAND...: the limit would cut off the counts of `make coverage` too.
with_file_limit() {
	GCOV_PREFIX=$BATS_FILE_TMPDIR/counts prlimit --fsize="$1" "${@:2}"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# run_status STATUS ARGUMENT...: runs perfline, which must exit so.
run_status() {
	run --separate-stderr "$PERFLINE" "${@:2}"
	[ "$status" = "$1" ] || fail "perfline ${*:2}: exit status $status, not $1" "$stderr"
}

run_ok() {
	run_status 0 "$@"
}

# run_fails ARGUMENT...: perfline must exit 1 and print no result.
run_fails() {
	run_status 1 "$@" && assert_equal "$output" ""
}

# run_misused ARGUMENT...: perfline must exit 2 with one line on stderr.
run_misused() {
	run_status 2 "$@" && assert_equal "$output" "" && assert_equal "${#stderr_lines[@]}" 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[ "$1" = "$2" ] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_json FILTER EXPECTED: what jq makes of $output, in compact form and with strings bare.
assert_json() {
	assert_equal "$(jq -cr "$1" <<<"$output")" "$2"
}

# assert_lacks TEXT PART
assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

need_public() {
	[ -d "${PERFLINE_PUBLIC:-}" ] || skip "PERFLINE_PUBLIC names no folder of public recordings"
}

need_peer() {
	[ -x "${PERFLINE_PEER:-}" ] || skip "PERFLINE_PEER names no upstream perf"
}

# A test skips on the kernel's word, and never because perfline failed.
need_sampling() {
	local probe=$BATS_TEST_TMPDIR/may-sample why

	cc "$WORKLOADS/may-sample.c" -o "$probe"
	why=$("$probe" user) || skip "the kernel refuses to sample: $why"
}

# need_syscall_file PID
need_syscall_file() {
	cat "/proc/$1/syscall" >/dev/null || skip "this user may not read /proc/PID/syscall"
}
