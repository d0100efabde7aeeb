#!/usr/bin/env bats
# `refcnt record` and `refcnt report`, on programs that know nothing of perfline.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

PROBES=/sys/kernel/tracing/uprobe_events
FUNCTIONS=(--new object_new --get object_hold --put object_drop)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -pthread "$WORKLOADS/refcnt/own-counter.c" -o own-counter
	cc -O2 -g "$WORKLOADS/refcnt/unseen.c" -o unseen
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PROGRAM=$BATS_FILE_TMPDIR/own-counter
}

need_probes() {
	"$PERFLINE" record -q -N -e sched:sched_switch -o mounts-tracefs.data -- true || true
	[ -w $PROBES ] || skip "uprobes take root, and a kernel that has them"
}

# site FILE MARK: "function (file:line)" for the comment /* MARK function */.
site() {
	grep -n "/\* $2 " "$WORKLOADS/refcnt/$1" | sed -E "s|^([0-9]+):.*/\* $2 (.*) \*/|\2 ($1:\1)|"
}

assert_culprit() {
	run_ok refcnt report --json
	assert_json '[.culprits[] | select(.objects > 0) | [.site, .objects]]' "[[\"$1\",$2]]"
}

# wait_for_probes PID: until that recorder has defined its probes and made its file.
wait_for_probes() {
	for _ in $(seq 300); do
		grep -q "perfline_refcnt_$1/" $PROBES && [ -s perf.data ] && return
		sleep 0.1
	done
	fail "the recorder did not start"
}

@test "a threaded program with its own counter: the culprit, its consequences and its stack" {
	need_probes
	run_ok refcnt record -q "${FUNCTIONS[@]}" -- "$PROGRAM" leak
	assert_culprit "$(site own-counter.c CULPRIT)" 8
	assert_json '[.outcome, .objects_made, .classes]' \
		'["found",800,[{"class":"object_new","leaks":16,"roots":8,"consequences":8}]]'
	run_ok refcnt report
	assert_contains "$output" "    likely unmatched get: $(site own-counter.c CULPRIT)"
	run_ok refcnt report --folded
	[[ $output == "work ("*";$(site own-counter.c CULPRIT);object_hold ("*") 8" ]] || fail "$output"
	run_ok refcnt report --json --suppress handle
	assert_json '[.objects_leaked, .objects_suppressed]' '[0,16]'
	run_ok refcnt report --html page.html
	assert_contains "$(cat page.html)" "$(site own-counter.c CULPRIT)"
}

@test "without a leak, none is found" {
	need_probes
	run_ok refcnt record -q "${FUNCTIONS[@]}" -- "$PROGRAM"
	run_ok refcnt report --json
	assert_json '[.outcome, .objects_made, .culprits]' '["not-found",800,[]]'
}

@test "GObject: each leak has its one culprit, and a library's own objects are none" {
	need_probes
	# shellcheck disable=SC2046 # several flags
	cc -O2 -g "$WORKLOADS/refcnt/gobject.c" $(pkg-config --cflags --libs gio-2.0) -o gobject
	run_ok refcnt record -q --preset gobject -- ./gobject
	run_ok refcnt report --json
	assert_json .outcome not-found
	for leak in file:2 item:24 store:4 handler:8; do
		run_ok refcnt record -q --preset gobject -- ./gobject "${leak%:*}"
		assert_culprit "$(site gobject.c "${leak%:*}")" "${leak#*:}"
	done
}

@test "a constructor may throw, end in its cold part, or jump anywhere" {
	need_probes
	c++ -O2 -g "$WORKLOADS/refcnt/constructors.cc" -o constructors
	run_ok refcnt record -q --new=new_{throwing,cold,by_jump,in_library,by_ifunc,by_pointer} \
		--put object_drop -- ./constructors
	assert_equal "$output" $'caught\ncaught'
	run_ok refcnt report --json
	assert_json '[.objects_made, .returns_missed, .calls_unfollowed, [.classes[].leaks]]' '[60,0,0,[1,1,1,1,1,1]]'
	assert_json '[.culprits[] | (.site | split(" ")[0]) == "make_objects<\(.class)>"] | unique' '[true]'

	run_ok refcnt record -q --new new_by_pointer --put object_drop -- ./constructors hidden
	run_ok refcnt report --json
	assert_json '[.outcome, .returns_missed]' '["inconclusive",1]'
}

@test "Go's stacks may move during a traced call" {
	need_probes
	GOCACHE=$PWD/go go build -o sessions "$WORKLOADS/refcnt/sessions.go"
	run_ok refcnt record -q --new main.newSession --get main.hold --put main.drop -- ./sessions
	assert_equal "$output" "done"
	run_ok refcnt report --json
	assert_json '[.objects_made, .calls_followed, .objects_leaked]' '[200,596,4]'
}

# report_unseen WAY [OPTION...]
report_unseen() {
	[ $# -gt 1 ] || set -- "$1" "${FUNCTIONS[@]}"
	run_ok refcnt record -q "${@:2}" -- "$BATS_FILE_TMPDIR/unseen" "$1"
	run_ok refcnt report --json
}

@test "calls on objects that were not seen being made forbid the all-clear, if they could hide a leak" {
	need_probes
	report_unseen mostly-foreign
	assert_json '[.outcome, .calls_followed, .calls_unfollowed]' '["inconclusive",3,57]'
	run_ok refcnt report
	assert_contains "$output" "Could not tell whether any leak"
	assert_contains "$output" "57 of the 60 gets and puts were not followed"
	report_unseen held
	assert_json '[.outcome, .calls_unfollowed]' '["inconclusive",4]'
	report_unseen rarely-foreign
	assert_json '[.outcome, .calls_unfollowed]' '["not-found",3]'
	report_unseen checked --new object_new_checked --get object_hold --put object_drop
	assert_json '[.outcome, .calls_unfollowed]' '["not-found",0]'
}

@test "objects that may have been released unseen are no leaks" {
	need_probes
	report_unseen by-pointer --new object_new --put object_clear
	assert_json '[.outcome, .objects_leaked, .objects_unjudged]' '["inconclusive",0,20]'
	assert_contains "$output" "None of the 20 puts matched an object"
	report_unseen inlined
	assert_json '[.outcome, .objects_leaked, .objects_vanished]' '["inconclusive",0,19]'
	report_unseen inlined-leak
	assert_culprit "$(site unseen.c CULPRIT)" 1
}

@test "a recording that was made with return probes is read" {
	run_ok refcnt report --json -f -i "$DATA/released-2/refcnt.data" --symfs "$DATA/released-2/symfs"
	assert_json '[.objects_made, .calls_followed, [.culprits[] | [.site, .objects]]]' \
		'[300,903,[["forget (sessions.c:9)",3]]]'
}

@test "a running process is attached to" {
	need_probes
	mkfifo requests
	"$PROGRAM" serve <requests 3>&- &
	local server=$!
	exec 7>requests
	until [ "$(readlink /proc/$server/exe)" = "$PROGRAM" ]; do sleep 0.05; done
	sleep 0.2
	"$PERFLINE" refcnt record -q "${FUNCTIONS[@]}" -p $server 7>&- 3>&- &
	local recorder=$!
	wait_for_probes $recorder
	sleep 0.5
	exec 7>&-
	wait $server $recorder
	assert_culprit "$(site own-counter.c CULPRIT)" 8
}

@test "a function that is missing or was inlined is reported" {
	need_probes
	run_fails refcnt record --new object_new --put nothing -- "$PROGRAM"
	assert_contains "$stderr" "there is no function nothing to probe"

	cc -O2 -g -pthread -DNOINLINE= "$WORKLOADS/refcnt/own-counter.c" -o inlined
	run_ok refcnt record "${FUNCTIONS[@]}" -- ./inlined
	assert_contains "$stderr" "object_hold was inlined, and those calls can't be traced"
	run_ok refcnt report --json
	assert_json '[.outcome != "not-found", any(.conclusion[]; test("object_hold was inlined"))]' '[true,true]'
}

@test "lost events leave their objects without a verdict" {
	need_probes
	# shellcheck disable=SC2016 # that shell expands it
	run_ok refcnt record -q -m 2 --new "$PROGRAM:object_new" --get "$PROGRAM:object_hold" \
		--put "$PROGRAM:object_drop" -- sh -c 'kill -STOP $PPID; "$0"; kill -CONT $PPID' "$PROGRAM"
	run_ok refcnt report --json
	assert_json '[.outcome, .culprits]' '["inconclusive",[]]'
}

@test "probes go with the recorder, and those of a killed one with the next" {
	need_probes
	"$PERFLINE" refcnt record -q --new "$PROGRAM:object_new" --put "$PROGRAM:object_drop" -- \
		sh -c 'echo $$ >sleeper; exec sleep 30' 3>&- &
	local killed=$!
	wait_for_probes $killed
	until [ -s sleeper ]; do sleep 0.05; done
	kill -KILL $killed
	wait $killed || true
	kill "$(cat sleeper)" || true
	grep -q "perfline_refcnt_$killed/" $PROBES

	"$PERFLINE" refcnt record -q "${FUNCTIONS[@]}" -- "$PROGRAM" 3>&- &
	local next=$!
	wait $next
	run -1 grep -E "perfline_refcnt_($killed|$next)/" $PROBES
}

@test "bad usage, and a recording of something else, are refused" {
	run_misused refcnt record --get object_hold -- "$PROGRAM"
	run_misused refcnt record --preset qt -- "$PROGRAM"
	run_misused refcnt record "${FUNCTIONS[@]}" -c 10 -- "$PROGRAM"
	run_fails refcnt report -i "$DATA/group.data"
	assert_contains "$stderr" "record with 'perfline refcnt record'"
}
