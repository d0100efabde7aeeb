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
