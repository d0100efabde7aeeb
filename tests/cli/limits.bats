#!/usr/bin/env bats
# The limits in Documentation/file-format.md, on synthetic recordings, with time and memory capped.

load helpers

REPORTS=("lock report" "c2c report --stdio" "annotate --stdio" "report --stdio" script)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# ASan reserves terabytes of addresses, so it has to watch its own memory.
capped() (
	if ldd "$PERFLINE" | grep -q libasan; then
		export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}hard_rss_limit_mb=1024
	else
		ulimit -v $((1024 * 1024))
	fi
	exec timeout 30 "$PERFLINE" "$@"
)

# run_capped STATUS REPORT [ARGUMENT...]: of perf.data, unless an argument names another.
run_capped() {
	# shellcheck disable=SC2086 # a report is several words
	run "-$1" --separate-stderr capped $2 -j 2 --symfs "$DATA/symfs" "${@:3}"
}

# synthesize SHAPE COUNT
synthesize() {
	"$ROOT/tools/make-scale-data" "$1" "$2" perf.data
}

# assert_refusal PART
assert_refusal() {
	assert_equal "$output" ""
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "$1"
}

# pack COPIES: adds zstd records to perf.data, each of which expands to 8 MB of empty rounds.
pack() {
	python3 - "$1" >>perf.data <<-'END'
		import struct, subprocess, sys
		frame = subprocess.check_output(["zstd", "-1"], input=struct.pack("<IHH", 68, 0, 8) * 2**20)
		sys.stdout.buffer.write((struct.pack("<IHH", 81, 0, 8 + len(frame)) + frame) * int(sys.argv[1]))
	END
}

@test "65,536 events are read, and one more is refused" {
	synthesize events 65536
	run_capped 0 "annotate --stdio" --skip-empty
	assert_contains "$output" "<crunch>"
	synthesize events 65537
	run_capped 1 "report --stdio"
	assert_refusal "perf.data: has more than 65536 events"
}

@test "1,024 threads may be asked for, and no more" {
	synthesize samples 3
	run_capped 0 script -j 1024
	run_capped 2 script -j 1025
	assert_refusal "more than 1024 threads"
}

@test "a CPU may have any number" {
	synthesize cpu-number 2000000000
	for report in "${REPORTS[@]}"; do
		run_capped 0 "$report"
	done
	assert_contains "$output" "[2000000000]"
}

@test "a call chain that fills its record is kept whole" {
	synthesize frames 8000
	for report in "${REPORTS[@]}"; do
		run_capped 0 "$report"
	done
	assert_equal "$(grep -c crunch <<<"$output")" $((3 * 8000))
}

@test "a name that fills its record is kept whole" {
	synthesize name-bytes 65000
	for report in "${REPORTS[@]}"; do
		run_capped 0 "$report"
	done
	assert_equal "$(awk '{ print length($1); exit }' <<<"$output")" 65000
}

@test "zstd records that expand too far are refused, and gzip does not raise their limit" {
	synthesize samples 3
	pack 12
	run_capped 1 "report --stats"
	assert_refusal "expand more than 2048-fold"

	# With a megabyte of other records the ratio is low, until gzip takes that away.
	synthesize samples 3
	python3 -c 'import sys; sys.stdout.buffer.write((b"\x7f\0\0\0\0\0\0\x80" + bytes(32760)) * 32)' \
		>>perf.data
	pack 12
	gzip perf.data
	run_capped 1 "report --stats" -i perf.data.gz
	assert_refusal "expand more than 2048-fold"
}

@test "in a queue of more than 1,024, holders keep their functions and all of the wait" {
	synthesize waiters 3000
	run_capped 0 "lock report" --json
	assert_json '.locks[0] | [.contended, .wait_total_ns, [.holders[] | .function, .wait_ns]]' \
		'[3000,35997000000,["crunch",26994000000,"[waking]",9003000000]]'
}

@test "records beyond 4 GiB are read" {
	synthesize gibibytes 4
	run_capped 0 "report --stats" --json
	assert_json .totals.samples 120000
}

@test "every report is the same with one thread as with four" {
	for file in "$DATA"/*.data "$DATA"/*.data.gz; do
		for report in "${REPORTS[@]}"; do
			for threads in 1 4; do
				# shellcheck disable=SC2086 # a report is several words
				"$PERFLINE" $report -f -i "$file" --symfs "$DATA/symfs" -j $threads \
					>$threads.out 2>$threads.errors || assert_equal $? 1
			done
			cmp 1.out 4.out && cmp 1.errors 4.errors || fail "$report of $file"
		done
	done
}
