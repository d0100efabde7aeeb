#!/usr/bin/env bats
# The tools that judge the project must be able to fail.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# program NAME SCRIPT
program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

@test "the runner counts a crash, a leak and a file without tests as failures" {
	local pass='echo "[ RUN      ] a"; echo "[       OK ] a"'
	program good "$pass; echo '[ RUN      ] b'; echo '[  SKIPPED ] b'; echo '[  SKIPPED ] b'"
	program bad "echo '[ RUN      ] b'; echo '[  FAILED  ] b'; echo '[  FAILED  ] b'; exit 1"
	program crash "$pass; kill -KILL \$\$"
	program leak "$pass; exit 99"
	program empty true
	run -0 "$ROOT/tests/run" "$PWD/good"
	assert_equal "${lines[-1]}" "1 passed, 0 failed, 1 skipped"
	run -1 "$ROOT/tests/run" "$PWD"/{good,bad,crash,leak,empty}
	assert_equal "${lines[-1]}" "3 passed, 4 failed, 1 skipped"
}

@test "the runner gives the reason for each skip" {
	program unit "printf '%s\n' '[ RUN      ] a' '# skip no peer' '[  SKIPPED ] a' '[ RUN      ] b' \
		'[  SKIPPED ] b' '[  SKIPPED ] 2 test(s), listed below:' '[  SKIPPED ] a'"
	printf '@%s\n' 'test "two words" { skip "no PMU"; }' 'test "runs" { true; }' >some.bats
	run -0 "$ROOT/tests/run" "$PWD/unit" "$PWD/some.bats"
	assert_equal "$(sed -n "s,^  SKIP  *$PWD/,,p" <<<"$output" | sort)" "some.bats: two words: no PMU
unit: a: no peer
unit: b: no reason given"
}

@test "each layer may include those below it, and none above or beside it" {
	local user header verdict

	while read -r user header verdict; do
		rm -rf util
		mkdir -p "util/$user"
		echo "#include \"$header\"" >"util/$user/a.c"
		run "$ROOT/tools/check-includes" .
		assert_equal "$user $header $status" "$user $header $verdict"
	done <<-END
		cli record/sources/locks.h 0
		report cli/output.h 1
		c2c lock/profile.h 1
		c2c hists/hists.h 0
		hists report/report.h 1
		hists names/namer.h 0
		names hists/hists.h 1
		names stack/table.h 0
		stack names/namer.h 1
		stack code/tail_calls.h 0
		session stack/table.h 1
		session code/function.h 1
		record/sources record/source.h 0
		record record/sources/locks.h 1
		record session/session.h 1
		code arch/architecture.h 0
		code session/session.h 1
		arch/x86 code/function.h 1
		arch/x86 symbol/machine_code.h 0
		symbol arch/architecture.h 1
		symbol symbol/dwarf/cfi.h 0
		symbol/dwarf symbol/dso.h 1
		symbol/dwarf symbol/elf/file.h 0
		symbol/elf symbol/dwarf/cfi.h 1
		ui/html symbol/dso.h 1
		refcnt symbol/dso.h 0
		refcnt session/session.h 1
		base ../data/sample.h 1
		unlisted base/map.h 1
	END
}

@test "an include that points the wrong way is found" {
	mkdir -p util/{base,lock}
	printf '#include "%s"\n' base/map.h ui/view.h >util/lock/a.c
	run -0 "$ROOT/tools/check-includes" .
	echo '#include "ui/render.h"' >>util/lock/a.c
	echo '#include "data/sample.h"' >util/base/b.h
	run -1 "$ROOT/tools/check-includes" .
	assert_contains "$output" "util/lock/a.c:3: lock may not include ui/render.h"
	assert_contains "$output" "util/base/b.h:1: base may not include data/sample.h"
}

@test "make names a missing package" {
	mkdir include
	echo '#error' >include/jansson.h
	MAKEFLAGS='' run -2 make -C "$ROOT" O="$PWD/build" CPPFLAGS="-I$PWD/include"
	assert_contains "$output" "names: libjansson-dev; 'tools/setup build' installs them"
}
