#!/usr/bin/env bats
# Recordings of a program that is then edited and rebuilt, and of files that have one name.
# shellcheck disable=SC2154 # the helpers set those variables

load helpers
load recording

build() {
	cc -O1 -g work.c -o work
}

# record_then_edit OPTION...: every line moves down by three.
record_then_edit() {
	cp "$WORKLOADS/hotspots.c" work.c
	build
	run_ok record "$@" -e cpu-clock:u -- ./work 3000
	sed -i '1i /* EDITED */\n\n' work.c
}

HOTTEST='.symbols[0].source | max_by(.percent[0])'

assert_compiled_text() {
	run_ok annotate --json -s crunch
	assert_json "$HOTTEST | .text" "$(sed -n "$(jq "$HOTTEST | .line" <<<"$output")p" "$WORKLOADS/hotspots.c")"
	assert_json '.symbols[0].source_notes' null
}

assert_no_text() {
	local why="work.c: has changed since work was built"

	run_ok annotate --json -s crunch
	assert_json '.symbols[0] | [.source[].text, .instructions[].source] | unique' '[null]'
	assert_json "$HOTTEST | .line > 0" true
	assert_contains "$(jq -r '.symbols[0].source_notes[]' <<<"$output")" "$why"
	for format in --stdio --stdio2 --source-view --csv --html=-; do
		run_ok annotate -q -s crunch $format
		assert_contains "$output" "$why"
		assert_lacks "$output" CYCLES
	done
}

@test "an older recording is shown against the source that was compiled" {
	record_then_edit
	assert_compiled_text
	build
	assert_compiled_text
	rm work.c work
	assert_compiled_text
}

@test "without a copy of that source, every format has line numbers and the reason" {
	record_then_edit -N
	assert_no_text
}

@test "a source that was edited between the build and the recording is not kept" {
	record_then_edit -N
	run_ok record -e cpu-clock:u -- ./work 3000
	assert_no_text
	build
	assert_no_text
}

# The copy of the binary is newer than the edit, so that times say nothing.
install_and_record() {
	install work installed
	mv installed work
	run_ok record -e cpu-clock:u -- ./work 1000
}

@test "moved lines are noticed although the binary was copied after the edit" {
	for compiler in gcc "gcc -O2 -flto" "gcc -gsplit-dwarf" "g++ -fpermissive -w" "clang -gdwarf-4"; do
		for line in 1 18; do
			echo "$compiler, from line $line on"
			cp "$WORKLOADS/hotspots.c" work.c
			$compiler -O1 -g work.c -o work
			sed -i "${line}s/^/\\n\\n\\n/" work.c
			install_and_record
			assert_no_text
			assert_equal "$(find .debug -name 'source.*')" ""
		done
	done
	run_ok annotate --json --prefix / -s crunch
	assert_contains "$stderr" "are not those that were compiled"
}

@test "a checksum notices an edit within a line, and excuses a file that was only touched" {
	cp "$WORKLOADS/hotspots.c" work.c
	clang -O1 -gdwarf-5 work.c -o work
	sed -i s/10000/99999/ work.c
	install_and_record
	assert_no_text
	cp "$WORKLOADS/hotspots.c" work.c
	touch -d tomorrow work.c
	assert_compiled_text
	run_ok record -e cpu-clock:u -- ./work 1000
	rm work.c
	assert_compiled_text
}

@test "an edit of a header is noticed by whichever unit uses that part" {
	printf '%s\n' 'static inline void early(void) { for (volatile int i = 0; i < 90000000; i++); }' \
		'static inline void late(void) { for (volatile int j = 0; j < 30000000; j++); }' >both.h
	echo 'void other(void); int main(void) { early(); other(); }' >main.c
	echo 'void other(void) { late(); }' >other.c
	cc -g -include both.h main.c other.c -o work
	sed -i 1G both.h
	install_and_record
	run_ok annotate --json -s late
	assert_contains "$stderr" "both.h: has changed"
	run_ok annotate --json -d work
	assert_json '.symbols[] | select(.name == "late") | [.source[].text] | unique' '[null]'
}

@test "names that macros make, and #line, are not taken for an edit" {
	cat >work.c <<-'END'
		#define SPIN(name) static void spin_##name(void) { for (volatile int i = 0; i < 50000000; i++); }
		#define COUNTER volatile int count = 0
		SPIN(once)
		int main(void)
		{
			COUNTER;
			spin_once();
			while (++count < 20000000);
		#line 1 "grammar.y"
			volatile int made_up = 0;
			return count + made_up;
		}
	END
	echo '{ $$ = 0; }' >grammar.y
	for compiler in gcc "gcc -save-temps" clang "clang -gdwarf-4" "clang -save-temps"; do
		$compiler -g work.c -o work
		run_ok record -N -e cpu-clock:u -- ./work
		run_ok annotate --json -s spin_once
		assert_json "\"$compiler \" + .symbols[0].source[0].text" "$compiler SPIN(once)"
		run_ok annotate --json -s main
		assert_lacks "$stderr" "has changed"
	done
}

@test "nor are the names that a C++ compiler makes up" {
	printf '%s\n' '#include <iostream>' 'volatile int count;' 'int main()' '{' \
		'	while (count < 30000000) count = count + 1;' '}' >work.cc
	c++ -g work.cc -o work
	run_ok record -e cpu-clock:u -- ./work
	assert_equal "$(find .debug -name 'source.*.work.cc' | wc -l)" 1
}

@test "a later recording of the same build replaces the copy of its source" {
	cp "$WORKLOADS/hotspots.c" work.c
	sed -i s/CYCLES/EDITED/ work.c
	build
	run_ok record -e cpu-clock:u -- ./work 1000
	cp "$WORKLOADS/hotspots.c" work.c
	build
	run_ok record -e cpu-clock:u -- ./work 1000
	assert_equal "$(find .debug -name 'source.*' | wc -l)" 1
	rm work.c
	assert_compiled_text
}

@test "a wrong copy in the cache is not shown" {
	cp "$WORKLOADS/hotspots.c" work.c
	build
	run_ok record -e cpu-clock:u -- ./work 1000
	sed -i '1i /* EDITED */\n\n' "$(find .debug -name 'source.*')"
	assert_compiled_text
}

@test "only the sources of sampled code are kept, and privately" {
	cp "$WORKLOADS/hotspots.c" work.c
	echo 'int never_called(void) { return 1; }' >idle.c
	cc -O1 -g work.c idle.c -o work
	run_ok record -e cpu-clock:u -- ./work 1000
	assert_equal "$(find .debug -name 'source.*' -printf '%m %f\n' | sed 's/source.[0-9a-f]*.//')" "600 work.c"
}

build_twins() {
	cp -r "$WORKLOADS/same-name" .
	mkdir same-name/b
	sed 's/_a(/_b(/' same-name/a/util.c >same-name/b/util.c
	cc -O1 -g -pthread same-name/main.c same-name/[ab]/util.c -o twins
}

# The distinct ways in which $output spells a util.c.
spellings() {
	grep -oE '[a-z/]*util\.c' <<<"$output" | sort -u | paste -sd' '
}

@test "files of one name stay apart in every report, and others keep their short names" {
	build_twins
	run_ok record -e cpu-clock:u --call-graph dwarf -- ./twins
	run_ok report --json --no-children -g none -s srcfile
	assert_json '.tables[0].rows[:2] | map(.srcfile)' '["b/util.c","a/util.c"]'
	for report in "report --stdio -s srcline" "report --stdio -g graph,0.5,caller,srcline" \
		"annotate --stdio -l" "annotate --source-view" "script -F ip,sym,srcline"; do
		# shellcheck disable=SC2086 # a command and its options
		run_ok $report
		assert_equal "$report: $(spellings)" "$report: a/util.c b/util.c"
	done
	assert_contains "$output" " main.c:"
}

@test "locks that are named after lines of such files are two locks" {
	need_tracepoint syscalls/sys_enter_futex
	build_twins
	run_ok lock record -- ./twins locks
	run_ok lock report --json
	assert_json '[.locks[] | select(.space == "user").name] | sort | join(" ")' "a/util.c:18 b/util.c:18"
}
