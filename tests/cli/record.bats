#!/usr/bin/env bats
# Live recordings of programs with known answers. `tally N` faults 2N times in touch().

load helpers
load recording

FAULTS=(-e page-faults:u -c 1)
PLAIN_FIELDS=0x107 # address of the instruction, thread, time and period

# assert_attr FIELD VALUE: of the first event in perf.data, read without perfline's help.
assert_attr() {
	local -A offsets=([config]=8 [rate]=16 [fields]=24 [registers]=80 [stack]=88)
	local attrs value

	attrs=$(od -An -tu8 -j24 -N8 perf.data)
	value=$(od -An -tu8 -j$((attrs + offsets[$1])) -N8 perf.data)
	assert_equal "$1 $((value))" "$1 $(($2))"
}

peer() {
	"$PERFLINE_PEER" "$@" -f -i perf.data
}

# Upstream must count what we count. Its `report --stats` can't read a stream of tracepoints.
assert_peer_counts() {
	run_ok report --stats --json
	assert_json '.totals.samples > 0' true
	assert_json '[.events[] | select(.samples > 0) | "\(.name): \(.samples)"] | sort[]' \
		"$(peer script -G -F event | awk '{ n[$1]++ } END { for (e in n) print e, n[e] }' | LC_ALL=C sort)"
}

# attach OPTION: records a waiting tally, by its process (-p) or by its second thread (-t).
attach() {
	local id

	start "${as_user[@]}" "$BIN/tally" 300 gate >thread
	id=$!
	await test -s thread
	[ "$1" = -p ] || id=$(<thread)
	start "$PERFLINE" record "${FAULTS[@]}" "$1" "$id"
	await test -e perf.data
	touch gate
	finish $!
	assert_equal "$status" 0
}

@test "every event of every thread is recorded, and summed up in one line" {
	run_ok record "${FAULTS[@]}" -- "$BIN/tally" 500
	assert_equal "$(grep -vc '^\[ perfline record: Stored ' <<<"$stderr")" 1
	local summary=${stderr_lines[-1]}
	assert_stats .totals.lost 0
	assert_contains "$summary" "perf.data ($(jq .totals.samples <<<"$output") samples)"
	assert_touches 1000
}

@test "an unprivileged user records a command, and is told that the kernel is hidden" {
	drop_privileges
	need_refusal kernel
	run_ok record -e page-faults -c 1 -- "$BIN/tally" 500
	assert_contains "$stderr" "recorded user space only"
	assert_stats '.events[0].name' page-faults:u
	assert_touches 1000
}

@test "without a PMU, the default is cpu-clock, with a word of it" {
	need_refusal cycles
	run_ok record -- "$BIN/hotspots" 2000
	assert_contains "$stderr" "cpu-clock was sampled instead"
	run_ok annotate --json
	assert_json '[.events[0][:9], .symbols[0].name]' '["cpu-clock","crunch"]'
}

@test "both fallbacks work together" {
	drop_privileges
	need_refusal cycles
	need_refusal kernel
	run_ok record -- "$BIN/hotspots" 2000
	assert_contains "$stderr" "cpu-clock was sampled instead"
	assert_contains "$stderr" "recorded user space only"
	assert_stats '.events[0] | [.name, .samples > 0]' '["cpu-clock:u",true]'
}

@test "hardware, cache and raw events that the machine lacks are refused by name" {
	need_refusal cycles
	for event in instructions:u L1-dcache-load-misses:u r1a8:u; do
		run_fails record -e $event -- true
		assert_contains "$stderr" "can't record $event: this machine can't sample it"
	done
}

@test "-c sets the period, -F the frequency, and a term overrides both" {
	run_ok record -e page-faults:u -c 10 -- "$BIN/tally" 5000
	assert_attr rate 10
	assert_stats '.totals.samples | . > 900 and . < 1100' true
	run_ok record -e cpu-clock:u -F 123 -- true
	assert_attr rate 123
	run_ok record -e page-faults/period=1/u -c 77 -- "$BIN/tally" 100
	assert_touches 200
	run_misused record -F 1 -c 1 -- true
}

@test "a PMU of sysfs takes terms" {
	run_ok record -e software/config=2,period=1/u -- "$BIN/tally" 100
	assert_attr config 2
	assert_touches 200
}

@test ":k leaves out user space" {
	need_event kernel
	run_ok record -e page-faults:k,page-faults:u -c 1 -- "$BIN/tally" 500
	assert_stats '[.events[0].samples < 100, .events[1].samples >= 1000]' '[true,true]'
}

@test "tracepoints take globs" {
	need_tracepoint syscalls/sys_enter_getppid
	run_ok record -e 'syscalls:sys_*_getppid' -- "$BIN/tally" 123
	assert_stats '[.events[] | "\(.name) \(.samples)"] | sort | join(" ")' \
		"syscalls:sys_enter_getppid 246 syscalls:sys_exit_getppid 246"
}

@test "a breakpoint sees every write" {
	need_event breakpoint
	run_ok record -e "mem:0x$(nm "$BIN/tally" | awk '$3 == "counter" { print $1 }'):w:u" -- "$BIN/tally" 50
	assert_stats .totals.samples 100
	assert_touches 100
}

@test "a group is shown side by side, and with :S its leader samples for all" {
	for modifiers in u Su; do
		run_ok record -e "{page-faults,minor-faults}:$modifiers" -c 1 -- "$BIN/hotspots" 200
		run_ok annotate --json --group -s crunch
		assert_json '.symbols[0].period | [length, all(. >= 199 and . <= 202)]' '[2,true]'
	done
}

@test "each option adds its fields to the samples, which still resolve" {
	local option fields
	while read -r option fields; do
		run_ok record "${FAULTS[@]}" "$option" -- "$BIN/tally" 50
		assert_attr fields "$PLAIN_FIELDS | $fields"
		assert_touches 100
	done <<-END
		-q 0
		-g 1 << 5
		--call-graph=fp 1 << 5
		--call-graph=dwarf 1 << 5 | 1 << 12 | 1 << 13
		-d 1 << 3 | 1 << 15
		-W 1 << 14
		-R 1 << 10 | 1 << 7
		--sample-cpu 1 << 7
		--user-regs 1 << 12
	END
}

@test "--phys-data adds physical addresses" {
	need_event kernel
	run_ok record "${FAULTS[@]}" --phys-data -- "$BIN/tally" 50
	assert_attr fields "$PLAIN_FIELDS | 1 << 19"
	assert_touches 100
}

@test "--call-graph takes a size, and --user-regs names" {
	run_ok record "${FAULTS[@]}" --call-graph dwarf,1024 -- true
	assert_attr stack 1024
	run_ok record "${FAULTS[@]}" --user-regs=sp -- true
	assert_attr registers "1 << $([ "$(uname -m)" = x86_64 ] && echo 7 || echo 31)"
}

@test "-q says nothing, and the command keeps its own streams" {
	run_ok record -q -- sh -c 'cat; echo err >&2' <<<out
	assert_equal "$output $stderr" "out err"
}

@test "-z shrinks the file and keeps the samples" {
	run_ok record "${FAULTS[@]}" -o plain.data -- "$BIN/tally" 3000
	run_ok record "${FAULTS[@]}" -z -- "$BIN/tally" 3000
	(($(stat -c %s perf.data) * 2 < $(stat -c %s plain.data)))
	assert_touches 6000
}

@test "-o - streams, and keeps the command's output out of the stream" {
	"$PERFLINE" record "${FAULTS[@]}" -o - -- sh -c "echo noise; $BIN/tally 100" 2>errors | cat >stream
	assert_contains "$(<errors)" noise
	[ ! -e perf.data ]
	assert_touches 200 -i - <stream
}

@test "-p describes the threads and mappings that exist, and ends with the process" {
	attach -p
	assert_touches 600
}

@test "-t records one thread" {
	attach -t
	assert_touches 300
}

@test "an unprivileged user attaches to a process of their own" {
	drop_privileges
	attach -p
	assert_touches 600
}

@test "a recording resolves after a rebuild, unless -N kept it from the cache" {
	cp "$BIN/tally" program
	run_ok record "${FAULTS[@]}" -N -- ./program 100
	[ ! -e .debug ]
	run_ok record "${FAULTS[@]}" -- ./program 100
	cc -O1 -pthread "$WORKLOADS/tally.c" -Dtouch=renamed -o program
	assert_touches 200
	rm -r .debug
	run_fails annotate -s touch
}

@test "the file is private, and its predecessor becomes .old" {
	umask 0
	echo earlier >perf.data
	run_ok record -- true
	assert_equal "$(stat -c %a perf.data) $(<perf.data.old) $(echo *)" "600 earlier perf.data perf.data.old"
}

@test "lock record feeds lock report and lock contention" {
	need_tracepoint lock/contention_begin
	run_ok lock record -- "$BIN/kernel-locks" 5000
	(($(nproc) > 1)) || return 0 # one CPU may see no contention
	run_ok lock report --json
	assert_json '[.waits.finished > 0, .waits.broken]' '[true,0]'
	run_ok lock contention --json
	assert_json 'any(.callers[].caller; test("mmap|mm_|pipe"))' true
}

@test "-p misses no thread that starts during the attach, or else says so" {
	start "$BIN/relay" gate
	run_status 143 record -e page-faults:u -c 1 -p "$!" -- sh -c 'touch gate; exec sleep 60'
	[[ $stderr == *"threads kept starting"* ]] || assert_touches 200
}

@test "lock record takes none of the options of lock's reports" {
	run_misused lock record --json -- true
	assert_contains "$stderr" "--json"
}

@test "upstream finds the same samples and symbols in each kind of file" {
	need_peer
	for option in -q -z -g --call-graph=dwarf -dWR --user-regs -o- '-z -o-'; do
		rm -f perf.data
		# shellcheck disable=SC2086 # one case has two options
		"$PERFLINE" record -q "${FAULTS[@]}" $option -- "$BIN/tally" 50 >stream
		[ ! -s stream ] || mv stream perf.data
		assert_peer_counts
		assert_equal "$option $(peer script -G -F ip,sym | grep -cw touch)" "$option 100"
	done
}

@test "upstream unwinds both kinds of stack" {
	need_peer
	for method in fp dwarf; do
		run_ok record "${FAULTS[@]}" --call-graph $method -- "$BIN/tally" 20
		assert_equal "$(peer script -F ip,sym | grep -A1 -w touch | grep -cw work)" 40
	done
}

@test "upstream finds the same groups" {
	need_peer
	for modifiers in u Su; do
		run_ok record -e "{page-faults,minor-faults}:$modifiers" -c 1 -- "$BIN/hotspots" 200
		[[ $(peer evlist -g) == *'{page-faults'*,minor-faults*'}'* ]]
		run_ok annotate --json --group -s crunch
		assert_json '.symbols[0].period | join(" ")' \
			"$(peer report --stdio --group -F period,sym | awk '$NF == "crunch" { print $1, $2 }')"
	done
}

@test "upstream reads an attached recording, and finds a deleted binary in the cache" {
	need_peer
	cp "$BIN/tally" .
	BIN=$PWD attach -p
	rm tally
	assert_peer_counts
	assert_equal "$(peer script -F ip,sym | grep -cw touch)" 600
}

@test "upstream reads a lock recording, as a file and as a stream" {
	need_peer
	need_tracepoint lock/contention_begin
	run_ok lock record -- "$BIN/kernel-locks" 5000
	assert_peer_counts
	assert_contains "$(peer script -F event,trace)" "flags="
	"$PERFLINE" lock record -q -o - -- "$BIN/kernel-locks" 5000 >perf.data
	assert_peer_counts
}
