#!/usr/bin/env bats
# perfline as it is installed, away from its source. `make test-install` runs this, as root.
# The clone is of the last commit.

load ../cli/helpers

setup() {
	[ "$EUID" = 0 ] || skip "installing a package and recording locks take root"
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[ ! "${installed:-}" ] || dpkg --purge perfline
}

# works_from PREFIX
works_from() {
	local PERFLINE=$1/bin/perfline

	cp "$WORKLOADS"/{locks/user-locks,sharing/sharing,hotspots}.c .
	for program in user-locks sharing hotspots; do
		cc -O2 -g -pthread $program.c -o $program
	done

	run_ok lock record -- ./user-locks 30
	run_ok lock report
	assert_contains "$output" "Who held cache.lock"
	assert_contains "$output" rebuild_index

	# Threads that took turns shared nothing, and a busy machine may make them do that.
	for _ in {1..20}; do
		run_ok c2c record --timer -- ./sharing false 100
		run_ok c2c report --json
		[ "$(jq '.timer.parallel_percent < 30' <<<"$output")" = true ] || break
	done
	run_ok c2c report
	assert_contains "$output" "FALSE SHARING in traffic: rx, tx"

	run_ok record -e '{cpu-clock,page-faults}' -- ./hotspots
	run_ok annotate --print-line crunch
	assert_contains "$output" "100.00 hotspots.c:21"

	assert_equal "$("$1/lib/perfline/perf" version)" "$("$PERFLINE" version)"
	assert_contains "$(man -M "$1/share/man" perfline-lock)" "Deadlocks"
}

@test "from the Debian package" {
	! dpkg -s perfline &>/dev/null || skip "a perfline package is installed already"
	version=$("$PERFLINE" version)
	package=${PERFLINE%/*}/perfline_${version##* }_$(dpkg --print-architecture).deb
	assert_contains "$(dpkg-deb -f "$package" Depends)" libdw1

	installed=yes
	dpkg -i "$package"
	works_from /usr
}

@test "from a clone, into a private prefix; uninstall leaves no file" {
	git clone -q "file://$ROOT" clone
	# Unpacking the kernel's source again would only take time.
	mkdir clone/build
	cp -a "$ROOT/build/libperf" clone/build
	touch clone/build/libperf/*.a
	env -u MAKEFLAGS make -s -C clone -j"$(nproc)" CFLAGS=-O0 PREFIX="$PWD/prefix" install
	rm -r clone
	works_from "$PWD/prefix"

	git clone -q "file://$ROOT" clone
	env -u MAKEFLAGS make -s -C clone PREFIX="$PWD/prefix" uninstall
	assert_equal "$(find prefix ! -type d)" ""
}

@test "the portable archive runs where it is unpacked, on its own libraries, and has their licences" {
	tar --extract --strip-components=1 --file "$(dirname "$PERFLINE")"/perfline-*.tar.gz
	assert_equal "$(ldd bin/perfline | awk '$2 == "=>" && $3 !~ /lib\/perfline\// { print $1 }' | sort | xargs)" \
		"libc.so.6 libm.so.6"
	[ -s share/doc/perfline/licences/libelf1 ] || [ -s share/doc/perfline/licences/libelf1t64 ]
	works_from "$PWD"
}
