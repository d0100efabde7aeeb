#!/usr/bin/env bats
# The index of a large binary's DWARF is kept, is never believed when it is wrong, and has a limit.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# Thousands of generated types make the DWARF large enough to be worth an index.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc "$WORKLOADS/may-sample.c" -o may-sample
	awk 'BEGIN { for (i = 0; i < 20000; i++) print "struct s" i " { int a, b, c, d, e; };" }' >types.c
	cc -g -gz -fno-eliminate-unused-debug-types -c types.c
	cc -O2 -g -gz "$WORKLOADS/toolchains/spin.c" types.o -o spin
	cc -O2 -g -gz -DSPIN=other "$WORKLOADS/toolchains/spin.c" types.o -o other
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	"$BATS_FILE_TMPDIR/may-sample" user >/dev/null || skip "the kernel refuses to sample"
	cp "$BATS_FILE_TMPDIR"/{spin,other} .
	for program in spin other; do
		run_ok record -q -N -e cpu-clock:u -F 2000 -o $program.data ./$program
	done
}

index_of() {
	echo "$HOME/.debug/.index/$(readelf -n "$1" | sed -n 's/.*Build ID: //p')"
}

# assert_right PROGRAM: its hot line is found, without a warning.
assert_right() {
	run_ok annotate --json -i "$1.data" -s "$1"
	assert_json '.symbols[0].lines[0].line' "$(grep -n 'HOT \*/' "$WORKLOADS/toolchains/spin.c" | cut -d: -f1)"
	assert_lacks "$stderr" "no source lines"
}

# overwrite FILE OFFSET: changes 64 bytes, and leaves the file's size and time as they were.
overwrite() {
	touch -r "$1" time
	head -c 64 /dev/zero | tr '\0' x | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
	touch -r time "$1"
}

damage_units() {
	overwrite "$1" $((0x$(readelf -SW "$1" | sed -n 's/.*\.debug_info *PROGBITS *[0-9a-f]* \([0-9a-f]*\).*/\1/p') + 24))
}

@test "the second report does not read the DWARF" {
	assert_right spin
	damage_units spin
	assert_right spin

	rm "$(index_of spin)"
	run_ok annotate --json -i spin.data -s spin
	assert_contains "$stderr" "its section .debug_info is cut off or damaged"
	[ ! -e "$(index_of spin)" ]
}

@test "an index that is damaged anywhere, or cut off, is made again" {
	assert_right spin
	cp "$(index_of spin)" sound
	for ((offset = 0; offset + 64 <= $(stat -c %s sound); offset += 64)); do
		overwrite "$(index_of spin)" $offset
		assert_right spin
		cmp sound "$(index_of spin)"
	done
	truncate -s -1 "$(index_of spin)"
	assert_right spin
	cmp sound "$(index_of spin)"
}

@test "the index of another binary, or of other DWARF, is not used" {
	assert_right spin
	assert_right other
	cp "$(index_of spin)" sound
	cp "$(index_of other)" "$(index_of spin)"
	assert_right spin
	cmp sound "$(index_of spin)"

	touch -d yesterday spin
	assert_right spin
	run -1 cmp -s sound "$(index_of spin)"
}

@test "the indexes that were used longest ago go first, and binaries stay" {
	local folder=$HOME/.debug/.index

	run_ok record -q -e cpu-clock:u -F 2000 -o spin.data ./spin
	truncate -s 600K "$folder"/{old,newer}
	touch -d '2 days ago' "$folder/old"
	touch -d yesterday "$folder/newer"
	PERFLINE_INDEX_MB=1 assert_right other
	[ ! -e "$folder/old" ]
	[ -e "$folder/newer" ]
	[ -e "$(index_of other)" ]
	cmp spin "$HOME/.debug/$PWD"/spin/*/elf

	rm -r "$folder"
	PERFLINE_INDEX_MB=0 assert_right other
	[ ! -e "$(index_of other)" ]
}

@test "a package's files are linked, the user's own are copied, and the recorder says how much" {
	run_ok record -e cpu-clock:u -F 2000 --call-graph dwarf,512 ./spin
	assert_contains "$stderr" "MB in $HOME/.debug ("

	local own=("$HOME/.debug/$PWD"/spin/*/elf) libc

	libc=$(find "$HOME/.debug" -path '*/libc.so*' -name elf)
	[ "$libc" -ef "$(ldd spin | awk '/libc\.so/ { print $3 }')" ]
	[ ! "${own[0]}" -ef spin ]
	cmp spin "${own[0]}"

	run_ok record -e cpu-clock:u -F 2000 --call-graph dwarf,512 ./spin
	assert_lacks "$stderr" Stored
}

@test "a recording into a pipe keeps its binaries too" {
	"$PERFLINE" record -q -e cpu-clock:u -F 2000 -o - ./spin | cat >spin.data
	rm spin
	assert_right spin
}

@test "compressed recordings are made and read without a temporary folder" {
	local samples

	TMPDIR=/nonexistent run_ok record -z -e cpu-clock:u -F 4000 --call-graph dwarf ./spin 400
	samples=$(sed -n 's/.*perf.data (\([0-9]*\) samples).*/\1/p' <<<"$stderr")
	TMPDIR=/nonexistent run_ok report --stats --json
	assert_json .totals.samples "$samples"
	TMPDIR=/nonexistent run_ok script -F ip -G
	assert_equal "${#lines[@]}" "$samples"
	TMPDIR=/nonexistent run_ok lock contention -i "$DATA/contention-zstd.data"
}
