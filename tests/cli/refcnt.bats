#!/usr/bin/env bats
# The reference-count debugger, installed and linked as another project would.
# In the programs, a comment /* MARK function */ stands on each line that a report must name.

load helpers

setup_file() {
	export PKG_CONFIG_PATH=$BATS_FILE_TMPDIR/prefix/lib/pkgconfig
	unset "${!PERF_REFCNT_DEBUG_@}"
	MAKEFLAGS='' make -C "$ROOT" O="$(realpath --relative-to="$ROOT" "${PERFLINE%/*}")" \
		PREFIX="$BATS_FILE_TMPDIR/prefix" install-refcnt
}

# play SOURCE LEVEL ARGUMENT...: builds the program once, and runs it. It must exit $STATUS, or 0.
play() {
	local program=$BATS_FILE_TMPDIR/$1$2 compiler=cc flags

	SOURCE=$1
	[[ $1 != *.cc ]] || compiler=c++
	read -ra flags < <(pkg-config --cflags --libs --static refcnt)
	[ -x "$program" ] ||
		$compiler -g "$2" -Wall -Werror -DREFCNT_DEBUG "$WORKLOADS/refcnt/$1" "${flags[@]}" -o "$program"
	run "-${STATUS:-0}" --separate-stderr "$program" "${@:3}"
}

scene() {
	play scenes.c -O2 "$1"
	assert_equal "${lines[-1]}" "done"
	report=$(sed '0,/^the scene is over$/d' <<<"$stderr")
	before=${stderr%the scene is over*}
}

# site MARK: "function (file:line)" for that mark in the last program.
site() {
	grep -n "/\* $1 " "$WORKLOADS/refcnt/$SOURCE" |
		sed -E "s|^([0-9]+):.*/\* $1 (.*) \*/|\2 ($SOURCE:\1)|"
}

# The report without the lines that stand under a class.
outline() {
	grep -v '^    [a-z0-9]\|^      ' <<<"$report"
}

# assert_culprit SOURCE CLASS_LINE: at both levels, the marked site is that class's only culprit.
assert_culprit() {
	local level culprits

	for level in -O0 -O2; do
		play "$1" $level
		assert_contains "$stderr" "  $2"
		culprits=$(awk -v class="  $2" '/^  "/ { inside = index($0, class) == 1 }
			inside && sub(/^    likely unmatched get: /, "")' <<<"$stderr")
		assert_equal "$level $culprits" "$level $(site CULPRIT)"
	done
}

# assert_misuse SCENE MARK
assert_misuse() {
	scene "$1"
	assert_contains "$before" "REFCNT: BUG: "
	[[ $before == *"$(site "$2")"*"$(site LAST)"* ]] || fail "a backtrace is missing:" "$before"
	PERF_REFCNT_DEBUG_EXITCODE=42 STATUS=42 scene "$1"
}

@test "culprit: a put missed on an error path" {
	assert_culprit error-path.c '"dso" leaks 3 objects'
}

@test "culprit: a lookup whose result is never put" {
	assert_culprit lookup.c '"task" leaks 2 objects'
	assert_contains "$stderr" "      through task_find (lookup.c:"
}

@test "culprit: a container that keeps its reference" {
	assert_culprit container.c '"page" leaks 4 objects'
	[[ $stderr != *consequence* ]]
}

@test "culprit: a count that starts at 1 and is got again" {
	assert_culprit starts-at-one.c '"map" leaks 2 objects'
}

@test "culprit: one leak among a million balanced operations" {
	assert_culprit million.c '"config" leaks 1 object'
}

@test "culprit: a leak in one of eight threads" {
	assert_culprit threads.c '"connection" leaks 1 object'
}

@test "culprit: a released parent that forgets its children" {
	assert_culprit orphans.c '"file" leaks 5 objects'
	[[ $stderr != *consequence* ]]
}

@test "culprit: a leaked parent, whose children are a consequence" {
	assert_culprit leaked-parent.c '"parent" leaks 1 object'
	assert_contains "$stderr" '    3 of them are a consequence: held only by leaked "parent" objects'
	assert_equal "$(grep -c consequence <<<"$stderr")" 1
	assert_contains "$(grep -A 3 '"parent" leaks' <<<"$stderr")" "ROOT of 3 other leaks"
}

@test "culprit: C++, with an exception and pthread_exit" {
	assert_culprit unwinding.cc '"Blob" leaks 1 object'
}

# shape NAME: leaves the culprits of that leak in $culprits.
shape() {
	play shapes.c "${LEVEL:--O2}" "$1"
	culprits=$(sed -n 's/^    likely unmatched get: //p' <<<"$stderr")
}

@test "a counter in a base struct: one culprit with its count, and the rest are consequences" {
	for LEVEL in -O0 -O2; do
		shape chains
		assert_equal "$culprits" "$(site VISIT)"
		assert_contains "$stderr" $'\n      in 2 objects\n'
		assert_contains "$stderr" "4 of them are a consequence"
		assert_lacks "$stderr" CYCLE
	done
}

@test "a cycle is called one" {
	shape ring
	assert_contains "$stderr" "CYCLE: 1 of them is in a cycle"
	assert_contains "$stderr" "1 of them is a consequence"
}

@test "what a global holds is listed apart" {
	shape global
	assert_equal "$culprits" "$(site VISIT)"
	assert_contains "$stderr" '"node" leaks 6 objects'
	[[ $stderr == *"Globals still hold 1 of them"*"got at: $(site CACHE)"*"held by cached"* ]]
}

@test "a suppressed site takes its consequences with it" {
	export PERF_REFCNT_DEBUG_EXITCODE=42
	PERF_REFCNT_DEBUG_SUPPRESS=fill_cache STATUS=42 shape global
	assert_contains "$stderr" "Total 6 objects"
	assert_contains "$stderr" "1 more is suppressed"
	PERF_REFCNT_DEBUG_SUPPRESS="fill_*, $(site VISIT | sed 's/.*(\(.*\))/\1/')" shape global
	assert_equal "$stderr" ""
	PERF_REFCNT_DEBUG_SUPPRESS=below_zero scene below_zero
	assert_equal "$before" ""
}

@test "a count is read, is got unless it is zero, and has a static initializer" {
	shape counts
	assert_equal "$output$stderr" "1 2 2 0 0"
	cc -I"$BATS_FILE_TMPDIR/prefix/include" "$WORKLOADS/refcnt/shapes.c" -o "$BATS_TEST_TMPDIR/plain"
	assert_equal "$("$BATS_TEST_TMPDIR/plain" counts)" "1 2 2 0 0"
}

@test "a project's own counter is traced through hooks" {
	shape noted
	assert_equal "$culprits" "$(site SEND)"
	assert_contains "$stderr" '"buffer" leaks 2 objects'
}

@test "a second report shows only what has grown" {
	shape server <<<$'fail\nreport\nfail\nok\nfail\nreport\nok\nreport'
	assert_equal "$(sed -n '/Report 2/,/Report 3/p' <<<"$stderr")" "REFCNT: Report 2: these have grown since report 1.
  \"node\": +2 objects, to 4
    likely unmatched get: $(site VISIT)
      in 2 objects
REFCNT: Report 3: nothing has grown since report 2."
}

@test "a signal asks a running program for a report, and does not interrupt it" {
	local server reply

	shape counts
	cd "$BATS_TEST_TMPDIR"
	mkfifo requests replies reports
	PERF_REFCNT_DEBUG_SIGNAL=usr2 "$BATS_FILE_TMPDIR/shapes.c-O2" server <requests >replies 2>reports 3>&- &
	server=$!
	exec 7>requests 8<replies 9<reports
	echo fail >&7
	read -r -t 30 reply <&8
	kill -USR2 $server
	read -r -t 30 reply <&9
	assert_contains "$reply" "REFCNT: Report 1: 2 objects exist"
	echo ok >&7
	read -r -t 30 reply <&8
	exec 7>&-
	cat <&9 >/dev/null
	wait $server
}

@test "programs link with -static, in C and in C++" {
	cd "$BATS_TEST_TMPDIR"
	for SOURCE in error-path.c unwinding.cc; do
		# shellcheck disable=SC2046 # several flags
		"$([[ $SOURCE == *.cc ]] && echo c++ || echo cc)" -static -g -DREFCNT_DEBUG \
			"$WORKLOADS/refcnt/$SOURCE" $(pkg-config --cflags --libs --static refcnt)
		run -0 ./a.out
		assert_contains "$output" "likely unmatched get: $(site CULPRIT)"
	done
}

@test "the report counts each class, most leaks first" {
	scene two_classes
	assert_equal "$(outline)" 'REFCNT: BUG: Unreclaimed objects found.
REFCNT: Total 5 objects are not reclaimed.
  "dso" leaks 3 objects
  "map" leaks 2 objects
   To see all backtraces, rerun with PERF_REFCNT_DEBUG_VERBOSE=1'
}

@test "a missing .dwo file is named" {
	cd "$BATS_TEST_TMPDIR"
	# shellcheck disable=SC2046 # several flags
	cc -g -gsplit-dwarf -DREFCNT_DEBUG "$WORKLOADS/refcnt/error-path.c" $(pkg-config --cflags --libs --static refcnt)
	rm ./*.dwo
	run -0 ./a.out
	assert_contains "$output" "REFCNT: warning: no inlined functions: $PWD/a-error-path.dwo"
}

@test "each of 300 classes has its line" {
	scene many_classes
	assert_contains "$report" "Total 45150 objects"
	assert_equal "$(sed -nE 's/^  "class([0-9]+)" leaks \1 objects?$/\1/p' <<<"$report")" "$(seq 300 -1 1)"
}

@test "without a leak, nothing is printed and the exit status stands" {
	export PERF_REFCNT_DEBUG_EXITCODE=42 PERF_REFCNT_DEBUG_VERBOSE=1
	scene balanced
	assert_equal "$stderr" "the scene is over"
	play threads.c -O2 balanced
	assert_equal "$stderr" ""
}

@test "a leak sets the exit status on request, and output is still flushed" {
	PERF_REFCNT_DEBUG_EXITCODE=42 STATUS=42 scene two_classes
}

@test "verbose: equal histories are printed once, with inlined and static functions" {
	PERF_REFCNT_DEBUG_VERBOSE=1 scene twins
	assert_equal "$(grep -c 'Refcount +1 => 2 at' <<<"$report")" 1
	assert_equal "$(grep -c '7 .*objects' <<<"$(outline)")" 3
	[[ $report == *"Refcount +1 => 2 at"*"$(site HOLD)"*"$(site TWIN)"* ]]
	[[ $report != *"rerun with"* ]]
}

@test "verbose: the last 32 operations in order, and a count of the earlier ones" {
	PERF_REFCNT_DEBUG_VERBOSE=1 scene long_history
	assert_equal "$(sed -nE 's/.*Refcount \+1 => ([0-9]+) at.*/\1/p' <<<"$report")" "$(seq 70 101)"
	assert_contains "$report" "68 times"
}

@test "the filter traces only the classes that match" {
	PERF_REFCNT_DEBUG_FILTER='m[a-c]*' scene two_classes
	assert_contains "$report" "Total 2 objects"
	[[ $report == *'"map"'* && $report != *'"dso"'* ]]
	PERF_REFCNT_DEBUG_FILTER=other PERF_REFCNT_DEBUG_EXITCODE=42 scene two_classes
	assert_equal "$stderr" "the scene is over"
}

@test "misuse: a put below zero" {
	assert_misuse below_zero BELOW
}

@test "misuse: a get after zero" {
	assert_misuse after_zero AFTER
}

@test "misuse: an exit while references remain" {
	assert_misuse early_exit EARLY
}

@test "misuse leaves every count as it would be untraced, and is reported once for each stack" {
	cc -I"$BATS_FILE_TMPDIR/prefix/include" "$WORKLOADS/refcnt/resurrect.c" -o "$BATS_TEST_TMPDIR/plain"
	play resurrect.c -O0
	assert_equal "$output" "$("$BATS_TEST_TMPDIR/plain")"
	assert_equal "${lines[1]}" "last=1 count=0"
	assert_equal "$(grep -c "get after zero" <<<"$stderr")" 1
}

@test "a forked child reports only the objects that it made" {
	scene forked
	assert_equal "$(grep -o '".*" leaks 1' <<<"$before")" '"own" leaks 1'
	assert_equal "$report" ""
}

@test "memory follows neither the operations nor the released objects" {
	play million.c -O2 1000
	local few=$output
	play million.c -O2 1000000
	((output - few < 1024)) || fail "from $few kB to $output kB"
	scene churn
	((lines[1] - lines[0] < 1024)) || fail "from ${lines[0]} kB to ${lines[1]} kB"
}

@test "the library exports refcnt__ names alone" {
	run -0 nm --extern-only --defined-only --format=just-symbols "$BATS_FILE_TMPDIR/prefix/lib/librefcnt.a"
	assert_contains "$output" refcnt__trace_get
	assert_equal "$(grep -v '^refcnt__' <<<"$output")" ""
}

@test "without REFCNT_DEBUG, the header needs no library" {
	cc -I"$BATS_FILE_TMPDIR/prefix/include" "$WORKLOADS/refcnt/error-path.c" -o "$BATS_TEST_TMPDIR/plain"
	run -0 "$BATS_TEST_TMPDIR/plain"
	assert_equal "$output" ""
}
