#!/usr/bin/env bats
# What a release recorded opens, whole, in every later one. tests/data/README.md has the answers.

load helpers

# report FILE COMMAND...
report() {
	run_ok "${@:2}" --json -f -i "$DATA/released-1/$1" --symfs "$DATA/released-1/symfs"
}

assert_samples() {
	report "$1" report --stats
	assert_json .totals.samples "$2"
}

# assert_cache_lock WAITS NANOSECONDS
assert_cache_lock() {
	assert_json '.locks[] | select(.name == "cache.lock") |
		[.contended, .wait_total_ns, .waiters[0].function, .holders[0].function]' \
		"[$1,$2,\"lookup\",\"rebuild_index\"]"
}

@test "format 1: a profile" {
	assert_samples profile.data 4861
	report profile.data annotate -s crunch
	assert_json '[.events, .symbols[0].samples]' '[["cpu-clock","page-faults"],[2161,2505]]'
}

@test "format 1: locks" {
	assert_samples lock.data 2889
	report lock.data lock report
	assert_cache_lock 300 2460379674
}

@test "format 1: locks, from a recorder that was killed" {
	assert_samples killed.data 1480
	report killed.data lock report
	assert_cache_lock 156 1281119139
}

@test "format 1: false sharing" {
	assert_samples c2c.data 1353
	report c2c.data c2c report
	assert_json '[.outcome, (.findings[0] | .verdict, .object, (.members | sort))]' \
		'["found","false-sharing","traffic",["rx","tx"]]'
}
