# What the tests of live recording share. Each runs in a folder of its own, which is also its home.
# They record only processes that they start; tests/vm has those that record a whole machine.
# shellcheck shell=bash disable=SC2034,SC2154 # bats and the tests share those variables

# The programs go where any user can reach them, which bats' own folders are not.
make_bin() {
	umask 022
	BIN=$(mktemp -d /tmp/perfline-test.XXXXXX)
	export BIN
	cp "$PERFLINE" "$BIN/perfline"
	cc "$WORKLOADS/may-sample.c" -o "$BIN/may-sample"
	chmod 755 "$BIN" "$BIN"/*
}

setup_file() {
	local name

	make_bin
	for name in tally relay kernel-locks contained; do
		cc -O0 -g -no-pie -pthread "$WORKLOADS/$name.c" -o "$BIN/$name"
	done
	cc -O2 -g "$WORKLOADS/hotspots.c" -o "$BIN/hotspots"
	chmod 755 "$BIN"/*
}

teardown_file() {
	rm -rf "$BIN"
}

setup() {
	HOME=$(mktemp -d "$BIN/home.XXXXXX")
	cd "$HOME" || return
	as_user=() started=()
	need_event user
}

teardown() {
	((!${#started[@]})) || { kill -KILL "${started[@]}"; wait "${started[@]}"; } 2>/dev/null || true
}

# Makes the rest of a test run perfline as nobody, unless the user has no privileges anyway.
drop_privileges() {
	if ((!EUID)); then
		as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
		chown 65534 .
		export GCOV_PREFIX=$PWD/.counts # that user can't add to those of `make coverage`
		printf '#!/bin/sh\nexec %s "$@"\n' "${as_user[*]} $BIN/perfline" >as-nobody
		chmod +x as-nobody
		PERFLINE=$PWD/as-nobody
	fi
	need_event user
}

may_sample() {
	"${as_user[@]}" "$BIN/may-sample" "$@"
}

need_event() {
	local why

	why=$(may_sample "$@") || skip "the kernel refuses $1 events: $why"
}

# need_refusal KIND: for a test of what happens where the kernel says no.
need_refusal() {
	! may_sample "$1" >/dev/null || skip "the kernel allows $1 events, so there is no refusal to test"
}

# Naming a tracepoint makes perfline mount tracefs, if it is missing and the user may.
mount_tracefs() {
	"$PERFLINE" record -e none:none -o /dev/null -- true 2>/dev/null || true
	[ -e /sys/kernel/tracing/events ] || grep -q ' tracefs ' /proc/mounts ||
		! unshare -m mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null ||
		fail "tracefs can be mounted, but perfline did not mount it"
}

# need_tracepoint SYSTEM/NAME
need_tracepoint() {
	local id

	mount_tracefs
	id=$(cat "/sys/kernel/tracing/events/$1/id" 2>&1) || skip "the kernel refuses $1: $id"
	need_event tracepoint "$id"
}

# start COMMAND...: in the background, but with Ctrl-C working as in the foreground.
start() {
	env --default-signal=INT "$@" 3>&- &
	started+=($!)
}

# finish PID: waits, and sets $status.
finish() {
	status=0
	wait "$1" || status=$?
}

# await COMMAND...: until it succeeds.
await() {
	local tries=1000

	until "$@"; do
		((--tries)) || fail "waited in vain for: $*" || return
		sleep 0.02
	done
}

# assert_touches COUNT [OPTION...]: so many samples of the first event resolve to tally's touch().
assert_touches() {
	run_ok annotate --json --group -s touch "${@:2}"
	assert_json '.symbols[0].samples[0]' "$1"
}

# assert_stats FILTER EXPECTED
assert_stats() {
	run_ok report --stats --json
	assert_json "$@"
}
