#!/usr/bin/env bats
# perfline script, on what our recorder has just written

load helpers
load recording

# assert_as_upstream ARGUMENT...
assert_as_upstream() {
	"$PERFLINE_PEER" script "$@" >theirs 2>/dev/null
	[ -s theirs ]
	"$PERFLINE" script -q "$@" | diff - theirs
}

@test "srcline gives inlined code its own line, and its caller the line of the call" {
	run_ok record -e cpu-clock:u --call-graph dwarf "$BIN/hotspots" 2000
	run_ok script -F ip,sym,srcline -S crunch --max-stack 1
	assert_contains "$output" " (inlined)"
	assert_contains "$output" " crunch
  hotspots.c:$(grep -n 'mix(.*CYCLES' "$WORKLOADS/hotspots.c" | tail -1 | cut -d: -f1)"
}

@test "a recording of tracepoints has the kernel's strings" {
	local string

	need_tracepoint sched/sched_process_exec
	string=$(head -1 /sys/kernel/tracing/printk_formats)
	[ -n "$string" ] || skip "the kernel shows no printk formats"
	run_ok record -e sched:sched_process_exec true
	grep -qaF "$string" perf.data
}

@test "frame-pointer stacks print as upstream prints them" {
	need_peer
	cc -O2 -g -fno-omit-frame-pointer "$WORKLOADS/hotspots.c" -o hotspots
	run_ok record -e cpu-clock:u -g ./hotspots 2000
	assert_as_upstream -S crunch
	assert_as_upstream -G -F ip,sym,srcline --dsos hotspots -S crunch
}

@test "unwound stacks print as upstream prints them, down to main" {
	need_peer
	run_ok record -e cpu-clock:u --call-graph dwarf "$BIN/hotspots" 2000
	assert_as_upstream -S crunch -F +srcline --max-stack 2
}

@test "tracepoints print as upstream prints them" {
	need_peer
	need_tracepoint sched/sched_switch
	run_ok record -e sched:sched_switch -e sched:sched_process_exec sleep 0.01
	assert_as_upstream
}
