#!/usr/bin/env bats
# Folded stacks, pprof and CSV, on the recordings whose answers tests/data/README.md gives.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

PROFILE=(-i "$DATA/group.data" --symfs "$DATA/symfs")
LOCKS=(-i "$DATA/contention.data.gz")

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

sum_of_weights() {
	awk '{ sum += $NF } END { printf "%.0f", sum }' <<<"$output"
}

# pprof ARGUMENT...: Go may build the tool first, so its cache outlives the test.
pprof() {
	GOPROXY=off GOTOOLCHAIN=local GOCACHE=$ROOT/build/go-cache go tool pprof -symbolize=none "$@"
}

# pprof_total FILE OPTION...
pprof_total() {
	pprof -top -unit=ns "${@:2}" "$1" | sed -n 's/.* of \([0-9]*\)\(ns\)\? total$/\1/p'
}

# assert_joins PARENTS CHILDREN FIELD TOTAL ARGUMENT...: the children's FIELD sums to each parent's TOTAL.
assert_joins() {
	"$PERFLINE" "${@:5}" -q --csv="$1" >parents.csv
	"$PERFLINE" "${@:5}" -q --csv="$2" >children.csv
	python3 - "$3" "$4" <<-'END'
		import collections, csv, sys
		field, total, sums = *sys.argv[1:], collections.Counter()
		parents = {row["row_id"]: row for row in csv.DictReader(open("parents.csv"))}
		for row in csv.DictReader(open("children.csv")):
		    assert row["parent"] in parents[row["parent_row_id"]].values(), row
		    sums[row["parent_row_id"]] += int(row[field] or 0)
		assert sums and all(int(parents[id][total]) == sum for id, sum in sums.items()), sums
	END
}

@test "folded stacks are distinct, add up to the waits, and don't depend on -j" {
	run_ok lock contention "${LOCKS[@]}" --folded -j1
	assert_equal "$(sum_of_weights)" 3695161053
	assert_equal "$(awk '{ $NF = "" } seen[$0]++' <<<"$output")" ""
	assert_equal "$("$PERFLINE" lock contention -q "${LOCKS[@]}" --folded=waiters -j3)" "$output"
	run_misused lock contention -q "${LOCKS[@]}" --folded=nothing
	assert_contains "$stderr" "there are waiters, holders"
}

@test "pprof reads lock waits with the same totals" {
	run_ok lock report "${LOCKS[@]}" --pprof waits.gz
	assert_equal "$(pprof_total waits.gz)" 3695161053
	assert_equal "$(pprof_total waits.gz -sample_index=waiters_samples)" 4467
}

@test "pprof reads a profile with the same totals, and the same cost of a function" {
	run_ok report "${PROFILE[@]}" --pprof profile.gz
	run_ok report "${PROFILE[@]}" --json
	assert_json '[.tables[0].rows[].period[0]] | add' "$(pprof_total profile.gz)"
	assert_json '[.tables[0].rows[].samples[0]] | add' "$(pprof_total profile.gz -sample_index=0)"
	assert_json '.tables[0].rows[] | select(.symbol == "[.] crunch") | "\(.period[0])ns"' \
		"$(pprof -top -unit=ns profile.gz | awk '$6 == "crunch" { print $1 }')"
}

@test "script exports the stacks of report" {
	run_ok report "${LOCKS[@]}" --folded
	assert_equal "$(sum_of_weights)" 4467
	assert_equal "$("$PERFLINE" script -q "${LOCKS[@]}" --folded)" "$output"
	assert_equal "$("$PERFLINE" lock script -q "${LOCKS[@]}" --folded)" "$output"
	run_ok script "${PROFILE[@]}" -S crunch --folded
	assert_equal "$output" "hotspots;crunch 254750000"
	run_ok script "${PROFILE[@]}" -S crunch --pprof out.gz
	assert_equal "$(pprof_total out.gz)" 254750000
}

@test "annotate exports source lines, of the functions that were asked for" {
	run_ok annotate "${PROFILE[@]}" -s crunch --folded
	assert_equal "$(sum_of_weights)" 254750000
	assert_contains "$output" "hotspots;crunch hotspots.c:23 238500000"
	run_ok annotate "${PROFILE[@]}" crunch --folded=page-faults/period=1/
	assert_equal "$output" "hotspots;crunch hotspots.c:21 5000"
	run_ok annotate "${PROFILE[@]}" -d hotspots --pprof out.gz
	assert_equal "$(pprof_total out.gz)" 255250000
}

@test "annotate exports each caller with the line of its call" {
	need_sampling
	cc -O0 -g "$WORKLOADS/hotspots.c" -o hotspots
	run_ok record -N -e page-faults:u -c 1 --call-graph dwarf,1024 ./hotspots 100
	run_ok annotate -s crunch --folded
	assert_equal "$(sed -n 's/^hotspots;.*;main /main /p' <<<"$output")" "main hotspots.c:36;crunch hotspots.c:21 100"
}

@test "c2c exports who used which member, by blamed samples or by HITMs and peer snoops" {
	run_ok c2c report -i "$DATA/sharing.data.gz" --symfs "$DATA/symfs" --folded=sharing
	assert_equal "$output" "sharing;run_false;run_false;traffic.rx 2106
sharing;run_false;traffic.tx 2038"
	run_ok c2c report -i "$DATA/c2c-synthetic.data.gz" --symfs "$DATA/symfs" --pprof out.gz
	assert_equal "$(pprof_total out.gz -sample_index=sharing)" $((191 + 76 + 53))
}

@test "a frame without a name is its binary and its address" {
	run_ok report "${LOCKS[@]}" --folded
	assert_contains "$output" "churn;kernel-locks+0x12fc;0xffffffff8140125b;"
}

@test "what has no stacks refuses them by name, and leaves no file" {
	for command in "report --stats" "report -D" "script -D" "lock info"; do
		for option in --folded --pprof=out; do
			# shellcheck disable=SC2086 # a command is several words
			run_misused $command -q "${LOCKS[@]}" $option
			assert_contains "$stderr" "leave out ${option%=*}"
		done
	done
	assert_equal "$(compgen -G 'out*')" ""
}

@test "a file never replaces the recording, and a failed write keeps the old one" {
	cp "$DATA/group.data" in
	ln -s in alias.data
	cp -r "$DATA/threads-dir.data" folder
	run_misused report -i in --pprof in
	run_misused report -i in --html alias.data
	run_misused report -i - --pprof in <alias.data
	run_misused report -i folder --pprof folder/data.0
	cmp in "$DATA/group.data"

	run_fails report -i in --pprof missing/out
	run_fails report -i in --pprof /dev/full
	assert_contains "$stderr" "can't write /dev/full: No space left"

	echo old >out
	without_room() { (trap '' XFSZ && with_file_limit 1024 "$PERFLINE" "$@"); }
	run -1 without_room lock report -q -i "$DATA/lockdep.data.gz" --output out --json
	assert_equal "$(cat out*)" old
}

@test "CSV rows name their parents" {
	assert_joins symbols instructions samples:cpu-clock{,} annotate "${PROFILE[@]}" -d hotspots
	assert_joins locks locks.waiters wait_ns wait_total_ns lock report "${LOCKS[@]}"
	run_ok c2c report -i "$DATA/c2c-synthetic.data.gz" --symfs "$DATA/symfs" --csv=offsets
	assert_contains "${lines[1]}" ",lines,1,0x"
	run_ok c2c report -i "$DATA/sharing.data.gz" --symfs "$DATA/symfs" --csv=uses
	assert_contains "${lines[1]}" ",findings,1,"
	run_misused report -q "${PROFILE[@]}" --csv=nothing
	assert_contains "$stderr" "there are tables, tables.rows"
}

@test "exports, comparisons and the table of owners mark the waits that are estimates" {
	local polled=(-f -i "$DATA/polled.data.gz" --symfs "$DATA/symfs") total estimated

	run_ok lock report "${polled[@]}" --json
	total=$(jq '[.locks[].wait_total_ns] | add' <<<"$output")
	estimated=$(jq '[.locks[].estimated_ns] | add' <<<"$output")
	assert_json '[.locks[].waiters[].estimated_ns] | add' "$estimated"
	assert_json "[.locks[].holders[].estimated_ns] | add / $estimated * 1000 | round" 1000
	run_ok lock report "${polled[@]}" --folded
	assert_equal "$(sum_of_weights)" "$total"
	output=$(grep -F ';[estimated];' <<<"$output")
	assert_equal "$(sum_of_weights)" "$estimated"
	run_ok lock report "${polled[@]}" --folded=holders
	assert_equal "$(sum_of_weights)" "$total"
	assert_contains "$output" ";[estimated];"
	run_ok lock report "${polled[@]}" --baseline "$DATA/polled.data.gz"
	assert_contains "$output" "Some of these amounts are estimates."
	run_ok lock contention "${polled[@]}" -o
	assert_contains "$stderr" "some of these waits are estimates"
}
