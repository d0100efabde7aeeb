#!/usr/bin/env bats
# --time and --tid in every report. The expected values are counted from the samples that
# `script` prints without a filter.
# shellcheck disable=SC2016 # jq expands its own variables

load helpers

PROFILE=(-i "$DATA/group.data" --symfs "$DATA/symfs")
LOCKS=(-i "$DATA/contention.data.gz")
TIMER=(-i "$DATA/sharing.data.gz" --symfs "$DATA/symfs")
HARDWARE=(-i "$DATA/c2c-synthetic.data.gz" --symfs "$DATA/symfs")

# count CONDITION ARGUMENT...: the samples that meet it. It must choose some, and not all.
count() {
	"$PERFLINE" script -q --json -G "${@:2}" |
		jq ".samples | (map(select($1)) | length) as \$chosen |
			if 0 < \$chosen and \$chosen < length then \$chosen else error(\"no choice\") end"
}

# waits CONDITION: the number and the total time of the waits whose first event meets it.
waits() {
	"$PERFLINE" script -q --json -G "${LOCKS[@]}" | jq -c "[.samples | group_by(.tid)[] |
		[map(select(.event | endswith(\"begin\"))), map(select(.event | endswith(\"end\")))] | transpose[] |
		select(.[0] | $1) | .[1].time - .[0].time] | [length, add]"
}

WAITS='.locks | [(map(.contended) | add), (map(.wait_total_ns) | add)]'

@test "report, script and annotate count the samples between two times" {
	local expected

	expected=$(count '.event == "cpu-clock" and .sym == "crunch" and .time >= 19e9 and .time <= 19.2e9' "${PROFILE[@]}")
	run_ok annotate "${PROFILE[@]}" --time 19,19.2 --json crunch
	assert_json '.symbols[0].samples[0]' "$expected"
	run_ok report "${PROFILE[@]}" --time 19,19.2 --json -S crunch
	assert_json '.tables[0].rows[0].samples[0]' "$expected"
	run_ok script "${PROFILE[@]}" --time 19,19.2 --json -S crunch
	assert_json '.samples | map(select(.event == "cpu-clock")) | length' "$expected"
}

@test "annotate counts the samples of one thread" {
	run_ok annotate "${TIMER[@]}" --tid 20052 --json run_false
	assert_json '.symbols[0].samples[0]' 2038
	run_ok annotate "${TIMER[@]}" --tid 20051 --json run_false
	assert_json '.symbols[0].samples[0]' 2106
}

@test "lock chooses waits by their waiter" {
	assert_equal "$(waits true)" "[4467,3695161053]"
	run_ok lock report "${LOCKS[@]}" --tid 74,76 --json
	assert_json "$WAITS" "$(waits '.tid == 74 or .tid == 76')"
	run_ok lock contention "${LOCKS[@]}" --tid 75 --folded
	assert_equal "$(awk '{ sum += $NF } END { printf "%.0f", sum }' <<<"$output")" "$(waits '.tid == 75' | jq '.[1]')"
}

@test "lock chooses waits by when they began, and counts them whole" {
	run_ok lock report "${LOCKS[@]}" --time 13,13.5 --json
	assert_json "$WAITS" "$(waits '.time >= 13e9 and .time <= 13.5e9')"
}

@test "c2c counts the timer's samples of some threads, or between two times" {
	run_ok c2c report "${TIMER[@]}" --tid 20051 --json
	assert_json '[.timer.samples, .findings]' '[2106,[]]'
	run_ok c2c report "${TIMER[@]}" --time 5069.5,5069.7 --json
	assert_json .timer.samples "$(count '.time >= 5069.5e9 and .time <= 5069.7e9' "${TIMER[@]}")"
	assert_json '.findings | map([.object] + .members)' '[["traffic","rx","tx"]]'
}

@test "c2c counts the hardware's samples of some threads, or between two times" {
	run_ok c2c report "${HARDWARE[@]}" --tid 4001 --json
	assert_json .totals.records "$(count '.tid == 4001' "${HARDWARE[@]}")"
	run_ok c2c report "${HARDWARE[@]}" --time 0.0005, --json
	assert_json .totals.records "$(count '.time >= 500000' "${HARDWARE[@]}")"
}
