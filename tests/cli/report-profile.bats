#!/usr/bin/env bats
# perfline report's profile, on page faults whose stacks are known by construction.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O0 -g "$WORKLOADS/callers.c" -o callers
	cc "$WORKLOADS/may-sample.c" -o may-sample
	./may-sample user || return 0
	"$PERFLINE" record -q -e page-faults:u -c 1 -g -o perf.data ./callers
	"$PERFLINE" record -q -e page-faults:u -c 1 --call-graph dwarf,1024 -o dwarf.data ./callers
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

need_recordings() {
	./may-sample user || skip "this user may not sample"
}

# The folded stacks of touch(), as far as main().
stacks_of_touch() {
	"$PERFLINE" report -q --no-children -S touch -g folded,0,count "$@" | sed -n 's/;main;.*//p'
}

# symbol_counts PERF FILE: samples by event and function. Addresses without one are summed.
symbol_counts() {
	"$1" report -f -i "$2" --stdio --no-children -g none -n -s sym --no-demangle 2>/dev/null |
		awk '/^# Samples/ { table++ } /^ .*\[.\] / {
			for (i = 1; $i !~ /^\[.\]$/; i++);
			for (j = 1; j < i; j++)
				if ($j !~ /%/ && $j)
					sum[table " " j " " ($(i + 1) ~ /^0/ ? "?" : $(i + 1))] += $j
		} END { for (key in sum) print key, sum[key] }' | sort
}

@test "frame pointers and DWARF give the known stacks, with the inlined function" {
	need_recordings
	for file in perf.data dwarf.data; do
		assert_equal "$(stacks_of_touch -i $file)" "300 touch;thrice
200 touch;relay (inlined);descend;descend;descend
100 touch;once"
	done
	assert_contains "$(stacks_of_touch --no-inline)" "200 touch;descend;descend;descend"
}

@test "a recursive function counts once for each stack" {
	need_recordings
	run_ok report --json -S touch -s sym
	assert_json '.tables[0].rows | map({(.symbol): .children[]}) | add |
		.["[.] descend"] / .["[.] once"] | round' 2
	assert_json '.tables[0].rows[] | select(.symbol == "[.] main") | .calls[0].calls |
		map([.function, .samples])' '[["thrice",300],["descend",200],["once",100]]'
}

@test "a tree has upstream's layout, and is cut by the threshold and --max-stack" {
	need_recordings
	run_ok report --no-children -S touch -s sym -g graph,20,count --max-stack 2 --no-inline
	assert_equal "$(tail -n 4 <<<"$output" | sed 's/ *$//')" "            |
            |--300--thrice
            |
             --200--descend"
}

@test "rows are sorted by line, and hidden by --percent-limit" {
	need_recordings
	run_ok report --json --no-children -g none -s comm,srcline --percent-limit 50
	assert_json '.tables[0].rows | map([.comm, .srcline, .samples[]])' \
		"[[\"callers\",\"callers.c:$(grep -n 'next = 1' "$WORKLOADS/callers.c" | cut -d: -f1)\",600]]"
	run_ok report --csv -g none -S touch
	assert_contains "$output" ",600,600,callers,callers,[.] touch"
}

@test "filters that pass nothing say so" {
	for filter in -cnothing -dnothing -Snothing --time=0.1,0.2; do
		run_ok report -i "$DATA/group.data" --json "$filter"
		assert_json '[.tables[].rows[]]' '[]'
		assert_contains "$stderr" "no sample passes the filters"
	done
}

@test "a missing binary is told once, with its samples" {
	need_recordings
	run_ok report --symfs "$BATS_TEST_TMPDIR"
	assert_equal "$(grep -c '/callers.* (6[0-9][0-9] samples)$' <<<"$stderr")" 1
}

@test "the profile is the same for any number of threads" {
	for graph in graph,0 folded,0; do
		run_ok report -i "$DATA/contention.data.gz" -g $graph -s tid,cpu,sym -j 1
		assert_contains "$output" "# Children"
		assert_equal "$("$PERFLINE" report -i "$DATA/contention.data.gz" -g $graph \
			-s tid,cpu,sym -j 5)" "$output"
	done
}

@test "unknown words and upstream's other options are refused by name" {
	for option in --sort=size --call-graph=sideways --mem-mode; do
		run_misused report "$option"
		assert_contains "$stderr" "${option#*=}"
	done
}

@test "symbols and folded stacks are upstream's" {
	need_peer
	need_recordings
	for file in perf.data dwarf.data; do
		assert_equal "$(symbol_counts "$PERFLINE" $file)" "$(symbol_counts "$PERFLINE_PEER" $file)"
		assert_equal "$(stacks_of_touch -i $file --no-inline)" \
			"$(PERFLINE=$PERFLINE_PEER stacks_of_touch -i $file --no-inline --stdio)"
	done
}

# The others have branch stacks or traces, or upstream names them by this machine's kernel.
@test "symbols are upstream's on the public recordings" {
	need_peer
	need_public
	for file in "$PERFLINE_PUBLIC"/{group,mem,multi,tp}-*.data; do
		counts=$(symbol_counts "$PERFLINE" "$file")
		[ -n "$counts" ] || fail "$file: no samples"
		assert_equal "$counts" "$(symbol_counts "$PERFLINE_PEER" "$file")"
	done
}
