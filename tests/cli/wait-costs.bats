#!/usr/bin/env bats
# What `lock report` says about the cost of waits: holders, spinning, the budget and the conclusion.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and the helpers set others

# bats file_tags=all-cpus

load waits

setup_file() {
	build_workloads costs no-locks
}

# The holder is preempted as often as the machine is busy, so that state is left out.
assert_holder_was() {
	assert_that 'user[0].holder_activity | map(select(.state != "preempted")) | max_by(.wait_ns) |
		[.state, .call // empty, .function] | join(" ")' "$1"
}

# bats test_tags=every-build
@test "a holder that is blocked is shown with its system call" {
	record costs blocked
	# Some architectures have only ppoll().
	output=${output//ppoll/poll}
	assert_holder_was "blocked poll await_reply"
	assert_concludes found "the holder was blocked on poll in await_reply."
	assert_that 'user[0] | [.hold_total_ns, .hold_max_ns]' '[null,null]'
}

@test "a holder that is running is shown where it runs, and not where it unlocks" {
	record costs running
	assert_holder_was "running compute"
	assert_lacks "$output" "critical section is short"
}

# check_spinlock MODE NAME
check_spinlock() {
	record costs "$1"
	assert_that 'user | map([.name, .type, top(.waiters)] | join(" ")) | join(", ")' "$2 user-spinlock use_$2"
	assert_that "user[0] | expect(.spin_ns == .wait_total_ns and (.spin_ns | near(${printed[0]})))"
	assert_that 'user[0] | [.contended, .wait_max_ns, .wait_avg_ns]' '[null,null,null]'
	assert_that ".budget | expect(.spinning_ns | near(${printed[0]}))"
	assert_concludes found "limited by $2."
}

@test "a pthread spinlock is named, and has a time but no count" {
	check_spinlock spin latch
}

@test "so is a spinlock that is written by hand" {
	check_spinlock own-spin flag
}

@test "a short critical section costs futex calls and cache-line traffic" {
	record costs short
	assert_that 'user[0] | expect(.name == "gate" and .overhead_ns > 0 and
		.overhead_ns == .futex_cpu_ns + .atomic_cpu_ns)'
	assert_concludes found "Its critical section is short"
}

# bats test_tags=every-build
@test "a lock of the kernel's has its name, and the line of the program that led to it" {
	local line

	need_tracepoint lock/contention_begin
	grep -qv '^0* ' /proc/kallsyms || skip "the kernel hides its addresses"
	record costs kernel
	line=$(grep -n '/\* waits \*/' "$WORKLOADS/waits/costs.c" | cut -d: -f1)
	assert_json '.locks | max_by(.wait_total_ns) | [.space, .name, (.waiters | max_by(.wait_ns) | .function, .source)] |
		join(" ")' "kernel &mm->mmap_lock map_little costs.c:$line"
}

@test "the parts of the budget add up to the threads' lifetimes" {
	record no-locks phases
	assert_json .budget.threads 4
	assert_that ".budget | expect(.running_ns + .spinning_ns + .runnable_ns + .lock_wait_ns + .other_wait_ns |
		. / ${printed[0]} | . > 0.85 and . < 1.15)"
	assert_that ".budget | expect(.other_wait_ns | near(${printed[1]}))"
	run_ok lock report
	assert_contains "${lines[0]}" "of wall time, 4 threads"
}

@test "a program without contention is said to be limited by no lock" {
	record no-locks phases
	assert_concludes not-found "No lock limits the program"
}

@test "a filter that hides the worst lock makes the outcome inconclusive" {
	record costs blocked
	assert_concludes found "The program is limited by gate."
	run_ok lock report --json -Y rwlock
	assert_concludes inconclusive "the filters leave some locks out"
}

# bats test_tags=every-build
@test "at a high rate the stacks are sampled, no event is lost, and every sleep is counted" {
	record no-locks rally
	assert_that '.budget | expect(.sleeps_with_stack > 0 and .sleeps_with_stack < 0.9 * .sleeps)'
	assert_that ".budget | expect(.sleeps | near(${printed[0]}))"
	assert_that ".idle | map(select(.type == \"pipe\").contended) | expect(add | near(${printed[0]}))"
	assert_contains "$output" "of the sleeps have stacks"
	assert_stats '.totals.lost + ([.events[].lost_samples] | add)' 0
}

@test "a flood of waits for a kernel spinlock is sampled, and every sleep is still counted" {
	need_tracepoint lock/contention_begin
	[ ! -e /proc/lockdep ] || skip "LOCKDEP's events are never paused"
	record costs flood
	assert_that ".budget | expect(.sleeps | near(${printed[0]}))"
	((printed[1] > 120)) || skip "by their own clocks, the threads kept only ${printed[1]}% of a CPU busy"
	assert_that '[.locks[].contended] | expect(add > 5000)'
	assert_that '.budget | expect(.paused_ns > 0)'
	assert_contains "$output" "Waits for its spinlocks are estimated"
}

@test "upstream's recordings have no budget, and no conclusion in text" {
	local file

	for file in lockdep.data.gz contention.data.gz; do
		run_ok lock report -i "$DATA/$file"
		assert_equal "$(xargs <<<"${lines[0]}")" "Name acquired contended avg wait total wait max wait min wait"
		assert_lacks "$output" "wall time"
		assert_lacks "$output" Conclusion
		run_ok lock report --json -i "$DATA/$file"
		assert_json '[has("budget"), has("outcome")]' '[false,true]'
	done
}
