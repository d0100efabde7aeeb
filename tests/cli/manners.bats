#!/usr/bin/env bats
# The pager, colour and the progress bar, on a terminal that script(1) provides; and pipes.
# shellcheck disable=SC2016,SC2154 # the shell on that terminal expands the commands; bats sets $stderr

load helpers

PROFILE='-i "$DATA/group.data" --symfs "$DATA/symfs"'
LOSSY='-i "$DATA/lockdep-lost.data.gz"'

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset PERF_PAGER LESS NO_COLOR
	export TERM=xterm SHELL=/bin/bash PAGER='sed s/^/paged:/'
}

# on_terminal COMMAND: all that the terminal gets is in $output.
on_terminal() {
	run timeout 60 script -qec "$1" /dev/null </dev/null
}

assert_lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

@test "the pager is PERF_PAGER, PAGER or less, and only for a terminal" {
	local report='"$PERFLINE" lock report -q '$LOSSY

	on_terminal "$report"
	assert_contains "$output" "paged:"
	PERF_PAGER='echo "first $LESS"' on_terminal "$report"
	assert_equal "$output" $'first FRX\r'
	mkdir bin
	printf '#!/bin/sh\necho "less $LESS"\n' >bin/less
	chmod +x bin/less
	on_terminal "unset PAGER; LESS=S PATH=$PWD/bin:\$PATH $report"
	assert_equal "$output" $'less S\r'

	for command in "$report --no-pager" "$report | cat" "PERF_PAGER= $report" "TERM=dumb $report"; do
		on_terminal "$command"
		assert_contains "$output" mmap_lock
		assert_lacks "$output" "paged:"
	done
}

@test "warnings follow the pager, even one that is quit early" {
	PAGER='head -1; sleep 0.2; echo quit' on_terminal '"$PERFLINE" script '"$LOSSY"
	assert_equal "$status" 0
	assert_equal "${lines[1]}" $'quit\r'
	assert_contains "${lines[2]}" "perfline: warning:"
}

@test "an error starts no pager, and a pager that can't run is an error" {
	PAGER='touch started' on_terminal '"$PERFLINE" lock report -i missing'
	assert_contains "$output" "missing: does not exist"
	[ ! -e started ]
	PAGER=./absent on_terminal '"$PERFLINE" lock report -q '"$LOSSY"
	assert_equal "$status" 1
	assert_contains "$output" "can't run the pager './absent'"
}

@test "colour holds through the pager, but not under NO_COLOR or in a pipe" {
	local annotate='"$PERFLINE" annotate --stdio crunch '$PROFILE

	on_terminal "$annotate"
	assert_contains "$output" "paged:"
	assert_contains "$output" $'\033[3'
	for command in "NO_COLOR=1 $annotate" "$annotate | cat"; do
		on_terminal "$command"
		assert_contains "$output" crunch
		assert_lacks "$output" $'\033[3'
	done
}

@test "slow work draws a bar on a terminal, and takes it away before the report" {
	local slowly='{ sleep 2; cat "$DATA/group.data"; } | "$PERFLINE" report --stats -i -'

	on_terminal "$slowly"
	assert_contains "$output" "Indexing records ["
	assert_contains "$output" $'%\033[K\r\033[Kpaged:'
	on_terminal "$slowly 2>log"
	assert_lacks "$output$(cat log)" Indexing
}

@test "a closed pipe ends quietly, and a full disk does not" {
	for action in - ''; do
		run bash -c "trap '$action' PIPE; \"\$PERFLINE\" script -q $LOSSY | head -c1 >/dev/null"
		assert_equal "$output" ""
	done
	for command in "script" "lock report" "lock report --csv" "lock report --folded"; do
		run -1 bash -c "\"\$PERFLINE\" $command -q $LOSSY >/dev/full"
		assert_equal "$output" "perfline: can't write to standard output: No space left on device"
	done
}

@test "the browser is the default of report, annotate and c2c alone, where it can draw" {
	local sharing='-i "$DATA/sharing.data.gz" --symfs "$DATA/symfs"' full_screen=$'\033[?1049h'

	for command in report annotate "c2c report" "lock report --tui $LOSSY"; do
		[[ $command == lock* ]] || command+=" $sharing"
		run timeout 60 script -qec "\"\$PERFLINE\" $command" /dev/null <<<q
		assert_equal "$status" 0
		assert_contains "$output" "$full_screen"
	done
	for command in "report --stats $sharing" "report --header-only $sharing" "report -D $sharing" \
		"c2c report --fail-above 100 $sharing" "lock report $LOSSY"; do
		PAGER='echo paged' on_terminal '"$PERFLINE" '"$command -q"
		assert_equal "$output" $'paged\r'
	done
	TERM=unheard-of PAGER='echo paged' on_terminal '"$PERFLINE" report -q '"$sharing"
	assert_equal "$output" $'paged\r'
}

@test "--tui needs a terminal" {
	run_misused report --tui -i "$DATA/group.data"
	assert_contains "$stderr" "--tui needs a terminal"
}

@test "an option is not taken for the value of the one before it" {
	cd "$BATS_TEST_TMPDIR"
	for words in "report --html --stdio" "report --pprof -q" "lock report --output --json" "record -o -g true"; do
		# shellcheck disable=SC2086 # a command and its options
		run_misused $words
		assert_contains "$stderr" "looks like an option"
	done
	assert_equal "$(find . -name '-*')" ""
}

@test "a report replaces neither a recording nor a program, but does replace a report" {
	cd "$BATS_TEST_TMPDIR"
	cp "$DATA/group.data" "$DATA/lockdep.data.gz" "$DATA/symfs/srv/hotspots" .
	ln -s hotspots link
	for option in --html --pprof --output; do
		for file in group.data lockdep.data.gz hotspots link; do
			run_misused lock report -f -i "$DATA/contention.data.gz" $option $file
			assert_contains "$stderr" "$file: is a "
		done
		run_ok lock report -f -i "$DATA/contention.data.gz" $option report
	done
	cmp group.data "$DATA/group.data"
	cmp lockdep.data.gz "$DATA/lockdep.data.gz"
	cmp hotspots "$DATA/symfs/srv/hotspots"
}
