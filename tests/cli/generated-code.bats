#!/usr/bin/env bats
# Names and lines for code that has no ordinary binary: JIT code, stripped Go, and moved text.
# shellcheck disable=SC2016,SC2154 # jq and sh expand their own variables, and the helpers set others

load helpers
load recording

record_faults() {
	run_ok record -e page-faults:u -c 1 "$@"
}

need_toy_jit() {
	[ "$(uname -m)" = x86_64 ] || skip "the toy compiler writes x86-64"
	cc -O1 -g "$WORKLOADS/toy-jit.c" -o toy-jit
}

# assert_rows EXPECTED [OPTION...]: each function with 50 samples or more, with its line.
assert_rows() {
	run_ok report --json --no-children -g none -s sym,srcline "${@:2}"
	assert_json '.tables[0].rows | map(select(.samples[0] >= 50) | "\(.symbol[4:]) \(.srcline) \(.samples[0])") | join(", ")' "$1"
}

@test "a jitdump gives names by time, lines, instructions and callers, also once it is gone" {
	need_toy_jit
	record_faults -k 1 --call-graph dwarf,1024 -- ./toy-jit dump
	rm jit-*.dump
	assert_rows "second toy.src:7 200, first toy.src:7 100"
	run_ok annotate --json first
	assert_json '.symbols[0].instructions[] | select(.samples[0] > 0) | .text | test("^movb")' true
	run_ok report --folded
	assert_contains "$output" ";main;run;second 200"
}

@test "V8's shifted lines and garbled paths are mended" {
	need_toy_jit
	record_faults -k mono -- ./toy-jit v8
	assert_rows "second toy.src:6:1 toy.src:7 200, first toy.src:6:1 toy.src:7 100"
}

@test "without -k, an address that a jitdump reuses earns a warning" {
	need_toy_jit
	record_faults -- ./toy-jit dump
	assert_rows "second toy.src:7 300"
	assert_contains "$stderr" "record with -k 1"
}

@test "a jitdump that is cut off keeps its whole records, and a missing one is named" {
	need_toy_jit
	record_faults -N -k 1 -- ./toy-jit dump
	truncate --size=-5 jit-*.dump
	assert_rows "first toy.src:7 300"
	rm jit-*.dump
	run_ok report --stdio
	assert_contains "$stderr" "generated code is not named: $PWD/jit-"
}

@test "files that upstream injected keep their lines" {
	need_toy_jit
	need_peer
	record_faults -k 1 -- ./toy-jit dump
	"$PERFLINE_PEER" inject --jit -i perf.data -o injected.data
	rm -r jit-*.dump
	assert_rows "second toy.src:7 200, first toy.src:7 100" -i injected.data
}

@test "a map names anonymous code and a memfd, and is kept with the recording" {
	need_toy_jit
	for mode in map memfd; do
		record_faults -- ./toy-jit $mode
		map=$output

		# Another process with that pid has written its own map since.
		echo "0 7fffffffffff stranger" >"$map"
		assert_rows "first ??:0 100"
		rm "$map"
		assert_rows "first ??:0 100"
	done
}

@test "a map is found inside a container" {
	need_toy_jit
	unshare --pid --fork --mount true || skip "this user may not make namespaces"
	record_faults -- unshare --pid --fork --mount sh -c 'exec 5<toy-jit; mount -t tmpfs none /tmp; exec /dev/fd/5 map 1'
	assert_equal "$output" /tmp/perf-1.map
	assert_rows "first ??:0 100"
}

@test "a stripped Go program has the names and lines of its own table" {
	cat >pages.go <<-'END'
		package main

		type area [300 << 12]byte

		var pages area

		//go:noinline
		func (a *area) touch() {
			for i := 1; i < 300; i++ {
				a[i<<12] = 1
			}
		}

		func main() { pages.touch() }
	END
	for mode in exe pie; do
		GOCACHE=$BIN/go go build -buildmode=$mode -ldflags '-s -w' -o pages pages.go
		record_faults -- ./pages
		run_ok report --json -s sym,srcline
		assert_json '.tables[0].rows[0] | "\(.symbol) \(.srcline)"' "[.] main.(*area).touch pages.go:10"
	done
}

@test "a Go table that lacks the start of its code, as since Go 1.26, is placed behind the C code" {
	cat >pages.go <<-'END'
		package main

		// int one(void) { return 1; }
		import "C"

		var pages [300 << 12]byte

		//go:noinline
		func touch(value byte) {
			for i := 1; i < 300; i++ {
				pages[i<<12] = value
			}
		}

		func main() { touch(byte(C.one())) }
	END
	GOCACHE=$BIN/go CGO_ENABLED=1 go build -ldflags '-s -w' -o pages pages.go
	mkdir -p "root$PWD"
	cp pages "root$PWD"

	# An older runtime needs that field, so it is cleared only in the copy that the report reads.
	table=$(objdump -h pages | awk '$2 == ".gopclntab" { print $6 }')
	dd if=/dev/zero of="root$PWD/pages" bs=1 seek=$((0x$table + 24)) count=8 conv=notrunc status=none
	record_faults -N -- ./pages
	run_ok report --json -s sym,srcline --symfs root
	assert_json '.tables[0].rows[0] | "\(.symbol) \(.srcline)"' "[.] main.touch pages.go:11"
}

@test "a debug file and a binary are found in the cache of debuginfod's client" {
	cc -O0 -g -Wl,--build-id=0xfeedface01234567 "$WORKLOADS/callers.c" -o callers
	mkdir -p .cache/debuginfod_client/feedface01234567
	objcopy --only-keep-debug callers .cache/debuginfod_client/feedface01234567/debuginfo
	strip callers
	record_faults -N -- ./callers
	mv callers .cache/debuginfod_client/feedface01234567/executable
	XDG_CACHE_HOME='' run_ok report --json -s sym,srcfile
	assert_json '.tables[0].rows[0] | "\(.symbol) \(.srcfile)"' "[.] touch callers.c"
}

@test "text that was moved to anonymous memory keeps its names" {
	cc -O1 -g "$WORKLOADS/moved-code.c" -o moved-code
	record_faults -- ./moved-code moved
	assert_touches 100
}

@test "a signal's trampoline has its name in report and script" {
	[ "$(uname -m)" = x86_64 ] || skip "elsewhere, the trampoline is the vDSO's"
	cc -O1 -g "$WORKLOADS/moved-code.c" -o moved-code
	record_faults --call-graph dwarf -m 8M -- ./moved-code signal
	run_ok report --folded
	assert_contains "$output" ";__restore_rt;handle;touch 100"
	run_ok script -S touch -F ip,sym
	assert_contains "$output" __restore_rt

	# Below this folder, libc has no debug file.
	libc=$(realpath "$(cc -print-file-name=libc.so.6)")
	install -D "$libc" "root$libc"
	install -D moved-code "root$PWD/moved-code"
	run_ok report --folded --symfs root
	assert_contains "$output" ";__restore_rt;handle;touch 100"
}

@test "after a rebuild, annotate's last line names the changed binary" {
	cc -O0 -g "$WORKLOADS/callers.c" -o callers
	record_faults -N -- ./callers
	cc -O1 -g "$WORKLOADS/callers.c" -o callers
	run_fails annotate --stdio touch
	assert_contains "${stderr_lines[-1]}" "can't annotate touch: $PWD/callers: has changed"
}
