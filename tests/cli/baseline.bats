#!/usr/bin/env bats
# --baseline: two recordings side by side.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD
	PROFILES=(-f -i "$DATA/group.data" --baseline "$DATA/group.data" --symfs "$DATA/symfs")
	LOCKS=(-f -i "$DATA/released-1/lock.data" --baseline "$DATA/released-1/killed.data"
		--symfs "$DATA/released-1/symfs")
}

@test "a recording does not differ from itself, in any report" {
	for report in report annotate; do
		run_ok $report "${PROFILES[@]}"
		assert_contains "${lines[0]}" "there is no change beyond noise"
	done
	run_ok c2c report -f -i "$DATA/sharing.data.gz" --baseline "$DATA/sharing.data.gz" --symfs "$DATA/symfs" --json
	assert_json '.findings[0] | [.change, .comparison, .baseline.percent == .percent, .uses[0].change]' '[0,"noise",true,0]'
}

@test "a lock's waits are compared in absolute terms, in every format" {
	run_ok lock report "${LOCKS[@]}" --json
	assert_json '.locks[0] | [.name, .wait_total_ns, .baseline.wait_total_ns, .change, .comparison]' \
		'["cache.lock",2460379674,1281119139,1179260535,"higher"]'
	assert_json '.locks[0].holders[0] | [.function, .baseline.wait_ns > 1e9]' '["rebuild_index",true]'
	assert_json '[.locks[] | select(.comparison | startswith("new")).baseline] | unique' '[null]'
	run_ok lock report "${LOCKS[@]}"
	assert_contains "$output" "cache.lock went from 1.28 s to 2.46 s (higher)."
	run_ok lock report "${LOCKS[@]}" --csv=locks
	assert_contains "${lines[0]}" ",baseline.wait_total_ns,"
	assert_contains "${lines[1]}" "1281119139,2460379674,1179260535,92.05,higher,cache.lock,"
	run_ok lock report "${LOCKS[@]}" --folded
	assert_equal "$(awk '/cache.lock/ { before += $(NF - 1); after += $NF } END { printf "%.0f %.0f", before, after }' <<<"$output")" \
		"1281119139 2460379674"
	run_ok lock report "${LOCKS[@]}" --pprof profile.gz
	assert_contains "$(gzip -dc profile.gz | strings)" baseline_waiters
	run_ok lock report "${LOCKS[@]}" --html page.html
	run -0 "$BATS_TEST_DIRNAME/browse-page" page.html "text .conclusion p" "text .frame.higher" "text .flame .status"
	assert_contains "${lines[0]}" "there are changes beyond noise"
	assert_equal "${lines[*]:1}" "all all: from 1.61 s to 3.09 s, higher"
}

@test "a gain shows on its function and its line, although that has moved and the program is renamed" {
	need_sampling
	cp "$WORKLOADS/hotspots.c" .
	cc -O2 -g hotspots.c -o slow
	run_ok record -q -e cpu-clock:u -o before.data ./slow
	sed -i -e '1i /* This moves every line. */' -e 's/i < 10000/i < 1000/' hotspots.c
	cc -O2 -g hotspots.c -o fast
	run_ok record -q -e cpu-clock:u ./fast
	run_ok report --baseline before.data --json
	assert_json '.tables[0].rows[0] | [.symbol, .comparison, .baseline.period[0] == .before]' '["[.] crunch","lower",true]'
	run_ok annotate --baseline before.data --json crunch
	assert_json '.symbols[0].source[0] | [.line, .comparison, (.text | test("CYCLES"))]' '[24,"lower",true]'
	assert_json '[.symbols[0].source[] | select(.text | test("i < 10000")) | [.samples, .comparison[:4]]]' '[[[0],"gone"]]'
}

# compare_delegating 'OWN OTHER' 'OWN OTHER' [OPTION...]: annotates the second run against the first.
compare_delegating() {
	need_sampling
	# shellcheck disable=SC2086 # two numbers
	{
		run_ok record -q -e page-faults:u -c 1 "${@:3}" -o before.data ./delegating $1
		run_ok record -q -e page-faults:u -c 1 "${@:3}" ./delegating $2
	}
	run_ok annotate --baseline before.data --json delegate
}

@test "annotate compares what a line calls, and also its own cost" {
	cc -O0 -g "$WORKLOADS/delegating.c" -o delegating
	compare_delegating '100 1000' '100 50' -g
	assert_contains "$output" "delegate, with what it calls, went from"
	for table in lines source; do
		assert_json ".symbols[0].${table}[0] | [(.text | test(\"CALL\")), .change, .comparison, .own_change]" \
			'[true,-950,"lower",0]'
	done
	run_ok annotate --baseline before.data delegate
	assert_contains "$output" "/* CALL */"
	run_ok annotate --baseline before.data --json
	assert_json '[.symbols[:2][] | [.name, .comparison]]' '[["touch","lower"],["delegate","lower"]]'

	compare_delegating '10 1900' '200 1900' -g
	assert_json '.symbols[0] | [.comparison, .own_comparison]' '["noise","higher"]'
	assert_contains "$output" "delegate itself went from"
}

@test "annotate does not vouch for calls that the stacks can't show" {
	cc -O2 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer "$WORKLOADS/delegating.c" -o delegating
	compare_delegating '100 1000' '100 50'
	assert_contains "$output" "can't tell whether what it calls has changed"
	assert_contains "$output" "no stacks show what each call cost"
	compare_delegating '100 1000' '100 50' -g
	assert_contains "$output" "can't tell whether what it calls has changed"
}

@test "what can't be compared is refused" {
	run_fails report -f -i "$DATA/group.data" --baseline "$DATA/sharing.data.gz"
	assert_contains "$stderr" "can't compare recordings of different events"
	run_misused report -i a.data -i b.data
	assert_contains "$stderr" "--baseline"
	run_misused report "${PROFILES[@]}" --tid 1
	run_misused diff a.data b.data
	assert_contains "$stderr" "perfline report --baseline"
}
