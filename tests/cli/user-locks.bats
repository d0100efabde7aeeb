#!/usr/bin/env bats
# Live recordings of user-space locks, held against what the programs measure of themselves.
# shellcheck disable=SC2016,SC2154 # jq expands its own variables, and the helpers set others

# bats file_tags=all-cpus

load helpers
load recording

setup_file() {
	local sources=$WORKLOADS/locks level

	make_bin
	for level in O0 O2; do
		cc -$level -g -pthread "$sources/user-locks.c" -o "$BIN/user-locks-$level"
		c++ -$level -g -std=c++17 -pthread "$sources/store.cpp" -o "$BIN/store-$level"
	done
	cc -O2 -g -pthread "$sources/pthreads.c" -o "$BIN/pthreads"
	cc -O2 -g -pthread "$sources/deadlock.c" -o "$BIN/deadlock"
	chmod 755 "$BIN" "$BIN"/*
}

# A thread that was woken waits for a CPU as long as the machine is busy. That is nobody's doing, so
# a holder's share is of the time in which the lock was held, by someone known or unknown.
DEFINITIONS='
	def user: [.locks[] | select(.space == "user")] | sort_by(-.wait_total_ns);
	def top(list): list | max_by(.wait_ns).function;
	def bare: sub("\\(.*"; "") | sub(".*::"; "");
	def held: [.holders[] | select(.function != "[waking]")];
	def share($name): held | (map(select(.function | bare == $name).wait_ns) | add // 0) / (map(.wait_ns) | add);
	def near($truth): (.wait_total_ns - $truth | fabs) <= 0.05 * $truth;
	def expect(condition): if condition then true else . end;
	def idle_ns: [.idle[].wait_total_ns] | add // 0;'

# record COMMAND...: the numbers that it prints go to ${printed[@]}, and the report to $output.
record() {
	need_tracepoint sched/sched_switch
	run_ok lock record -N -- "$@"
	printed=("${lines[@]##* }")
	run_ok lock report --json
}

assert_that() {
	assert_json "$DEFINITIONS $1" "${2:-true}"
}

# assert_lock RANK NAME WAITER HOLDER [NANOSECONDS]
assert_lock() {
	assert_that "user[$1] | [.name, (top(.waiters) | bare), (top(held) | bare)] | join(\" \")" "$2 $3 $4"
	assert_that "user[$1] | share(\"$4\") | expect(. >= 0.9)"
	[ -z "${5:-}" ] || assert_that "user[$1] | expect(near($5))"
}

# hide_debug_files PROGRAM: reports again, from a tree that has only it and its libraries.
hide_debug_files() {
	mkdir tree
	{ echo "$1"; ldd "$1" | grep -o '/[^ ]*'; } | xargs realpath | xargs cp --parents -t tree
	run_ok lock report --json --symfs tree
}

assert_cache_and_journal() {
	assert_that '.locks | max_by(.wait_total_ns).name' cache.lock
	assert_lock 0 cache.lock lookup rebuild_index "${printed[0]}"
	assert_that 'user[1] | [(.name | test("journal.*mutex")), top(held)]' '[true,"flush_journal"]'
	assert_that 'user[0].waiters | max_by(.wait_ns) | [(.file | endswith("user-locks.c")), .line]' \
		"[true,$(awk '/void lookup/ { print NR + 2 }' "$WORKLOADS/locks/user-locks.c")]"
	assert_that '[any(.locks[], .idle[]; .name == "idle_cond"), any(.locks[]; .name == "idle_cond")]' '[true,false]'
}

check_c() {
	record "$BIN/user-locks-$1" 50
	assert_cache_and_journal
	hide_debug_files "$BIN/user-locks-$1"
	assert_cache_and_journal
}

assert_store_and_catalog() {
	assert_lock 0 store.mutex get compact "${printed[0]}"
	assert_lock 1 catalog.mutex browse reload "${printed[1]}"
	assert_that '[any(.idle[]; .name == "stopped"), any(.locks[]; .name == "stopped")]' '[true,false]'
}

check_cxx() {
	record "$BIN/store-$1"
	assert_store_and_catalog
	hide_debug_files "$BIN/store-$1"
	assert_store_and_catalog
}

# check_mode MODE NAME WAITER HOLDER
check_mode() {
	record "$BIN/pthreads" "$1"
	assert_lock 0 "${@:2}" "${printed[0]}"
	hide_debug_files "$BIN/pthreads"
	assert_lock 0 "${@:2}" "${printed[0]}"
}

@test "C at -O0: the lock, its waiter and its holder, with and without libc's debug files" {
	check_c O0
}

@test "C at -O2, where the unlocks are tail calls" {
	check_c O2
}

@test "C++ at -O0: the program's functions, not the library's guards" {
	check_cxx O0
}

# bats test_tags=every-build
@test "C++ at -O2" {
	check_cxx O2
}

@test "an rwlock is one lock for its readers and writers" {
	check_mode rwlock table.lock want_table hold_table
}

@test "a mutex that is taken with a deadline" {
	check_mode timed gate want_gate_soon hold_gate
}

@test "names are the same with split DWARF, and without a PLT" {
	local build

	for build in "gcc -gsplit-dwarf" "gcc -gsplit-dwarf -gdwarf-4" "clang -gsplit-dwarf" \
		"gcc -fno-plt -Wl,-z,now" "gcc -fno-plt -fuse-ld=mold" "clang -fno-plt"; do
		echo "built with: $build"
		$build -O2 -g -pthread "$WORKLOADS/locks/user-locks.c" -o program
		record ./program 20
		assert_that 'user[:2] | map([.name, top(.waiters), top(held)] | join(" ")) | join(", ")' \
			"cache.lock lookup rebuild_index, struct journal.mutex append flush_journal"
	done
}

@test "names are the same after dwz" {
	need_tracepoint sched/sched_switch
	cp "$BIN/user-locks-O2" program
	cp program twin
	dwz -m "$PWD/common" program twin
	record ./program 20
	assert_that 'user[:2] | map(.name) | join(", ")' "cache.lock, struct journal.mutex"
}

@test "a priority-inheriting mutex" {
	check_mode inherit gate want_gate hold_gate
}

@test "a holder that was called through a pointer and left by a tail call is not taken for its caller" {
	check_mode callback gate want_gate '[callback of lead_callback]'
}

assert_retaken() {
	assert_lock 0 queue.mutex want_queue hold_queue
	assert_that '[any(.idle[]; .name == "queue.filled"), any(.locks[]; .name == "queue.filled")]' '[true,false]'
}

@test "a mutex that is retaken inside a condition wait is contention" {
	record "$BIN/pthreads" retake
	assert_retaken
	hide_debug_files "$BIN/pthreads"
	assert_retaken
}

@test "shards are one row, which -l splits" {
	check_mode shards 'shards[].mutex' want_shard hold_shard
	run_ok lock report --json -l
	assert_that 'user | map(select(.name | startswith("shards")).address) | [length, (unique | length)]' '[4,4]'
}

@test "one address in two processes is two locks" {
	record "$BIN/pthreads" processes
	run_ok lock report --json -l
	assert_that 'user | map(select(.name == "gate")) | [(map(.pid), map(.address)) | unique | length]' '[2,1]'
}

assert_only_idle() {
	assert_that 'user | map(.name)' '[]'
	assert_that 'expect(idle_ns > 300e6 and any(.idle[]; .name == "step") and (.idle | length > 1))'
}

@test "barriers and joins are idle" {
	record "$BIN/pthreads" idle
	assert_only_idle
	hide_debug_files "$BIN/pthreads"
	assert_only_idle
}

tid_of() {
	awk -v name="$1" '$1 == name { print $2 }' threads
}

is_deadlocked() {
	local name

	for name in transfer audit bystander; do
		grep -qs futex "/proc/$(tid_of $name)/wchan" || return
	done
}

assert_deadlock() {
	local transfer audit

	transfer=$(tid_of transfer) audit=$(tid_of audit)
	run_ok lock report --json
	assert_that '[.stuck[] | "\(.comm) \(.function) \(.lock) \(.holder_tid)"] | sort | join(", ")' \
		"audit audit accounts $transfer, bystander bystander accounts $transfer, transfer transfer ledger $audit"
	assert_that '.deadlocks | sort_by(.lock) | map([.tid, .lock, .holder_tid])' \
		"[[$audit,\"accounts\",$transfer],[$transfer,\"ledger\",$audit]]"
	assert_that '.deadlocks | map(.cycle) | unique | length' 1
}

@test "a deadlock in a descendant of the command, which is then killed" {
	need_tracepoint sched/sched_switch
	start "$PERFLINE" lock record -N -- sh -c '"$BIN/deadlock" >threads & echo $! >pid; wait'
	await test -s pid
	started+=("$(<pid)")
	await is_deadlocked
	sleep 1 # for two looks
	kill "$(<pid)"
	finish "${started[0]}"
	assert_deadlock
}

# bats test_tags=every-build
@test "a deadlock that is attached to, and is none the worse for it" {
	need_tracepoint sched/sched_switch
	start "$BIN/deadlock" >threads
	await is_deadlocked
	run_ok lock record -N -p $! -- true
	need_syscall_file $!
	assert_deadlock
	is_deadlocked
	kill -USR1 $!
	await grep -q alive threads
}

# build_rust OPTION...: rustup finds its toolchains through the real home.
build_rust() {
	HOME=$(getent passwd "$EUID" | cut -d: -f6) rustc --version >/dev/null || skip "there is no rustc"
	HOME=$(getent passwd "$EUID" | cut -d: -f6) rustc -O "$@" "$WORKLOADS/locks/store.rs" -o store
}

@test "Rust's Mutex and RwLock, beside a Condvar and a parked thread" {
	build_rust -g
	record ./store
	assert_that 'user[:2] | map(.name | capture("(?<static>STORE|CATALOG)").static)' '["STORE","CATALOG"]'
	assert_lock 0 "$(jq -r "$DEFINITIONS user[0].name" <<<"$output")" get compact "${printed[0]}"
	assert_lock 1 "$(jq -r "$DEFINITIONS user[1].name" <<<"$output")" browse reload "${printed[1]}"
	assert_that 'expect(idle_ns > 1.2e9)'
}

@test "stripped Rust: the same two locks lead, and the idle threads don't" {
	build_rust -C strip=symbols
	record ./store
	assert_that "user | expect((.[0] | near(${printed[0]})) and (.[1] | near(${printed[1]})))"
	assert_that 'expect(idle_ns > 1.2e9)'
}

record_python() {
	[ -x /usr/bin/python3 ] || skip "there is no /usr/bin/python3"
	record /usr/bin/python3 "$WORKLOADS/locks/threads.py" "$1"
}

# Of two threads that compute, one always waits: for the GIL, or else for a CPU. Three others idle.
@test "CPython's GIL is contention" {
	record_python gil
	assert_that '[.outcome, user[0].name]' '["found","GIL"]'
	assert_that 'expect(user[0].wait_total_ns + .budget.runnable_ns > 0.7 * .budget.wall_ns)'
	assert_that 'expect(([user[1:][].wait_total_ns] | add // 0) < 250e6 and idle_ns > 1.2e9)'
}

@test "threading.Lock is contention, and an Event and a Queue are idle" {
	record_python lock
	/usr/bin/python3 -c 'import sys; sys.exit(sys.version_info >= (3, 13))' ||
		skip "from CPython 3.13 on, a Lock has no futex"
	assert_that "user | map(select(.name | test(\"gil\"; \"i\") | not)) | expect(.[0] | near(${printed[0]}))"
	assert_that 'expect(idle_ns > 1.8e9)'
}

@test "the recording is compressed unless -z0 says not, and has data mappings only for dwarf" {
	local sizes=() mappings=() option

	need_tracepoint sched/sched_switch
	for option in -N -z0 --call-graph=dwarf; do
		run_ok lock record -N "$option" -- "$BIN/user-locks-O2" 20
		sizes+=("$(stat -c %s perf.data)")
		run_ok report --stats --json
		mappings+=("$(jq '.records[] | select(.type == "MMAP2").count' <<<"$output")")
	done
	((sizes[1] > 4 * sizes[0] && mappings[1] == mappings[0] && mappings[2] > mappings[0]))
}

@test "--no-holders leaves out the kernel's releases" {
	need_tracepoint lock/contended_release
	run_ok lock record -N -z0 -- true
	grep -qa lock:contended_release perf.data
	run_ok lock record -N -z0 --no-holders -- true
	run -1 grep -qa lock:contended_release perf.data
}

@test "a rate of events that distorts the program earns a warning, but futex calls alone are no events" {
	need_tracepoint syscalls/sys_enter_futex
	run_ok lock record -N -e syscalls:sys_enter_futex -- "$BIN/pthreads" storm
	assert_contains "$stderr" "slowed the program"
	run_ok lock record -N -- "$BIN/pthreads" storm
	assert_equal "${#stderr_lines[@]}" 1
}

# bats test_tags=every-build
@test "without root, waits are sampled, and still have their lock, waiter and holder" {
	drop_privileges
	! may_sample kernel >/dev/null || skip "this user may record the kernel"
	run_ok lock record -N -- "$BIN/user-locks-O2" 50
	assert_contains "$stderr" "waits were sampled from /proc; wakers and the kernel's locks need root"
	printed=("${lines[@]##* }")
	run_ok lock report --json
	assert_lock 0 cache.lock lookup rebuild_index "${printed[0]}"
}

@test "a user without any right to record the whole machine is given one command for all of them" {
	need_tracepoint sched/sched_switch
	drop_privileges
	! "${as_user[@]}" test -r /sys/kernel/tracing/events || skip "tracefs is open"
	(($(</proc/sys/kernel/perf_event_paranoid) >= 0)) || skip "the paranoia is lifted"
	run_fails lock record -a -- true
	assert_contains "$stderr" "mode=750,gid=$("${as_user[@]}" id -g) "
	assert_contains "$stderr" "/sys/kernel/tracing && sudo sysctl kernel.perf_event_paranoid=-1'"
}
