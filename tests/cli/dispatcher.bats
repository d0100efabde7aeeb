#!/usr/bin/env bats

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir link copy system
	ln -s "$PERFLINE" link/perf
}

# stand_in FILE: a program that prints its name and its arguments, and exits 7.
stand_in() {
	cat >"$1" <<-'SCRIPT'
		#!/bin/sh
		printf '[%s]' "${0##*/}" "$@"
		exit 7
	SCRIPT
	chmod +x "$1"
}

# The commands that the help in $output lists.
listed_commands() {
	awk '/^$/ { on = 0 } on { print $1 } /^Commands:/ { on = 1 }' <<<"$output"
}

@test "version prints the version, however it is asked for" {
	for word in version --version -v; do
		run_ok "$word"
		assert_equal "$output" "perfline version $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")"
	done
}

@test "every command and subcommand has the same help by either way" {
	check() {
		run_ok "$@" -h
		local direct=$output subcommand
		assert_contains "${lines[0]}" "Usage: perfline $* [OPTION...]"
		[[ $output != *"(null)"* ]]
		run_ok help "$@"
		assert_equal "$output" "$direct"
		for subcommand in $(listed_commands); do
			check "$@" "$subcommand"
		done
	}
	run_ok --help
	assert_contains "$(listed_commands)" version
	for command in $(listed_commands); do
		check "$command"
	done
}

@test "bad usage exits 2 with one line" {
	run_misused
	run_misused ""
	run_misused version extra
	run_misused version --zap
	assert_equal "$stderr" "perfline: unknown or ambiguous option '--zap'; see 'perfline version -h'"
}

@test "a mistyped command gets a suggestion, and a strange one gets none" {
	for word in verison vrsion versionn wersiom vers; do
		run_misused "$word"
		assert_contains "$stderr" "'$word' is not a command (did you mean 'version'?)"
	done
	run_misused help xyzzy
	assert_equal "$stderr" "perfline: 'xyzzy' is not a command; see 'perfline -h'"
}

@test "an error can't drive the terminal" {
	run_misused $'\e[2J\nx'
	assert_contains "$stderr" '\x1b[2J\x0ax'
}

@test "output that can't be written is a failure" {
	version_to_full_device() { "$PERFLINE" version >/dev/full; }
	run -1 version_to_full_device
	assert_equal "$output" "perfline: can't write to standard output: No space left on device"
}

@test "a plug-in gets its arguments and gives the exit status" {
	stand_in system/perfline-foo
	PATH=$PWD/system:$PATH run_status 7 foo -x "a b"
	assert_equal "$output" "[perfline-foo][-x][a b]"
	PATH=$PWD/system:$PATH run_status 7 help foo
	assert_equal "$output" "[perfline-foo][-h]"
}

@test "a plug-in can't replace a command, nor lie outside PATH" {
	stand_in system/perfline-version
	PATH=$PWD/system:$PATH run_ok version
	mkdir system/perfline-x
	stand_in outside
	PATH=$PWD/system:$PATH run_misused x/../../outside
	stand_in perfline-here
	PATH=:$PATH run_misused here
}

@test "a plug-in that can't be started is a failure" {
	echo '#!/no/such/shell' >system/perfline-foo
	chmod +x system/perfline-foo
	PATH=$PWD/system:$PATH run_fails foo
	assert_contains "$stderr" "can't run $PWD/system/perfline-foo"
}

@test "as perf, it runs its own commands and hands others to the next perf" {
	stand_in system/perf
	run -0 env PATH="$PWD/link:$PWD/system" perf version
	assert_contains "$output" "perfline version"
	run -7 env PATH="$PWD/link:$PWD/system" perf stat -e cycles
	assert_equal "$output" "[perf][stat][-e][cycles]"
}

@test "as perfline, it hands nothing on" {
	stand_in system/perf
	PATH=$PWD/system:$PATH run_misused stat
}

@test "as perf, it never hands a command to itself or to another perfline" {
	cp "$PERFLINE" copy/perfline
	ln -s perfline copy/perf
	run -2 timeout 20 env PATH="$PWD/link:$PWD/copy:$PWD/link" perf stat
	cp "$PERFLINE" system/perf
	run -2 timeout 20 env PATH="$PWD/system" perf stat
	assert_contains "$output" "'stat' is not a command"
}
