#!/usr/bin/env bats
# A limit on the size of files, at one size after another. tests/unit/cli/failures_test.c has the
# loops that need no process of their own.

load helpers
load recording

# run_limited BYTES ARGUMENT...: both streams go to a pipe, which the limit spares.
run_limited() {
	run with_file_limit "$1" "$PERFLINE" "${@:2}"
}

@test "an export that meets the limit says so, and leaves the older file alone" {
	echo old >out
	gzip -dc "$DATA/contention.data.gz" >in
	for option in --html --pprof --output; do
		run_limited 100 lock report -q -i in $option out
		assert_equal "$status $output" "1 perfline: can't write out: File too large"
		assert_equal "$(cat out*)" old
	done
}

@test "wherever the recorder's writes fail, it says so and the older recording survives" {
	local recording=(record -q -N -e page-faults:u -c 1 -- "$BIN/tally" 500) size limit
	run_ok "${recording[@]}"
	size=$(stat -c %s perf.data)
	for ((limit = 0; limit < size * 9 / 10; limit += limit / 2 + size / 100)); do
		rm perf.data*
		echo earlier >perf.data
		run_limited $limit "${recording[@]}"
		assert_equal "$status ${#lines[@]}" "1 1"
		assert_contains "$output" "perf.data: can't be written"
		if [ -e perf.data.old ]; then
			assert_equal "$(echo perf.data*) $(<perf.data.old)" "perf.data perf.data.old earlier"
			run_ok report --stats
			assert_contains "$stderr" "warning: perf.data"
		else
			assert_equal "$(echo perf.data*) $(<perf.data)" "perf.data earlier"
		fi
	done
}
