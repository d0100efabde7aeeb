#!/usr/bin/env bats
# diagnose on recordings with known answers. tests/cli/diagnose-live.bats records.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	THREE=(-f -i "$DATA/diagnose.data.gz" --symfs "$DATA/symfs")
}

@test "three causes are ranked, each with its line, its remedy and its command" {
	run_ok diagnose "${THREE[@]}" --json
	assert_json '[.causes[] | [.kind, .name, .function, .line]]' \
		'[["serial","prepare","prepare",117],["lock","table_lock","update_table",60],["false-sharing","counts: [0], [1]","count_apart",75]]'
	assert_json '[.outcome, .usable_cpus, (.busy_cpus * 100 | round), [.causes[].cost_ns / 1e7 | round]]' '["found",2,108,[92,54,25]]'
	assert_json '[.causes[] | [(.gain_percent | round), .call]]' '[[29,null],[17,"pthread_mutex_lock"],[6,null]]'
	run_ok diagnose "${THREE[@]}"
	assert_contains "$output" "Fixing this would take the run from 1.6 s to about 1.1 s, by estimate."
	assert_equal "${lines[*]:0:2}" "The program kept 1.08 of 2 CPUs busy. The chief cause is serial: prepare."
	assert_contains "$output" "Waits are estimates"
	assert_contains "$output" "Remedy:  Only one thread runs prepare"
}

@test "the commands that it names run, whatever the recording is called" {
	gzip -dc "$DATA/diagnose.data.gz" >"it's \$(here).data"
	run_ok diagnose -i "it's \$(here).data" --symfs "$DATA/symfs" --json
	mapfile -t commands < <(jq -r '.causes[].command' <<<"$output")
	for i in 0 1 2; do
		answers[i]=$(eval "'$PERFLINE' ${commands[i]#perfline } --symfs '$DATA/symfs'")
	done
	assert_contains "${answers[0]}" "[.] prepare"
	assert_contains "${answers[1]}" "Who waited for table_lock"
	assert_contains "${answers[2]}" "FALSE SHARING in counts"
}

@test "without root, a lock's holder is the function that took it, and not the one that it calls" {
	run_ok lock report -f -i "$DATA/polled.data.gz" --symfs "$DATA/symfs" --json
	assert_json '.locks[] | select(.name == "table_lock") | [.waiters[0].line, .holders[0].function, .holder_activity[0].function]' \
		'[60,"update_table","work"]'
	assert_json '.conclusion | map(select(test("estimates.*need root"))) | length' 1
}

@test "the trace has all of the threads' time, and names locks and holders" {
	run_ok diagnose "${THREE[@]}" --json
	total=$(jq '.budget | .running_ns + .spinning_ns + .runnable_ns + .lock_wait_ns + .other_wait_ns | . / 1000 | round' <<<"$output")
	run_ok diagnose "${THREE[@]}" --trace -
	assert_json '[.traceEvents[].dur // 0] | add | round' "$total"
	assert_json '[.traceEvents[] | select(.ph == "M").name] | group_by(.) | map([.[0], length])' '[["process_name",1],["thread_name",7]]'
	assert_json '[.traceEvents[] | select(.name == "table_lock").args | [.in, .holder[:7]]] | group_by(.) | max_by(length)[0]' \
		'["update_table","planted"]'
}

@test "the page's timeline names the lock and the holder under the pointer, and zooms" {
	# The status is read in the same step, since the page's first drawing may still come and reset it.
	local point="eval (canvas => (canvas.onmousemove({ offsetX: canvas.clientWidth / 2, offsetY: 44 }),
		document.querySelector('.timeline .status').textContent))(document.querySelector('canvas'))"

	run_ok diagnose "${THREE[@]}" --html page.html
	run -0 "$BATS_TEST_DIRNAME/browse-page" page.html "text .remedy" "$point" "click .timeline .link" "text .timeline .status"
	assert_contains "${lines[0]}" "Remedy: Only one thread runs prepare"
	[[ $output == *"waiting for a lock for 1.6"?" s, config_lock in wait_for_config, held by planted "* ]]
	[[ ${lines[-1]} == 80?.??" ms of 1.61 s."* ]]
}

@test "the critical path has all of the run, and the forecast says what would limit it" {
	run_ok diagnose "${THREE[@]}" --json
	assert_json '[(.critical_path | map(.percent) | add | round), .critical_path[0].function]' '[100,"work"]'
	assert_json '[.forecast[].cpus, .ceiling.limit]' '[1,2,4,8,16,32,64,"the serial code in prepare"]'
}

@test "with threads left out, the wait of an idle helper or of their parent is no cause" {
	for tid in 27416 27417; do
		run_ok diagnose "${THREE[@]}" --json --tid $tid
		assert_json '[.causes[].kind] - ["serial"]' '[]'
	done
}

@test "a window of time has only its own share of each process, and of what recording cost" {
	local start

	run_ok script "${THREE[@]}" -F time
	start=${lines[0]//[ :]/}
	run_ok diagnose "${THREE[@]}" --json --time "$(awk "BEGIN { printf \"%f,%f\", $start + 0.2, $start + 0.26 }")"
	assert_json '[.causes[0].kind, (.causes[0].gain_percent / 10, .processes[0].cpu_ns / 1e7 | round)]' '["serial",5,6]'
}

@test "the page marks the critical path, and plots the forecast" {
	local point="eval (canvas => (canvas.onmousemove({ offsetX: canvas.clientWidth * SHARE, offsetY: 28 }),
		document.querySelector('.timeline .status').textContent))(document.querySelector('canvas'))"

	run_ok diagnose "${THREE[@]}" --html page.html
	run -0 "$BATS_TEST_DIRNAME/browse-page" page.html "${point/SHARE/0.4}" "${point/SHARE/0.9}" "count .curve circle" "text .curve"
	assert_contains "${lines[0]}" "on the critical path"
	assert_lacks "${lines[1]}" "on the critical path"
	assert_equal "${lines[2]}" 7
	assert_contains "$output" "1.1×"
}

@test "what it can't do is refused" {
	run_fails diagnose -f -i "$DATA/group.data"
	assert_contains "$stderr" "record with 'perfline diagnose -- COMMAND'"
	run_misused diagnose -i some.data -- true
	run_misused diagnose -o - -- true
}
