#!/usr/bin/env bats
# The names and the remedies of c2c's findings, in each language. Where a program has a build that
# follows the advice, that must have no finding.
# shellcheck disable=SC2016,SC2034,SC2154 # jq expands its own variables, and the helpers use and set others

# bats file_tags=all-cpus

load sharing

CAUSE='.findings | map([.verdict, .object, .cause] | join(" ")) | join("; ")'

setup_file() {
	local level

	make_bin
	for level in "${LEVELS[@]}"; do
		cc "-$level" -g -fopenmp "$SOURCES/remedies.c" -o "$BIN/remedies-$level"
		c++ "-$level" -g -std=c++17 -pthread "$SOURCES/objects.cpp" -o "$BIN/objects-$level"
	done
	cc -O2 -g -DFIXED -fopenmp "$SOURCES/remedies.c" -o "$BIN/remedies-fixed"
	c++ -O2 -g -DFIXED -std=c++17 -pthread "$SOURCES/objects.cpp" -o "$BIN/objects-fixed"
}

assert_advises() {
	assert_contains "$(jq -r '.findings[0].remedy' <<<"$output")" "$1"
}

# assert_fixed PROGRAM CASE
assert_fixed() {
	record_in_parallel "$BIN/$1-fixed" "$2" $((4 * MILLIONS))
	assert_json '[.outcome, .findings]' '["not-found",[]]'
}

@test "verdict: two members of a struct on the heap" {
	assert_verdict remedies members "false-sharing struct traffic members" "$CAUSE"
	assert_advises "Move tx off the cache line of rx: declare it with alignas(64)"
	assert_fixed remedies members
}

@test "verdict: two statics" {
	assert_verdict remedies variables "reads writes variables" '.findings[] | (.members | sort) + [.cause] | join(" ")'
	assert_advises "declare both with alignas(64)"
	assert_fixed remedies variables
}

@test "verdict: the end of one element and the start of the next" {
	assert_verdict remedies elements "false-sharing struct job elements" "$CAUSE"
	assert_advises "first member of struct job with alignas(64)"
	assert_json '.findings[0].allocations | map([.function, (.file | sub(".*/"; "")), .line, .size, .variable])' \
		"[[\"run_elements\",\"remedies.c\",$(line_of remedies.c 'allocates the jobs'),224,\"jobs\"]]"
	assert_fixed remedies elements
}

# bats test_tags=every-build
@test "verdict: elements with a mutex are named from the caller of libc" {
	assert_verdict remedies shards "false-sharing struct shard elements" "$CAUSE"
	assert_json '.findings[0].members | all(test("^shards\\[[0-9]\\]\\.(lock|count)$"))' true
	assert_json '.findings[0].uses | map(.function) | unique[]' use_shard
	assert_json ".findings[0].uses | any(.source == \"remedies.c:$(line_of remedies.c 'takes the shard')\")" true
	assert_fixed remedies shards
}

@test "verdict: two allocations" {
	assert_verdict remedies allocations "session->requests ticker->ticks allocations 2" \
		'.findings[] | (.members | sort) + [.cause, (.allocations | length)] | join(" ")'
	assert_advises "allocate each with aligned_alloc(64"
	assert_fixed remedies allocations
}

# bats test_tags=every-build
@test "verdict: a cyclic OpenMP schedule" {
	assert_verdict remedies interleaving "false-sharing cells interleaving" "$CAUSE"
	assert_advises "schedule(static)"
	assert_fixed remedies interleaving
}

@test "verdict: one total" {
	assert_verdict remedies same-bytes "true-sharing totals same-bytes" "$CAUSE"
	assert_advises "its own copy of totals"
	assert_fixed remedies same-bytes
}

@test "verdict: one lock" {
	assert_verdict remedies lock "true-sharing locks lock" "$CAUSE"
	assert_advises "split it"
	assert_fixed remedies lock
}

@test "verdict: the count of a std::shared_ptr" {
	assert_verdict objects reference-count "true-sharing settings _M_use_count stalls"
	assert_advises "pass it by reference"
	MILLIONS=200 assert_fixed objects reference-count
}

# bats test_tags=every-build
@test "verdict: a member of a virtual base" {
	assert_verdict objects virtual-base "false-sharing cache hits misses stalls"
	assert_fixed objects virtual-base
}

@test "verdict: elements with a std::mutex" {
	assert_verdict objects locks "false-sharing Shard elements" "$CAUSE"
	assert_advises "declare Shard with alignas(64)"
	assert_fixed objects locks
}

@test "verdict: two objects from operator new" {
	assert_verdict objects new "false-sharing allocations 2" '.findings[] | "\(.verdict) \(.cause) \(.allocations[0].blocks)"'
	assert_fixed objects new
}

@test "c2c report: without the tracer, two types on one line are still two allocations" {
	RECORD_OPTIONS=(--no-allocations)
	record_in_parallel "$BIN/remedies-${LEVELS[0]}" allocations "$MILLIONS"
	assert_json '.findings[] | [.cause, .allocations]' '["allocations",[]]'
}

# check_case PROGRAM CASE EXPECTED
check_case() {
	echo "in the case $2"
	record_in_parallel "$BIN/$1" "$2"
	assert_json "$CAUSE" "$3"
}

@test "verdict: Rust's Vec, Mutex and Arc" {
	command -v rustc >/dev/null || skip "rustc is not installed"
	HOME=$(getent passwd "$EUID" | cut -d: -f6) rustc -g -O "$SOURCES/containers.rs" -o "$BIN/containers"
	check_case containers vec "false-sharing counters elements"
	assert_json '.findings[0].members' '["[0]","[1]"]'
	assert_advises "#[repr(align(64))]"
	check_case containers fixed ""
	check_case containers mutex "false-sharing shards elements"
	check_case containers struct "false-sharing Stats members"
	check_case containers arc "true-sharing settings reference-count"
}

# bats test_tags=every-build
@test "verdict: Go's slices and structs" {
	go build -o "$BIN/goroutines" "$SOURCES/goroutines.go"
	check_case goroutines slice "false-sharing counts elements"
	assert_advises "_ [64]byte"
	check_case goroutines fixed ""
	check_case goroutines struct "false-sharing main.stats members"
	check_case goroutines mutex "false-sharing main.shard elements"
}

@test "verdict: Fortran's allocatable array" {
	gfortran -g -O2 -fopenmp "$SOURCES/rows.f90" -o "$BIN/rows"
	check_case rows "" "false-sharing grid interleaving"
	assert_advises "dividing the last index"
}

check_pool() {
	c++ -g -O2 "$SOURCES/pool.cpp" -o "$BIN/pool" "$@"
	check_case pool packed "false-sharing counts elements"
	check_case pool padded ""
	check_case pool common "true-sharing counts same-bytes"
}

@test "verdict: OpenMP's tasks" {
	check_pool -fopenmp
}

@test "verdict: oneTBB's tasks" {
	check_pool -DTBB -ltbb
}
