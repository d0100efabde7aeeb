#!/usr/bin/env bats
# Options that other tools give to perf, each held against upstream's result.
# shellcheck disable=SC2016,SC2154 # jq and sh expand their own variables, and the helpers set others

load helpers
load recording

# Spaces, upstream's tips and the order of rows that cost the same are no part of a result.
tidy_up() {
	sed -E '/^# *(\(|To display|$)|^[#. ]*$/d; s/ +/ /g; s/^ | $//g; s/ ,/,/g' | LC_ALL=C sort
}

# assert_same COMMAND [OPTION...]
assert_same() {
	local ours theirs

	need_peer
	ours=$("$PERFLINE" "$@" 2>/dev/null | tidy_up)
	theirs=$("$PERFLINE_PEER" "$@" 2>/dev/null | tidy_up)
	[ "$ours" ] || fail "no output: $*" || return
	diff <(echo "$theirs") <(echo "$ours") || fail "differs from upstream: $*"
}

record_callers() {
	cc -O0 -g "$WORKLOADS/callers.c" -o callers
	run_ok record -e page-faults:u -c 1 "$@" -- ./callers
}

# attribute FILE PATTERN: what upstream says of the events' attributes.
attribute() {
	"$PERFLINE_PEER" evlist -v -i "$1" | grep -v '^dummy' | grep -oE "$2" | sort -u
}

# assert_same_attribute PATTERN OPTION...
assert_same_attribute() {
	run_ok record -N -o ours.data -e page-faults:u "${@:2}" -- true
	"$PERFLINE_PEER" record -N -o theirs.data -e page-faults:u "${@:2}" -- true 2>/dev/null
	[ "$(attribute ours.data "$1")" ] || fail "no $1 with ${*:2}" || return
	assert_equal "$(attribute ours.data "$1")" "$(attribute theirs.data "$1")"
}

@test "record: options set the attributes that upstream's set" {
	need_peer
	assert_same_attribute 'use_clockid: 1|clockid: [0-9]+' -k 1
	assert_same_attribute 'clockid: [0-9]+' -k CLOCK_MONOTONIC_RAW
	assert_same_attribute 'clockid: [0-9]+' --clockid boot
	assert_same_attribute 'context_switch: 1' --switch-events
	assert_same_attribute 'REGS_INTR|sample_regs_intr: \w+' -Iip,sp
	assert_same_attribute 'sample_regs_intr: \w+' --intr-regs
	assert_same_attribute 'inherit_stat: 1|TOTAL_TIME_\w+' -s
	assert_same_attribute 'exclude_callchain_kernel: 1' -g --user-callchains
	assert_same_attribute 'exclude_callchain_user: 1' -g --kernel-callchains
	assert_same_attribute 'sample_max_stack: 9\b' -e major-faults/max-stack=9/u
	assert_same_attribute 'sample_max_stack: 20' --call-graph fp,20
	assert_same_attribute 'inherit: 1|exclude_hv: 1' --per-thread
	assert_same_attribute 'CGROUP|cgroup: 1' --all-cgroups
	assert_same_attribute '(DATA|CODE)_PAGE_SIZE' --data-page-size --code-page-size
}

@test "record: upstream finds the clock, and with it the time of day" {
	need_peer
	record_callers -k mono
	assert_contains "$("$PERFLINE_PEER" script -F tod | head -n 1)" "$(date +%Y-)"
}

@test "record: an optional value may follow an equals sign, and tuning is accepted" {
	run_ok record -z=3 --aio --threads=cpu --synth no --mmap-flush 1 -m 8,8 -B -e page-faults:u -- true
	run_ok report --header-only
	assert_lacks "$(ls "$HOME/.debug" 2>&1)" usr
	run_misused record -z=99 -- true
	run_ok record --dry-run -o none.data -- false
	[ ! -e none.data ]
}

@test "record: -D leaves out the start, and the later samples still have names" {
	run_ok record -e page-faults:u -c 1 -D 300 -- sh -c '"$0" 50; sleep 0.9; "$0" 70' "$BIN/tally"
	assert_contains "$stderr" $'Events disabled\nEvents enabled'
	assert_touches 140
	run_ok record -e page-faults:u -c 1 -D 0-600 -- sh -c '"$0" 50; sleep 1.2; "$0" 70' "$BIN/tally"
	assert_touches 100
	run_misused record -D 30-40,10-20 -- true
	run_misused refcnt record -D 5 --new malloc --get realloc --put free -- true
}

@test "record: --control switches sampling, acknowledges with five bytes, and stops" {
	mkfifo control ack
	run_ok record -e page-faults:u -c 1 -D -1 --control fifo:control,ack -- sh -c '
		ask() { echo "$1" >control; head -c 5 ack >>acks; }
		"$0" 10; ask enable; "$0" 30; ask disable; "$0" 50; ask ping' "$BIN/tally"
	assert_touches 60
	assert_equal "$(tr '\0\n' '0n' <acks)" ackn0ackn0ackn0
	run_status 143 record -e page-faults:u --control fd:7 -- sleep 100 7<<<stop
	run_misused record --control fd:77 -- true
}

@test "record: each file of --switch-output stands alone, and together they have every sample" {
	run_ok record -e page-faults:u -c 1 --switch-output -- sh -c '
		"$0" 20; "$0" 40 gate >/dev/null & sleep 0.3
		kill -USR2 $PPID; until ls perf.data.2* 2>/dev/null; do sleep 0.05; done
		sleep 0.2; touch gate; wait' "$BIN/tally"
	files=(perf.data.2*)
	assert_equal "${#files[@]}" 2
	[ ! -e perf.data ]
	assert_touches 40 -i "${files[0]}"
	assert_touches 80 -i "${files[1]}"
	need_peer
	assert_contains "$("$PERFLINE_PEER" report --stdio -n -i "${files[1]}" | grep touch)" " 80 "
}

@test "record: --switch-max-files keeps the newest, and --max-size ends the recording" {
	run_ok record -e page-faults:u -c 1 --switch-output=1K --switch-max-files 2 -- sh -c '
		for i in 1 2 3 4; do "$0" 500; sleep 0.2; done' "$BIN/tally"
	assert_equal "$(find . -name 'perf.data.2*' | wc -l)" 2
	(($(grep -c Dump <<<"$stderr") > 2))
	run_status 143 record -e page-faults:u -c 1 --max-size 20K -- sh -c '"$0" 2000; exec sleep 100' "$BIN/tally"
	assert_contains "$stderr" --max-size
}

@test "record: --filter is for the tracepoints of the -e before it" {
	need_tracepoint syscalls/sys_enter_write
	run_ok record -e syscalls:sys_enter_write --filter 'count == 3' --filter 'fd == 1' -e syscalls:sys_enter_exit_group \
		-- sh -c 'echo a; echo bc; echo de; echo fg >&2; echo hij'
	# The shell writes to stderr through descriptor 1 too.
	assert_stats '[.events[] | select(.name | test("sys_")) | .samples]' '[3,1]'
	run_misused record --filter 'fd == 1' -- true
	run_misused record -e page-faults --filter 'fd == 1' -- true
}

@test "record: branches are refused with their cause where the machine has none" {
	[ ! -e /sys/bus/event_source/devices/cpu ] || skip "this machine has a PMU"
	for option in -b -jany_call,u --call-graph=lbr; do
		run_fails record "$option" -- true
		assert_contains "$stderr" "can't record its branches"
	done
	run_misused record -j sideways -- true
	run_misused record -G / -- true
}

@test "report: columns, separators, orders and filters are upstream's" {
	record_callers
	assert_same report --stdio -U -s dso -F overhead,sample,period
	assert_same report --stdio -q -S touch,main -F +period -s sym
	assert_same report --stdio -q -s sample,dso
	assert_same report --stdio -q -s overhead,dso -t , -n
	assert_same report --stdio -w 10,4,6 -s comm,dso
	assert_same report --stdio --showcpuutilization -s dso
	assert_same report --stdio -q --symbol-filter ouc
	assert_same report --stdio -q -s time,dso --time-quantum 10ms
	assert_same report --stdio -q --hierarchy -n --percent-limit 20
	assert_same report --stdio -q -d callers,libc.so.6 -s dso --percentage relative
	assert_same report --stdio -q -s srcline --full-source-path --percent-limit 20
	assert_same report --tasks
	run_ok report -q -F sym,overhead -S touch,main,_start
	assert_equal "$(grep . <<<"$output" | LC_ALL=C sort -c && echo sorted)" sorted
}

@test "report: a bare -g, -G and the parent are upstream's" {
	record_callers -g
	run_ok report -g -n -S touch
	assert_contains "$output" ---
	assert_same report --stdio -q --no-children -g none -p '^(thrice|once)$' -s comm
	assert_same report --stdio -q --no-children -g none -p descend -x -s dso
	run_ok report -q --no-children -G -g folded,0,count -S touch --max-stack 2
	assert_contains "$output" "300 thrice;touch"
	run_misused report -p '('
	run_misused report -s nonsense
}

@test "report: a hierarchy nests in JSON too" {
	record_callers
	run_ok report --json -H -s dso,sym
	assert_json '.tables[0].rows[0] | [.name, .rows[0].name, .rows[0].samples[0], .samples[0] == ([.rows[].samples[0]] | add)]' \
		'["callers","[.] touch",600,true]'
}

@test "report: the fields of tracepoints are sort keys" {
	need_tracepoint syscalls/sys_enter_write
	run_ok record -e syscalls:sys_enter_write -- sh -c 'echo a; echo bc; echo de'
	run_ok report --json -s count,fd
	assert_json '.tables[0].rows | map([.trace_fields, .samples[0]])' '[["count=0x3 fd=0x1",2],["count=0x2 fd=0x1",1]]'
	run_ok record -e sched:sched_process_exit -- sh -c '/bin/true; /bin/true'
	run_ok script -F trace
	assert_contains "$output" " prio="
	assert_same report --stdio -s trace
	assert_same report --stdio -s trace_fields
	assert_same report --stdio -q -s sched_process_exit.prio
}

@test "report: --latency weighs a sample by how few threads ran with it" {
	run_ok record --latency -e page-faults:u -c 1 -- "$BIN/tally" 20000
	run_ok report --json --latency -s parallelism
	assert_json '.tables[0].rows | (map(.period[0] / (.parallelism | tonumber)) | . as $all | map(100 * . / ($all | add))) as $truth |
		[to_entries[] | .value.latency[0] - $truth[.key] | fabs < 0.1] | unique' '[true]'
	assert_json '[.tables[0].rows[].parallelism | tonumber] | min == 1 and max <= 3' true
	record_callers
	run_fails report --latency
	assert_contains "$stderr" "record with --latency"
}

@test "report: -S takes a C++ name without its scope and parameters" {
	c++ -O0 -g -x c++ - -o scoped <<<'namespace a { struct B { int fill(char *p, int n) { while (n--) p[n * 4096] = 1; return 0; } }; }
		static char area[50 << 12]; int main() { return a::B().fill(area, 50); }'
	run_ok record -e page-faults:u -c 1 -- ./scoped
	run_ok report --json -S nothing,fill
	assert_json '[.tables[0].rows[].symbol]' '["[.] a::B::fill(char*, int)"]'
}

@test "script: records that are no samples, and registers, are upstream's" {
	cc -O0 -g "$WORKLOADS/callers.c" -o callers
	run_ok record -e page-faults:u -c 100 --switch-events -Iip --user-regs=sp -- sh -c './callers; sleep 0.01'
	assert_same script -F pid,tid,time --show-mmap-events --show-task-events --show-switch-events --no-itrace
	assert_same script -F comm,tid --show-mmap-events --show-switch-events
	assert_same script -F ip,iregs,uregs
	run_misused script --json --show-task-events
}

@test "script: branch stacks are upstream's" {
	need_public
	for file in fmt-arm64-branch-hw-index-5.15 fmt-raw-callgraph-branch-3.4; do
		assert_same script -f -i "$PERFLINE_PUBLIC/$file.data" -G -F pid,ip,brstack
	done
	for fields in brstack,dso brstackoff,dso brstacksym; do
		assert_same script -f -i "$PERFLINE_PUBLIC/fmt-arm64-branch-hw-index-5.15.data" --comms chrome -F "$fields"
	done
}

@test "lock: -q prints the rows alone, and cgroups need recording" {
	run_ok lock contention -f -i "$DATA/contention.data.gz" -q -E 2
	assert_equal "${#lines[@]}" 2
	run_fails lock contention -f -i "$DATA/contention.data.gz" --lock-cgroup
	assert_contains "$stderr" "record with --all-cgroups"
}

@test "lock: --lock-cgroup and -G know the waiters' cgroup" {
	need_tracepoint sched/sched_waking
	run_ok lock record --all-cgroups -- "$BIN/kernel-locks"
	run_ok report --json -s cgroup -g none
	cgroup=$(jq -r '.tables[0].rows[0].cgroup' <<<"$output")
	[[ $cgroup == /* ]] || fail "no cgroup: $cgroup"
	run_ok lock contention -l --json
	total=$(jq '[.locks[].wait_total_ns] | add' <<<"$output")
	run_ok lock contention --lock-cgroup --json -G "$cgroup"
	assert_json '[(.cgroups | map(.cgroup) | unique[]), (.cgroups | map(.wait_total_ns) | add)]' "[\"$cgroup\",$total]"
	run_ok lock contention --json -G /elsewhere
	assert_json .callers '[]'
}

@test "c2c, annotate and version take upstream's options" {
	record_callers
	run_ok annotate --stdio --objdump=objdump touch
	run_ok c2c record --timer -- "$BIN/tally" 100
	run_ok c2c report --call-graph none --stdio
	run_ok version --build-options
	assert_contains "$output" " zstd: [ on  ]  # HAVE_ZSTD_SUPPORT"
}

@test "called as perf, a command line that perfline lacks goes to the next perf, whole" {
	mkdir ours theirs
	ln -s "$BIN/perfline" ours/perf
	printf '#!/bin/sh\nprintf "<%%s>" "$@"; exit 7\n' >theirs/perf
	chmod +x theirs/perf
	for words in "report x --mem-mode -i y" "record --off-cpu -- ls -l" "script -F brstackinsn" "record -e vendor.event ls"; do
		# shellcheck disable=SC2086
		run --separate-stderr env PATH="$PWD/ours:$PWD/theirs:$PATH" perf $words
		assert_equal "$status $output" "7 <${words// /><}>"
		assert_equal "${#stderr_lines[@]}" 1
		assert_contains "$stderr" "running $PWD/theirs/perf instead"
	done
	run --separate-stderr env PATH="$PWD/ours:$PWD/theirs:$PATH" perf record -F none
	assert_equal "$status" 2
	PATH=$PWD/theirs:$PATH run_misused report --mem-mode
}
