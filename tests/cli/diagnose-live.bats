#!/usr/bin/env bats
# diagnose on programs with one planted cause each, as root and as nobody.
# shellcheck disable=SC2154 # the helpers set variables

# bats file_tags=all-cpus

load helpers
load recording

setup_file() {
	make_bin
	cc -O2 -g -pthread "$WORKLOADS/diagnose/planted.c" -o "$BIN/planted"
	cc -O2 -g -pthread "$WORKLOADS/diagnose/hard-to-read.c" -o "$BIN/hard-to-read"
	cc -O2 -g -pthread "$WORKLOADS/diagnose/stages.c" -o "$BIN/stages"
	chmod 755 "$BIN"/*
}

# check MODE: its cause is found, with the line that has the mode's name.
check() {
	local line

	line=$(grep -n "/\* ${1^^} \*/" "$WORKLOADS/diagnose/planted.c" | cut -d: -f1)
	run_ok diagnose -N --json -- "$BIN/planted" "$1"
	assert_contains "$stderr" "done"
	assert_json '.causes[0] | [.kind, .line]' "[\"$1\",$line]"
}

check_all() {
	(($(nproc) >= 2)) || skip "there is only one CPU"
	for mode in lock serial imbalance io; do
		check $mode
	done
}

# bats test_tags=every-build
@test "each planted cause is found" {
	check_all
}

@test "each planted cause is found without root" {
	drop_privileges
	check_all
}

@test "long waits that hold nothing up are no cause" {
	run_ok diagnose -N --json -- "$BIN/planted" naps
	assert_json '[.budget.lock_wait_ns > 5e7, .causes]' '[true,[]]'
}

# check_stages MODE KIND CALL: the first cause is that call, on the line that has the mode's name.
check_stages() {
	local line

	(($(nproc) >= 2)) || skip "there is only one CPU"
	need_tracepoint sched/sched_switch
	line=$(grep -n "/\* ${1^^} \*/" "$WORKLOADS/diagnose/stages.c" | cut -d: -f1)
	run_ok diagnose -N --json -- "$BIN/stages" "$1"
	assert_json '.causes[0] | [.kind, .call, .line]' "[\"$2\",\"$3\",$line]"
}

@test "to try a lock and then sleep is to wait for it" {
	check_stages retry lock usleep
}

@test "a barrier that is made of a condition variable shows an imbalance" {
	check_stages meet imbalance pthread_cond_wait
}

@test "a lock inside a library is placed at the program's call, and is not also sharing" {
	check_stages library lock random
	assert_json 'any(.causes[]; .kind == "true-sharing")' false
}

@test "a thread for each tiny task is too many" {
	run_ok diagnose -N --json -- "$BIN/stages" starts
	assert_json '.causes[0] | [.kind, .name]' '["too-many-threads","starting 4001 threads"]'
}

# bats test_tags=every-build
@test "the slow stage of a pipeline is named by its process, and leads the critical path" {
	(($(nproc) >= 2)) || skip "there is only one CPU"
	cp "$BIN/stages" quick
	cp "$BIN/stages" slow
	run_ok diagnose -N --json -- sh -c './quick source | ./slow sink'
	assert_json '[.causes[0].kind, (.causes[0], .critical_path[0] | .process[:4])]' '["serial","slow","slow"]'
	assert_json '.processes[] | select(.process | startswith("sh ")).waits_for[:4]' slow
}

@test "threads that wait for different inputs side by side are held back by I/O" {
	need_tracepoint sched/sched_switch
	run_ok diagnose -N --json -- "$BIN/stages" inputs < <("$BIN/stages" drip) 7< <("$BIN/stages" drip)
	assert_json '.causes[0] | [.kind, .call]' '["io","read"]'
}

# diagnose_without_root MODE
diagnose_without_root() {
	(($(nproc) >= 2)) || skip "there is only one CPU"
	drop_privileges
	need_refusal kernel
	run_ok diagnose -N --json -- "$BIN/hard-to-read" "$1"
}

assert_unknown() {
	assert_json '[.outcome, .causes]' '["inconclusive",[]]'
	assert_contains "$output" "threads slept for unknown reasons"
}

# bats test_tags=every-build
@test "sleeps that /proc refuses to show are unknown, and no imbalance" {
	diagnose_without_root refused
	assert_unknown
	run_ok lock report
	assert_contains "$output" "unknown: asleep, but not seen where"
	assert_contains "$output" "Could not tell whether a lock limits the program"
}

# bats test_tags=every-build
@test "page faults are seen without root, and are unknown unless the kernel shows what they wait for" {
	"$BIN/hard-to-read" faults || (($? != 77)) || skip "the kernel refuses userfaultfd()"
	diagnose_without_root faults
	assert_unknown
	run_ok lock report --json
	assert_json 'any(.idle[]; .name == "page fault in touch_pages")' true
}

@test "the lock of the address space is found without root" {
	diagnose_without_root mappings
	assert_json '.causes[0] | [.kind, .name]' '["lock","&mm->mmap_lock"]'
}

@test "threads that are bound to one CPU meet a limit, and would take half as long on two" {
	local cpu

	(($(nproc) >= 2)) || skip "there is only one CPU"
	cpu=$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
	run -0 --separate-stderr taskset -c "$cpu" "$PERFLINE" diagnose -N --json -- "$BIN/planted" none
	assert_json '[.usable_cpus, .causes[0].kind, .causes[0].function]' '[1,"cpu-limit","work"]'
	assert_json '.forecast[1] | [.cpus, (.speedup | round)]' '[2,2]'
}

@test "the affinity of the threads that work is recorded, and a command line without its secrets" {
	local cpu

	cpu=$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
	touch input.txt
	# shellcheck disable=SC2016 # the recorded shell expands them
	run_ok diagnose -N --json -- sh -c 'taskset -c "$1" "$2" none; true' sh "$cpu" "$BIN/planted" -dc --key=secret secret "$PWD/input.txt"
	assert_json .usable_cpus 1
	run_ok diagnose --trace -
	assert_json '[.traceEvents[] | select(.name == "process_name").args.name] | sort | join(", ")' "planted ..., sh -c ... planted -dc --key=... input.txt"
}
