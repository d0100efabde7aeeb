#!/usr/bin/env bats
# The expected counts are those that upstream perf 6.12 gives.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

SYNTHETIC=(-i "$DATA/c2c-synthetic.data.gz" --symfs "$DATA/symfs")

# make_recording ARGUMENT...: writes synthetic samples to $RECORDING.
make_recording() {
	RECORDING=$BATS_TEST_TMPDIR/synthetic.data
	"$ROOT/tools/make-c2c-data" "$DATA/symfs/srv/hotspots" "$RECORDING" "$@"
}

# Reduces a text report to its counts and keys, less `PA cnt`, names of code, and the order of ties.
counts() {
	awk '/^  [A-Z].* : +[-0-9]/ || /Cacheline.* : / { sub(/-?nan/, "0.0"); $1 = $1; print }
	     /^# +Num / { for (i = last = 0; i++ < NF;) last += $i ~ /^(Pid|Tid|Code)$/ }
	     $2 ~ /^0x/ { $1 = $4 = ""; print }
	     NF == 7 && $7 ~ /^0x/ { line = $7; $1 = ""; print }
	     $6 ~ /^0x/ {
		nodes = match($0, /[0-9]+[{].*/) ? substr($0, RSTART) : ""
		gsub(/ +/, "_", nodes)
		sub(/_$/, "", nodes)
		means = $(last + 9) " " $(last + 10) " " $(last + 11)
		$8 = $(last + 9) = $(last + 10) = $(last + 11) = ""
		NF = last + 13
		print line, $0, nodes, "means", means
	     }' | sort
}

# assert_agrees_with_peer FILE [OPTION...]
# Counts must be equal. Upstream's running mean of latencies rounds an exact half either way.
assert_agrees_with_peer() {
	echo "comparing: $*"
	run_ok c2c report --stdio -i "$@"
	paste <(counts <<<"$output") <("$PERFLINE_PEER" c2c report --stdio -f -i "$@" | counts) |
		awk -F '\t' '{
			fields = split($1, ours, " ")
			wrong = fields != split($2, theirs, " ")
			for (i = 1; i <= fields; i++) {
				is_mean = ours[fields - 3] == "means" && i > fields - 3
				wrong += is_mean ? (ours[i] - theirs[i]) ^ 2 > 1 : ours[i] "" != theirs[i] ""
			}
			if (wrong) { print; failed = 1 }
		} END { exit failed || NR < 50 }'
}

OPTION_SETS=("-d tot" "-d lcl -N" "-d rmt -NN" "-d peer -N" "-c pid" "-c tid,iaddr -N" "-c dso"
	"-c pid,tid,iaddr,dso" "--double-cl" "--no-source --full-symbols")

@test "c2c report: the text has upstream's layout" {
	run_ok c2c report --stdio "${SYNTHETIC[@]}"
	assert_equal "$stderr" ""
	assert_contains "$output" "  Total records                     :       2000"
	assert_contains "$output" "#        ----------- Cacheline ----------      Tot  ------- Load Hitm -------    Total"
	assert_contains "$output" "      0      0x7f0000000040     0       8   81.65%      218      153       65      607      386"
	assert_contains "$output" "      0       65      153      199       22        0      0x7f0000000040"
	assert_contains "$output" "           7.69%    7.84%    4.52%    4.55%    0.00%                 0x0     0       1      0x555500001244       288       323        78       37         2  [.] crunch  hotspots  hotspots.c:"
}

@test "c2c report --json: totals, lines and offsets" {
	run_ok c2c report --json "${SYNTHETIC[@]}"
	assert_json '.totals | [.records, .loads + .stores, .local_hitm, .remote_hitm]' '[2000,2000,191,76]'
	assert_json '[.lines[] | [.address, .local_hitm, .remote_hitm]]' '[["0x7f0000000040",153,65],["0x7f0000000000",38,11]]'
	assert_json '.lines[0].offsets | [length, (map(.local_hitm) | add)]' '[16,153]'
	assert_json '.lines[0].offsets[0] | [.offset, .function, .dso, .cpus, .cpu_nodes]' '["0x0","crunch","hotspots",2,"0 1"]'
}

@test "c2c report --stats: the statistics alone" {
	run_ok c2c report "${SYNTHETIC[@]}"
	local whole=$output
	run_ok c2c report --stats "${SYNTHETIC[@]}"
	assert_equal "$output" "$(sed '/Cacheline data grouping/q' <<<"$whole")"
}

@test "c2c report: a missing binary is named once, and addresses stand in" {
	run_ok c2c report -i "$DATA/c2c-synthetic.data.gz" --symfs "$BATS_TEST_TMPDIR"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "/srv/hotspots"
	assert_contains "$output" "[.] 0x0000000000001244  hotspots  hotspots[1244]"
}

@test "c2c report: the output is the same for any number of threads" {
	make_recording --every-source --samples 40000
	cmp <("$PERFLINE" c2c report -j 1 -i "$RECORDING") <("$PERFLINE" c2c report -j 5 -i "$RECORDING")
	run_ok c2c report --stats --json -j 5 -i "$RECORDING"
	assert_json .totals.records 40000
}

@test "c2c report: a recording without memory samples is told how to get them" {
	run_fails c2c report -i "$DATA/group.data"
	assert_equal "${#stderr_lines[@]}" 1
	assert_contains "$stderr" "group.data: has no memory samples; record them with 'perfline c2c record -- COMMAND'"
}

@test "c2c report: an upstream option that we lack is refused by name" {
	run_misused c2c report --stitch-lbr "${SYNTHETIC[@]}"
	assert_contains "$stderr" "--stitch-lbr"
}

@test "c2c report: a wrong -d, -c or -g is told what would do" {
	run_misused c2c report -d all "${SYNTHETIC[@]}"
	assert_contains "$stderr" "'all'; choose tot, lcl, rmt or peer"
	run_misused c2c report -c pid,cpu "${SYNTHETIC[@]}"
	assert_contains "$stderr" "'cpu'; choose among pid, tid, iaddr and dso"
	run_fails c2c report -g "${SYNTHETIC[@]}"
	assert_contains "$stderr" "has no call chains; record with -g"
}

@test "c2c report: -d, -c, -N and --double-cl shape the tables" {
	run_ok c2c report --json -d rmt -c tid -NN "${SYNTHETIC[@]}"
	assert_json '.lines[0].percent | floor' 85
	assert_json '.lines[0].offsets | map(select(.tid == 4008))[] | [.thread, .cpu_nodes, .pid, .code_address]' '["4008:worker","1{8}",null,null]'
	run_ok c2c report --json --double-cl "${SYNTHETIC[@]}"
	assert_json '[.lines[] | [.address, .hitm]]' '[["0x7f0000000000",267]]'
	run_ok c2c report --no-source "${SYNTHETIC[@]}"
	assert_contains "$output" "[.] crunch  hotspots  0 1"
}

@test "c2c report -g: the chains of an offset share its samples" {
	make_recording --call-chains --function crunch --hot-lines 2 --samples 40000
	run_ok c2c report -g --json -i "$RECORDING"
	assert_json '.lines[0].offsets[0].call_chains | length' 2
	run_ok c2c report -g -c pid --json -i "$RECORDING"
	assert_json '([.lines[].offsets[].call_chains[].samples] | add) == .shared.loads + .shared.stores' true
	run_ok c2c report -g --no-source -j 1 -i "$RECORDING"
	assert_contains "$output" "  crunch <- crunch"
	assert_equal "$output" "$("$PERFLINE" c2c report -g --no-source -j 5 -i "$RECORDING")"
}

@test "c2c report --show-all: every shared line" {
	make_recording --every-source --samples 40000
	run_ok c2c report --json -i "$RECORDING"
	assert_json '(.lines | length) < .shared.lines' true
	run_ok c2c report --json --show-all -i "$RECORDING"
	assert_json '(.lines | length) == .shared.lines' true
}

@test "c2c report: real AMD and Intel recordings" {
	need_public
	run_ok c2c report --json -i "$PERFLINE_PUBLIC/mem-amd-ibs-c2c-seqlock-6.8.data"
	assert_json '.totals | [.records, .loads, .stores, .unmapped, .unparsed]' '[1521,330,101,21,1090]'
	assert_json '[.lines[] | [.address, .local_hitm, .remote_hitm, .records]]' '[["0x632e0e5a5f80",0,2,26],["0xff7f8917a2ba3d80",1,0,1]]'
	run_ok c2c report --json -i "$PERFLINE_PUBLIC/mem-intel-weight-struct-5.17.data"
	assert_json '[.totals | .loads, .locked, .fill_buffer_hit, .llc_hit, .unmapped] + .lines' '[14,2,5,4,9]'
}

@test "c2c report: agrees with upstream on every data source" {
	need_peer
	make_recording --every-source --samples 40000
	for options in "${OPTION_SETS[@]}"; do
		# shellcheck disable=SC2086 # several words
		assert_agrees_with_peer "$RECORDING" $options
	done
}

@test "c2c report: agrees with upstream on real recordings" {
	need_peer
	need_public
	for file in "$PERFLINE_PUBLIC"/mem-*.data; do
		for options in "${OPTION_SETS[@]}"; do
			# shellcheck disable=SC2086 # several words
			assert_agrees_with_peer "$file" $options
		done
	done
}
