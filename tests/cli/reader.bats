#!/usr/bin/env bats
# The forms in which a recording may come, and bad input, as `report --stats` sees them.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# assert_samples COUNT FILE
assert_samples() {
	run_ok report --stats --json -f -i "$2"
	assert_json .totals.samples "$1"
}

# assert_refused FILE PART: one line, which names the file.
assert_refused() {
	run_fails report --stats -i "$1"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "$1: $2"
}

@test "files, streams, gzip, zstd records and directories have their known samples" {
	assert_samples 21180 "$DATA/lockdep.data.gz"
	assert_samples 16367 "$DATA/lockdep-pipe.data.gz"
	assert_samples 49468 "$DATA/lockdep-lost.data.gz"
	assert_samples 8934 "$DATA/contention.data.gz"
	assert_samples 4770 "$DATA/contention-zstd.data"
	assert_samples 2488 "$DATA/threads-dir.data"
	assert_samples 8923 "$DATA/group.data"
}

@test "standard input and FIFOs take any form" {
	assert_samples 16367 - < <(zcat "$DATA/lockdep-pipe.data.gz")
	assert_samples 21180 - < <(cat "$DATA/lockdep.data.gz")
	assert_samples 4770 - <"$DATA/contention-zstd.data"
	assert_samples 8923 <(cat "$DATA/group.data")
}

@test "a missing, empty or foreign file gets one line" {
	: >empty
	echo "some text, and no recording" >text
	gzip -k text
	head -c 60 "$DATA/group.data" >stump
	mkdir folder
	assert_refused missing "does not exist"
	assert_refused empty "is empty"
	assert_refused text "is not a perf.data file"
	assert_refused text.gz "is not a perf.data file"
	assert_refused stump "its header is cut off"
	assert_refused folder "is a directory"
}

@test "an endless foreign stream is refused at once" {
	run_fails report --stats -i - < <(yes)
	assert_contains "$stderr" "standard input: is not a perf.data file"
}

@test "other compressors are named" {
	printf '\xfd7zXZ\0....' >a
	printf '\x28\xb5\x2f\xfd....' >b
	printf 'BZh91AY&SY' >c
	assert_refused a "is compressed with xz; pipe it through 'xz -dc'"
	assert_refused b "is compressed with zstd"
	assert_refused c "is compressed with bzip2"
}

@test "a file or a gzip stream that was cut off is read as far as it goes" {
	head -c 200000 "$DATA/group.data" >plain
	head -c 60000 "$DATA/lockdep.data.gz" >gzipped
	head -c 30000 "$DATA/contention-zstd.data" >compressed
	for file in plain gzipped compressed; do
		run_ok report --stats --json -i "$file"
		assert_json '.totals.samples > 1000' true
		assert_equal "${#stderr_lines[@]}" 1
		assert_contains "$stderr" "$file: was cut off"
	done
}

@test "the head of a directory says that it is not the whole" {
	run_ok report --stats -f -i "$DATA/threads-dir.data/data"
	assert_contains "$stderr" "name its directory"
}

@test "another user's file needs -f" {
	cp "$DATA/group.data" theirs
	chown 12345 theirs || skip "only root can give a file away"
	assert_refused theirs "belongs neither to you nor to root"
	assert_samples 8923 theirs
}

@test "every public recording has the samples that its index gives" {
	need_public
	checked=0
	while IFS=$'\t' read -r file samples _; do
		assert_samples "$samples" "$PERFLINE_PUBLIC/$file"
		[[ $stderr != *damaged* && $stderr != *"cut off"* ]] || fail "$stderr"
		checked=$((checked + 1))
	done < <(tail -n +2 "$PERFLINE_PUBLIC/index.tsv")
	[ "$checked" -gt 0 ]
}

@test "every report says that it does not decode a hardware trace" {
	# A stream of one event, whose only records announce an Intel PT trace and hold 8 bytes of it.
	python3 - >trace.data <<-'END'
		import struct, sys
		def record(kind, body): return struct.pack("<IHH", kind, 0, 8 + len(body)) + body
		attr = struct.pack("<IIQQQ", 8, 128, 0, 1, 7).ljust(128, b"\0")
		sys.stdout.buffer.write(b"PERFILE2" + struct.pack("<Q", 16) + record(64, attr + struct.pack("<Q", 1)) +
		    record(70, struct.pack("<II", 1, 0)) + record(71, struct.pack("<5Q", 8, 0, 0, 0, 0)) + bytes(8))
	END
	for report in report script annotate "lock report" "c2c report"; do
		# shellcheck disable=SC2086 # a command and its subcommand
		run --separate-stderr "$PERFLINE" $report -i trace.data
		assert_contains "$stderr" "trace.data: holds a hardware trace"
	done
	run_ok report -f -i "$DATA/group.data"
	[[ $stderr != *"hardware trace"* ]]
}
