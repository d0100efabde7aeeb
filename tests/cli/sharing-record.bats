#!/usr/bin/env bats
# What `c2c record` does besides sampling: it traces allocations, and measures the cost.
# shellcheck disable=SC2016,SC2034,SC2154 # jq expands its own variables, and the helpers use and set others

# bats file_tags=all-cpus

load sharing

setup_file() {
	make_bin
	c++ -O1 -g -pthread "$SOURCES/behaviour.cpp" -o "$BIN/behaviour"
	cc -O2 -g -pthread "$SOURCES/reuse.c" -o "$BIN/reuse"
	cc -O2 -g -pthread "$SOURCES/sharing.c" -o "$BIN/sharing"
	cc -O2 -g -pthread "$WORKLOADS/safety/secret.c" -o "$BIN/secret"
}

allocations() {
	"$PERFLINE" report --stats --json | jq '[.events[] | select(.name == "allocation").samples] | add // 0'
}

# assert_unchanged COMMAND...: it prints the same with the tracer as without.
assert_unchanged() {
	local plain

	((${#as_user[@]})) || drop_privileges
	run_ok c2c record --timer -q -N --no-allocations -- "$@"
	plain=$output
	assert_equal "$(allocations)" 0
	run_ok c2c record --timer -q -N -- "$@"
	assert_equal "$output" "$plain"
	assert_equal "$stderr" ""
}

@test "tracer: a program and its child see the same environment, descriptors, heap and errors" {
	assert_unchanged "$BIN/behaviour"
	assert_contains "$output" bad_alloc
	assert_lacks "$output" PRELOAD
	run_ok script -F pid,event
	assert_equal "$(awk '/allocation/ { print $1 }' <<<"$output" | sort -u | wc -l)" 2
}

@test "tracer: another allocator that is preloaded stays in use" {
	assert_unchanged env LD_PRELOAD=libjemalloc.so.2 "$BIN/behaviour"
	assert_contains "$output" LD_PRELOAD=libjemalloc.so.2
	c++ -O2 -g -pthread "$SOURCES/objects.cpp" -o "$BIN/objects" -Wl,--no-as-needed -l:libjemalloc.so.2
	record_in_parallel "$BIN/objects" new
	assert_json '.findings[0] | [.cause, .allocations[0].function]' '["allocations","main"]'
}

@test "tracer: programs that can't load it run as ever" {
	c++ -O1 -static -pthread "$SOURCES/behaviour.cpp" -o "$BIN/static"
	cc -fsanitize=address "$WORKLOADS/may-sample.c" -o "$BIN/sanitized"
	assert_unchanged "$BIN/static"
	assert_equal "$(allocations)" 0
	assert_unchanged sh -c "$BIN/static; $BIN/sanitized user; echo \$?"
	assert_equal "${lines[-1]}" 0
}

# bats test_tags=every-build
@test "tracer: a block is found behind a shell, after millions of others at its address" {
	record_in_parallel sh -c "env nice $BIN/reuse; true"
	assert_json '.findings[0] | [.object, .members, (.allocations | map([.line, .size]))]' \
		"[\"counters\",[\"[0]\",\"[1]\"],[[$(line_of reuse.c 'allocates the counters'),16]]]"
	(($(allocations) < 20000)) || fail "it traced $(allocations) blocks"
}

@test "c2c record: text on the stack stays out of the recording" {
	VARIABLE=ENVIRONMENT_SECRET run_ok c2c record --timer -N -- "$BIN/secret"
	run grep -c -aE '(STACK|ENVIRONMENT)_SECRET' perf.data
	assert_equal "$output" 0
}

# bats test_tags=every-build
@test "--measure: false sharing has a slowdown, and the command's output appears once" {
	RECORD_OPTIONS=(--measure)
	record_in_parallel "$BIN/sharing" false 40
	assert_json '.measured_slowdown > 1.2 or (.not_measured_because | test("parallel|set time"))' true
	assert_json '.findings[0].evidence' stalls
	run_ok c2c record --timer -N --measure -- sh -c 'echo once; echo ran >>runs'
	assert_equal "$output" once
	assert_equal "$(wc -l <runs)" 2
}

# assert_declines WORDS
assert_declines() {
	run_ok c2c report --json
	assert_json .measured_slowdown null
	assert_contains "$(jq -r '.conclusion[]' <<<"$output")" "$1"
}

@test "--measure: declines where the second run did something else" {
	run_ok c2c record --timer -N --measure -- sh -c '[ ! -e ran ] && touch ran'
	assert_declines "another exit status"
	run_ok c2c record --timer -N --measure -- cat < <(seq 3)
	assert_declines "standard input"
	seq 3 >numbers
	run_ok c2c record --timer -N --measure -- sh -c 'cat >>copies' <numbers
	assert_equal "$(wc -l <copies)" 6
	assert_declines "too briefly"
}

@test "--measure: declines for threads that spin at barriers" {
	(($(nproc) > 1)) || skip "there is only one CPU"
	cat >barriers.c <<-'C'
		int main(void)
		{
		#pragma omp parallel num_threads(2)
			for (int round = 0; round < 2000; round++) {
				for (volatile int i = 0; i < 50000; i++);
		#pragma omp barrier
			}
		}
	C
	cc -O2 -fopenmp barriers.c -o "$BIN/barriers"
	run_ok c2c record --timer -N --measure -- "$BIN/barriers"
	assert_declines "spin"
}

@test "--measure: needs a command of its own, and a file" {
	run_misused c2c record --measure -p $$
	run_misused c2c record --measure -a -- true
	run_misused c2c record --measure -o - -- true
}

@test "upstream reads a recording with allocations and a control run" {
	need_peer
	run_ok c2c record --timer -N --measure -- "$BIN/sharing" heap 2
	run "$PERFLINE_PEER" report --stdio -i perf.data
	assert_equal "$status" 0
	assert_contains "$output" run_heap
}
