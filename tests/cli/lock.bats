#!/usr/bin/env bats
# The kernel's locks, on the real recordings whose answers tests/data/README.md gives.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# assert_waits FILE ALL_WAITS ALL_NS WORST WAITS TOTAL_NS LONGEST_NS
assert_waits() {
	run_ok lock report -k wait_total --json -i "$DATA/$1"
	assert_json '[([.locks[].contended] | add), ([.locks[].wait_total_ns] | add)]' "[$2,$3]"
	assert_json '.locks[0] | "\(.name) \(.contended) \(.wait_total_ns) \(.wait_max_ns)"' "${*:4}"
	assert_json '.waits | .failed + .unfinished + .voided + .broken' 0
}

@test "LOCKDEP waits are right to the nanosecond, readers' too" {
	assert_waits lockdep.data.gz 93 218537049 '&mm->mmap_lock' 69 209101635 15075937
	assert_json '.locks[0].acquired' 127
	assert_waits lockdep-pipe.data.gz 44 207419933 '&mm->mmap_lock' 33 177493190 18279657
}

@test "contention waits are right to the nanosecond" {
	assert_waits contention.data.gz 4467 3695161053 0xff11000000f5f118 1101 3460219864 19242584
	assert_waits contention-zstd.data 2385 3044301327 0xff11000000e10118 645 2913682636 27239592
}

@test "a kallsyms.gz that was cut off is not used" {
	head -c 100000 "$DATA/kallsyms.gz" >"$BATS_TEST_TMPDIR/cut.gz"
	run_ok lock contention -i "$DATA/contention.data.gz" --kallsyms "$BATS_TEST_TMPDIR/cut.gz"
	assert_contains "$stderr" "cut.gz: is cut off or damaged"
}

@test "lock report has upstream's columns, and sorts by acquisitions" {
	run_ok lock report -i "$DATA/lockdep.data.gz"
	assert_equal "$(xargs <<<"${lines[0]}")" "Name acquired contended avg wait total wait max wait min wait"
	assert_contains "${lines[1]}" "rcu_read_lock       2247          0         0 ns"
	assert_contains "$output" "&mm->mmap_lock        127         69      3.03 ms    209.10 ms     15.08 ms"
	assert_equal "$stderr" ""
}

@test "-c gives each class one row" {
	run_ok lock report -c --json -i "$DATA/lockdep.data.gz"
	assert_json '[.locks[].name] | length == (unique | length)' true
	assert_json '.locks[] | select(.name == "&sem->wait_lock") | [.acquired, .address]' '[200,null]'
}

@test "lock contention names the first caller outside the locking code" {
	run_ok lock contention --kallsyms "$DATA/kallsyms.gz" -i "$DATA/contention.data.gz"
	assert_equal "${lines[0]}" " contended   total wait     max wait     avg wait         type   caller"
	assert_equal "${lines[1]}" "       522      1.69 s      18.12 ms      3.24 ms      rwsem:W   __vm_munmap+0x62"
	assert_contains "$output" "1600     83.95 ms      5.05 ms     52.47 us        mutex   pipe_write+0x3d"
}

@test "lock contention -l names static locks, and lists each lock's waiters" {
	run_ok lock contention -l --kallsyms "$DATA/kallsyms.gz" -i "$DATA/contention.data.gz"
	assert_contains "${lines[1]}" "1101      3.46 s      19.24 ms      3.14 ms   ff11000000f5f118   &mm->mmap_lock (rwsem)"
	assert_contains "$output" "event_mutex (mutex)"
	run_ok lock contention -l --json --kallsyms "$DATA/kallsyms.gz" -i "$DATA/contention.data.gz"
	assert_json '.locks[0].waiters[0].function' __vm_munmap
	assert_json 'all(.locks[]; .wait_total_ns == ([.waiters[].wait_ns] | add))' true
}

@test "lock contention reads LOCKDEP's events too" {
	run_ok lock contention -l --json -i "$DATA/lockdep.data.gz"
	assert_json '.locks[0] | [.name, .wait_total_ns]' '["&mm->mmap_lock",209101635]'
	assert_json 'all(.locks[]; .contended > 0)' true
}

@test "lost events are told once, and void the waits around them" {
	run_ok lock report -i "$DATA/lockdep-lost.data.gz"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "overflowed 6 times, and lost 372 events"
	assert_contains "$output" "voided waits: 10"
	assert_contains "$output" "broken sequences:  0"
}

@test "the report is the same on any number of threads" {
	run_ok lock report -j 1 --json -i "$DATA/lockdep-lost.data.gz"
	local alone=$output
	run_ok lock report -j 5 --json -i "$DATA/lockdep-lost.data.gz"
	assert_equal "$output" "$alone"
}

@test "a recording without lock events is told the command that makes one" {
	run_fails lock report -i "$DATA/group.data"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "perfline lock record"
}

@test "a recording that lost its formats with its tail is told so" {
	gzip -dc "$DATA/lockdep.data.gz" | head -c 1000000 >"$BATS_TEST_TMPDIR/cut.data"
	run_fails lock report -i "$BATS_TEST_TMPDIR/cut.data"
	assert_contains "$stderr" "formats were lost with its tail"
}

@test "an unknown key lists the known ones" {
	run_misused lock report -k nonsense
	assert_contains "$stderr" "acquired, contended, avg_wait, wait_total, wait_max, wait_min"
}

contention() {
	run_ok lock contention --kallsyms "$DATA/kallsyms.gz" -i "$DATA/contention.data.gz" "$@"
}

@test "-F chooses the fields, and -E the rows" {
	contention -F wait_min,p50 -E 2
	assert_equal "$(xargs <<<"${lines[0]}")" "min wait p50 wait type caller"
	assert_equal "${#lines[@]}" 3
}

@test "-t has a row for each thread" {
	contention -t
	assert_equal "${lines[1]}" "      1094    935.68 ms     14.80 ms    855.28 us           74   churn"
}

@test "-x prints plain numbers" {
	contention -x , -E 1
	assert_equal "$output" "# output: contended, total wait, max wait, avg wait, type, caller
522, 1689086239, 18119045, 3235797, rwsem:W, __vm_munmap+0x62"
}

@test "-Y, -L and -S filter by type, lock and stack" {
	contention --json -Y mutex,rwsem:R
	assert_json '[.callers[].type] | unique' '["mutex","rwsem:R"]'
	contention --json -l -L event_mutex,ff11000000f5f118
	assert_json '[.locks[].contended]' '[1101,32]'
	contention --json -S pipe_wr -Y mutex
	assert_json '[.callers[] | [.caller, .contended]]' '[["pipe_write+0x3d",1600]]'
	contention -L nonsense
	assert_contains "$stderr" "no lock passes the filters"
	run_misused lock contention -Y nonsense
}

@test "-v shows stacks, and --stack-skip moves the caller up" {
	contention -v -E 1 --max-stack 2 --json
	assert_json '.callers[0].stack | map(split("+")[0])' '["__vm_munmap","__x64_sys_munmap"]'
	contention -Y mutex -S pipe_write --stack-skip 4 --json
	assert_json '.callers[0].caller' vfs_write+0xe6
}

@test "LOCKDEP's releases name the holding threads, and time the holds" {
	run_ok lock contention -o --json -i "$DATA/lockdep.data.gz"
	assert_json '[.owners[].wait_total_ns] | add' 218537049
	assert_json '[.owners[] | select(.tid) | .owner] | unique' '["churn","kernel-locks"]'
	run_ok lock report -k wait_total --json -i "$DATA/lockdep.data.gz"
	assert_json '.locks[0] | .hold_max_ns > 0 and .wait_total_ns == ([.holders[].wait_ns] | add)' true
}

@test "lock info lists threads and locks" {
	run_ok lock info -t -i "$DATA/lockdep.data.gz"
	assert_equal "${lines[*]:0:3}" " Thread ID: comm         67: kernel-locks         68: churn"
	run_ok lock info -m -i "$DATA/lockdep.data.gz"
	assert_equal "${lines[1]}" " 0xff11000000dd6c58: &____s->seqcount"
}

@test "common options work before the subcommand, and --output never overwrites the recording" {
	cp "$DATA/contention-zstd.data" "$BATS_TEST_TMPDIR/in"
	run_ok lock -i "$BATS_TEST_TMPDIR/in" --output "$BATS_TEST_TMPDIR/out" report
	assert_equal "$output" ""
	assert_contains "$(cat "$BATS_TEST_TMPDIR/out")" 0xff11000000e10118
	run_misused lock -i "$BATS_TEST_TMPDIR/in" --output "$BATS_TEST_TMPDIR/in" report
	cmp "$DATA/contention-zstd.data" "$BATS_TEST_TMPDIR/in"
}

@test "lock script prints every event" {
	run_ok lock script -i "$DATA/lockdep.data.gz"
	assert_equal "${#lines[@]}" 21180
}
