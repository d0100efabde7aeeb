#!/usr/bin/env bats
# perfline report
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# assert_as_upstream FILE
assert_as_upstream() {
	run_ok report --stats -f -i "$1"
	assert_equal "$output" "$("$PERFLINE_PEER" report --stats -f -i "$1" 2>/dev/null)"
}

@test "--stats has upstream's layout" {
	run_ok report --stats -i "$DATA/lockdep-lost.data.gz"
	assert_equal "${lines[0]}" "Aggregated stats:"
	assert_equal "${lines[1]}" "               TOTAL events:      52324"
	assert_equal "${lines[3]}" "                LOST events:          6  ( 0.0%)"
	assert_equal "${lines[7]}" "              SAMPLE events:      49468  (94.5%)"
	assert_equal "${lines[-3]}" "lock:lock_release stats:"
	assert_equal "${lines[-2]}" "              SAMPLE events:      20395"
	assert_equal "${lines[-1]}" "        LOST_SAMPLES events:        141"
}

@test "--stats --json has the totals, the records and the events" {
	run_ok report --stats --json -i "$DATA/lockdep-lost.data.gz"
	assert_json .totals '{"records":52324,"samples":49468,"lost":372}'
	assert_json '[.records[].count] | add' 52324
	assert_json '.events[2]' '{"name":"lock:lock_contended","samples":389,"lost_samples":3}'
}

@test "compressed records are counted beside what they hold" {
	run_ok report --stats --json -i "$DATA/contention-zstd.data"
	assert_json '.records[] | select(.type == "COMPRESSED").count' 4
	assert_json .totals.records 4800
}

@test "--stats is upstream's, to the byte" {
	need_peer
	zcat "$DATA/lockdep-lost.data.gz" >"$BATS_TEST_TMPDIR/lost.data"
	for file in "$BATS_TEST_TMPDIR/lost.data" "$DATA"/{group,contention-zstd,threads-dir}.data; do
		assert_as_upstream "$file"
	done
}

@test "--stats is upstream's on every public recording that upstream reads" {
	need_peer
	need_public
	while IFS=$'\t' read -r file _ is_read _; do
		[ "$is_read" != yes ] || assert_as_upstream "$PERFLINE_PUBLIC/$file"
	done <"$PERFLINE_PUBLIC/index.tsv"
}
