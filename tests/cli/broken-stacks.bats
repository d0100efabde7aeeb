#!/usr/bin/env bats
# Stacks that lack their outer frames are counted, with a remedy that works.
# shellcheck disable=SC2154 # the helpers set those variables

load helpers
load recording

# record FLAG MODE OPTION...
record() {
	cc -O1 -g "$1" "$WORKLOADS/odd-stacks.c" -o odd-stacks
	run_ok record -N -e cpu-clock:u "${@:3}" -- ./odd-stacks "$2"
}

# assert_cut PART OPTION...: one warning, about most of the stacks.
assert_cut() {
	run_ok report --stdio "${@:2}"
	[[ $stderr =~ ^perfline:\ warning:\ [0-9]+\ of\ [0-9]+\ stacks\ \((100|[5-9][0-9])\. ]] || fail "$stderr"
	assert_contains "$stderr" "$1"
	assert_equal "${#stderr_lines[@]}" 1
}

# assert_whole ROOT OPTION...
assert_whole() {
	run_ok report --json -g none "${@:2}"
	assert_equal "$stderr" ""
	assert_json ".tables[0].rows[] | select(.symbol == \"[.] $1\").children[0] > 90" true
}

@test "the report's limit on frames is told of, and --max-stack lifts it" {
	record -fomit-frame-pointer deep --call-graph dwarf
	assert_cut "give a larger --max-stack"
	assert_whole main --max-stack 400
	run_ok script -F ip,sym
	assert_contains "$output" " main"
	run_ok report --stdio --max-stack 2
	assert_equal "$stderr" ""
}

@test "the kernel's limit is told of" {
	(($(</proc/sys/kernel/perf_event_max_stack) == 127)) || skip "kernel.perf_event_max_stack has been changed"
	record -fno-omit-frame-pointer deep -g
	assert_cut kernel.perf_event_max_stack --max-stack 1024
}

@test "a frame that is larger than the copy of the stack is told of, in every report" {
	record -fomit-frame-pointer bigframe --call-graph dwarf
	assert_cut "--call-graph dwarf,65528"
	for report in script "annotate --source-view" "report --html page.html"; do
		# shellcheck disable=SC2086 # a command and its options
		run_ok $report
		assert_equal "$report $(grep -c "copy of the stack ends" <<<"$stderr")" "$report 1"
	done
	record -fomit-frame-pointer bigframe --call-graph dwarf,65528 -F 1000
	assert_whole main
}

@test "a frame that no copy would hold is not answered with a larger copy" {
	record -fomit-frame-pointer hugeframe --call-graph dwarf,65528 -F 1000
	assert_cut "at a frame that the kernel can't copy"
	assert_lacks "$stderr" dwarf,65528
}

@test "JIT code without frame pointers is told of as such" {
	[ "$(uname -m)" = x86_64 ] || skip "the generated code is x86-64's"
	for stacks in fp dwarf; do
		record -fno-omit-frame-pointer generated --call-graph $stacks
		run_ok report --stdio
		assert_contains "$stderr" "are cut short in JIT code without frame pointers"
		assert_equal "$(grep -c "cut short" <<<"$stderr")" 1
	done
}

@test "-g without frame pointers is told of, and with them is not" {
	record -fomit-frame-pointer bigframe -g
	assert_cut -fno-omit-frame-pointer
	record -fno-omit-frame-pointer bigframe -g
	assert_whole main
}

@test "a fiber's stack is whole" {
	record -fomit-frame-pointer fiber --call-graph dwarf
	assert_whole fiber_main
}

@test "no word that lies outside code is shown as a frame" {
	run_ok report --folded -f -i "$DATA/contention.data.gz" --kallsyms "$DATA/kallsyms.gz"
	assert_lacks "$output" 0x5606ea8a82b0
	assert_contains "$stderr" "without frame pointers"
}
