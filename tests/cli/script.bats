#!/usr/bin/env bats
# perfline script
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup_file() {
	local name

	for name in kallsyms lockdep.data lockdep-lost.data contention.data; do
		gzip -dc "$DATA/$name.gz" >"$BATS_FILE_TMPDIR/$name"
	done
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# first COUNT ARGUMENT...: the first lines of a script.
first() {
	"$PERFLINE" script -q --kallsyms kallsyms --symfs "$DATA/symfs" "${@:2}" | sed -n "1,$1p"
}

count() {
	"$PERFLINE" script -q "$@" | wc -l
}

# patch FROM TO: lockdep.data with each FROM replaced by TO, padded to its length, as patched.data.
patch() {
	python3 - "$@" <<-'END'
		import os, sys
		old, new = map(os.fsencode, sys.argv[1:])
		data = open("lockdep.data", "rb").read()
		assert old in data and len(new) <= len(old)
		open("patched.data", "wb").write(data.replace(old, new.ljust(len(old))))
	END
}

@test "tracepoints, stacks and sampled events have upstream's text" {
	assert_equal "$(first 1 -i lockdep.data)" \
		"       perf-exec      67 [002]     9.464317:   lock:lock_release: 0xff110000004e3e18 &ctx->lock"
	assert_equal "$(first 2 -i contention.data)" \
		"perf-exec      73 [001]    12.476909: lock:contention_begin: 0xff110000004e3048 (flags=SPIN|MUTEX)
	ffffffff810852d0 trace_contention_begin+0x3c ([kernel.kallsyms])"
	assert_equal "$(first 1 -i "$DATA/group.data")" \
		"       perf-exec      66    18.388182:     250000             cpu-clock:  ffffffff810f9798 perf_event_exec+0x137 ([kernel.kallsyms])"
}

@test "every sample is printed, in order, alike for any number of threads" {
	"$PERFLINE" script -q -j1 --ns -i lockdep-lost.data >one
	"$PERFLINE" script -q -j5 --ns -i lockdep-lost.data | cmp - one
	assert_equal "$(wc -l <one)" 49468
	"$PERFLINE" script -q -F time --ns -i lockdep-lost.data | sort -snc
}

@test "-F sets, adds and drops fields, for all events or for a type" {
	assert_equal "$(first 1 -i contention.data -F time,pid,tid --ns)" "     73/73         12.476909904: "
	assert_equal "$(first 1 -i lockdep.data -F -comm,-trace,-event,-time -F +period)" "     67 [002]          1 "
	assert_equal "$(first 1 -i lockdep.data -F sw:comm -F trace:cpu)" "[002] "
	assert_equal "$(count -i lockdep.data -F trace:)" 0
	assert_equal "$(first 1 -i contention.data -G -F ip,sym)" " ffffffff810852d0 trace_contention_begin"
}

@test "--max-stack cuts each stack" {
	assert_equal "$(count -i contention.data --max-stack 2)" $((8934 * 4))
}

@test "filters keep the samples that match" {
	"$PERFLINE" script -q -i lockdep.data -F comm,tid,cpu >all
	assert_equal "$(count -i lockdep.data -c perf-exec,none)" "$(grep -c perf-exec all)"
	assert_equal "$(count -i lockdep.data --tid 67)" "$(grep -c ' 67 ' all)"
	assert_equal "$(count -i lockdep.data -C 0,2-3)" "$(grep -vc '\[001]' all)"
	assert_equal "$(count -i lockdep.data --pid 1)" 0
	assert_equal "$(count -i lockdep.data --time ,9.4654)" 2
	assert_equal "$(count -i lockdep.data --time 9.4654,)" 21178
}

@test "-S and -d keep the samples in those symbols and dsos" {
	local names=(--kallsyms kallsyms --symfs "$DATA/symfs" -i "$DATA/group.data")

	"$PERFLINE" script -q "${names[@]}" >all
	assert_equal "$(count "${names[@]}" -S none,perf_event_exec)" "$(grep -c ' perf_event_exec+' all)"
	assert_equal "$(count "${names[@]}" -S perf_event)" 0
	assert_equal "$(count "${names[@]}" -d '[kernel.kallsyms]')" "$(grep -c kernel.kallsyms all)"
	assert_equal "$(count "${names[@]}" -d hotspots)" "$(grep -c '/hotspots)' all)"
}

@test "--header describes the recording" {
	run_ok script --header-only -i "$DATA/group.data"
	assert_contains "$output" "# os release : 6.12.122"
	assert_contains "$output" "# group: {cpu-clock,page-faults/period=1/}"
	assert_contains "$output" "# sample duration :   1250.312 ms"
	assert_equal "$(count --header -i "$DATA/group.data")" $((${#lines[@]} + $(count -i "$DATA/group.data")))
}

@test "--json and --csv have a row for each sample, with its stack" {
	first '$' -i contention.data --max-stack 2 --json --header >rows.json
	first '$' -i contention.data --max-stack 2 --csv >rows.csv
	first '$' -i contention.data --pid 1 --json >none.json
	python3 - <<-'END'
		import csv, json
		whole = json.load(open("rows.json"))
		rows, lines = whole["samples"], list(csv.DictReader(open("rows.csv")))
		assert whole["header"]["arch"] == "x86_64" and len(rows) == len(lines) == 8934
		assert (rows[0]["time"], rows[0]["tid"], rows[0]["symoff"]) == (12476909904, 73, 0x3c)
		assert [frame["sym"] for frame in rows[0]["stack"]] == ["trace_contention_begin", "__mutex_lock"]
		assert lines[0]["stack"] == "__mutex_lock;trace_contention_begin"
		assert [row["trace"] for row in rows] == [line["trace"] for line in lines]
		assert json.load(open("none.json")) == {"samples": []}
	END
}

@test "what it lacks is refused by name" {
	local words

	for words in "-F brstackinsn" "-F comm,+pid" "--time 2,1" "--pid x" "-D --json" --itrace; do
		# shellcheck disable=SC2086 # an option and its value
		run_misused script -i lockdep.data $words
	done
	for words in script report annotate; do
		run_fails "$words" -i "$DATA/group.data" -C 0
		assert_contains "$stderr" "record with --sample-cpu"
	done
	run_fails script -i "$DATA/group.data" -F +cpu
	assert_contains "$stderr" "its samples have no 'cpu'"
}

@test "a print format that is damaged or crashes gives plain fields" {
	local format

	for format in '"%p %s", ((((' '"%d", 1 % REC->lockdep_addr'; do
		patch '"%p %s", REC->lockdep_addr, __get_str(name)' "$format"
		run_ok script -i patched.data -F trace --time ,9.465
		assert_equal "$output" "name=&ctx->lock lockdep_addr=0xff110000004e3e18"
		assert_contains "$stderr" "the print format of lock:lock_release can't be used"
	done
}

@test "a payload without the CPU mask that its format prints gives plain fields" {
	patch '"%p %s", REC->lockdep_addr, __get_str(name)' '"%s", __get_cpumask(lockdep_addr)'
	assert_equal "$(first 1 -i patched.data -F trace)" "name=&ctx->lock lockdep_addr=0xff110000004e3e18"
	patch '"%p %s", REC->lockdep_addr, __get_str(name)' '"%s", __get_cpumask(name)'
	assert_contains "$(first 1 -i patched.data -F trace)" "1-2,5,8-9,13-14"
}

@test "names and payloads can't drive the terminal" {
	patch '&ctx->lock' $'\e[2J\nabcde'
	assert_equal "$(first 1 -i patched.data -F trace)" '0xff110000004e3e18 \x1b[2J\x0aabcde'
	patch perf-exec $'\e[2Jabcde'
	assert_equal "$(first 1 -i patched.data -F comm)" '    \x1b[2Jabcde '
}

@test "-D gives every record's place, bytes and fields, and the totals" {
	"$PERFLINE" script -D -i contention.data >dump
	assert_equal "$(grep -c ': PERF_RECORD_' dump)" 8960
	grep -Fx '0x1d8@contention.data [0x38]: event: 79' dump
	grep -Fx '.  0000:  4f 00 00 00 00 00 38 00 1f 00 00 00 00 00 00 00  O.....8.........' dump
	grep -Fx '1 12476909904 0x64b18 [0xd8]: PERF_RECORD_SAMPLE(IP, 0x1): 73/73: 0xffffffff810852d0 period: 1 addr: 0' dump
	grep -Fx '1 12525657186 0x6e690 [0x40]: PERF_RECORD_FORK(73:74):(73:73)' dump
	grep -Fx '               TOTAL events:       8960' dump
}

# Upstream goes on past a word of user space that lies in no mapping. We end the call chain there.
drop_data_frames() {
	awk '!/^\t/ { frames = is_cut = 0 } /^\t +[0-9a-f]+ / || /^\t[0-9a-e]/ { frames++ }
		frames > 1 && / \[unknown\] \(\[unknown\]\)$/ { is_cut = 1 } !is_cut'
}

# assert_as_upstream ARGUMENT...
assert_as_upstream() {
	"$PERFLINE_PEER" script -f "$@" 2>/dev/null | drop_data_frames >theirs
	"$PERFLINE" script -q -f "$@" | cmp - theirs
}

@test "our recordings print as upstream prints them" {
	need_peer
	for file in lockdep.data contention.data "$DATA/contention-zstd.data" "$DATA/group.data"; do
		assert_as_upstream --kallsyms kallsyms --symfs "$DATA/symfs" -i "$file"
	done
}

@test "other machines' recordings print as upstream prints them" {
	need_peer
	need_public
	for file in "$PERFLINE_PUBLIC"/{mem-,tp-,multi-,group-two-,group-simpleperf-,fmt-hybrid-}*.data; do
		assert_as_upstream -i "$file"
	done
}

# These are spared the differences in names that the manual lists, by comparing numbers alone.
@test "every public recording has upstream's samples" {
	local file compared=0

	need_peer
	need_public
	for file in "$PERFLINE_PUBLIC"/*.data; do
		[[ $file != *intel-pt* ]] || continue # upstream makes samples of the trace
		"$PERFLINE_PEER" script -f -G -F tid,period,event,ip -i "$file" >theirs 2>/dev/null || continue
		"$PERFLINE" script -qf -G -F tid,period,event,ip -i "$file" | cmp - theirs || fail "$file"
		compared=$((compared + 1))
	done
	((compared))
}
