#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	GROUP=(-i "$DATA/group.data" --symfs "$DATA/symfs")
	COPY=(-i "$DATA/group.data" --symfs root -d hotspots)
	ORIGINAL=$DATA/symfs/srv/hotspots
	mkdir -p root/srv
}

assert_hottest_line_is_found() {
	run_ok annotate "${COPY[@]}" --json
	assert_json '.symbols[0] | [.name, .lines[0].line]' '["crunch",23]'
}

@test "the summary has the known answer" {
	run_ok annotate --stdio --group --print-line "${GROUP[@]}" crunch
	assert_equal "${lines[0]}" "Sorted summary for file /srv/hotspots"
	assert_equal "${lines[2]}" "   93.62    0.00 hotspots.c:23"
	assert_equal "${lines[3]}" "    6.28  100.00 hotspots.c:21"
	assert_contains "${lines[4]}" "for anon group { cpu-clock, page-faults/period=1/ } (1019 samples"
	assert_equal "$stderr" ""
}

@test "source stands between the instructions, and targets are named" {
	run_ok annotate -l "${GROUP[@]}" -d libc.so.6,hotspots
	assert_contains "$output" "/* CYCLES */
   93.62    0.00 :   1228:        add    %rcx,%rax // hotspots.c:23"
	assert_contains "$output" "jne    1228 <+0x28>"
	assert_contains "$output" "call   1030 <mmap@plt>"
	assert_contains "$output" "  100.00  100.00 hotspots[1110]"
	run_ok annotate --no-source "${GROUP[@]}" crunch
	[[ $output != *CYCLES* ]]
}

@test "JSON has each instruction's samples, for any number of threads" {
	run_ok annotate --json -j1 "${GROUP[@]}" -s crunch
	assert_json .events '["cpu-clock","page-faults/period=1/"]'
	assert_json '.symbols | map([.name, .dso, .samples])' '[["crunch","hotspots",[1019,5000]]]'
	assert_json '.symbols[0].lines | map(.line)' '[23,21,20]'
	assert_json '.symbols[0].instructions | map(select(.samples != [0,0]) | [.address, .samples])' \
		'[["0x121f",[64,5000]],["0x1228",[954,0]],["0x1250",[1,0]]]'
	assert_equal "$("$PERFLINE" annotate --json -j5 "${GROUP[@]}" -s crunch)" "$output"
}

@test "--no-group lists the events one after another" {
	run_ok annotate --no-group -n "${GROUP[@]}" crunch
	assert_contains "$output" "for cpu-clock (1019 samples"
	assert_contains "$output" "for page-faults/period=1/ (5000 samples"
	assert_contains "$output" "    5000 :   121f:"
}

@test "a binary that is missing, changed or no file is named once, with its samples" {
	run_fails annotate "${COPY[@]}"
	assert_contains "${stderr_lines[0]}" "6022 samples not annotated: root/srv/hotspots: No such file"
	assert_equal "${#stderr_lines[@]}" 2
	cp "$PERFLINE" root/srv/hotspots
	run_fails annotate "${COPY[@]}"
	assert_contains "$stderr" "6022 samples not annotated: root/srv/hotspots: has changed"
	rm root/srv/hotspots
	mkfifo root/srv/hotspots
	run_fails annotate "${COPY[@]}"
	assert_contains "$stderr" "is not a regular file"
}

@test "a stripped binary's debug file is found by its link, and by its build id" {
	objcopy --only-keep-debug "$ORIGINAL" hotspots.debug || skip "objcopy does not know x86-64"
	objcopy --strip-all --add-gnu-debuglink=hotspots.debug "$ORIGINAL" root/srv/hotspots
	run_fails annotate "${COPY[@]}"
	assert_contains "$stderr" "install its debug package"

	mkdir root/srv/.debug
	mv hotspots.debug root/srv/.debug
	assert_hottest_line_is_found

	id=$(readelf -n "$ORIGINAL" | awk '/Build ID/ { print $3 }')
	mkdir -p "root/usr/lib/debug/.build-id/${id:0:2}"
	mv root/srv/.debug/hotspots.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	assert_hottest_line_is_found
}

@test "lines need no .debug_aranges, and may be compressed" {
	objcopy -R .debug_aranges --compress-debug-sections "$ORIGINAL" root/srv/hotspots ||
		skip "objcopy does not know x86-64"
	assert_hottest_line_is_found
}

@test "a binary that is cut off is refused" {
	for size in 0 10 64 900 4700 12000; do
		head -c "$size" "$ORIGINAL" >root/srv/hotspots
		run_fails annotate "${COPY[@]}"
		assert_contains "$stderr" "6022 samples not annotated"
	done
}

@test "a source file can't drive the terminal" {
	cp "$ORIGINAL" root/srv
	sed 's/CYCLES/\x1b[2J/; s/$/\r/' "$ORIGINAL.c" >root/srv/hotspots.c
	run_ok annotate "${COPY[@]}" crunch
	assert_contains "$output" '/* \x1b[2J */'$'\n'
}

@test "bad requests are explained" {
	run_fails annotate "${GROUP[@]}" nowhere
	assert_contains "$stderr" "has no samples to annotate in nowhere"
	assert_contains "$stderr" "2704 samples not annotated: [kernel.kallsyms]"
	run_misused annotate "${GROUP[@]}" -s crunch main
	run_misused annotate "${GROUP[@]}" --no-such-option
}

@test "each instruction has the samples that upstream gives it" {
	need_peer
	need_sampling
	cc -O2 -g "$WORKLOADS/hotspots.c" -o hotspots
	"$PERFLINE_PEER" record -q -N -e '{cpu-clock:u,page-faults/period=1/u}' ./hotspots 5000
	counts() { awk '$3 == ":" && $4 ~ /^[0-9a-f]+:$/ { print $1, $2, $4 }'; }
	run_ok annotate --stdio --group -n crunch
	assert_contains "$output" " 5000 : "
	assert_equal "$(counts <<<"$output")" "$("$PERFLINE_PEER" annotate --stdio --group -n crunch | counts)"
}

@test "lost events are counted" {
	run_fails annotate -i "$DATA/lockdep-lost.data.gz" --symfs root
	assert_contains "$stderr" "overflowed 6 times, and lost 372 events"
}

@test "percentages are of the function or of the recording, and can limit the functions" {
	run_ok annotate --json "${GROUP[@]}" crunch --percent-type local-hits
	assert_json '.symbols[0].lines[0].percent[0] * 1019 / 100 | round' 954
	for type in global-hits global-period; do
		run_ok annotate --json "${GROUP[@]}" crunch --percent-type "$type"
		assert_json '.symbols[0].lines[0].percent[0] | . > 10 and . < 90' true
	done
	run_ok annotate --json "${GROUP[@]}" --percent-limit 10 --skip-missing
	assert_json '.symbols | map(.name)' '["crunch"]'
	assert_equal "$stderr" ""
	run_ok annotate "${GROUP[@]}" crunch --show-total-period
	assert_contains "$output" "        5000 :   121f:"
	run_misused annotate "${GROUP[@]}" --percent-type all
}

@test "instructions come in Intel's syntax, with their bytes, compactly and in colour" {
	run_ok annotate "${GROUP[@]}" crunch --stdio2 -M intel --asm-raw
	assert_contains "$output" "1f:   c6 07 01              mov    BYTE PTR [rdi],0x1"
	assert_contains "$output" "↑ 75 d8                 jne    1228 <+0x28>  <- likely cause"
	[[ $output != *$'\e'* ]]
	run_ok annotate "${GROUP[@]}" crunch --stdio-color always
	assert_contains "$output" $'\e[31m   93.62\e[m'
}

@test "a timer's hot instruction has a likely cause, and a page fault's has none" {
	run_ok annotate --json "${GROUP[@]}" crunch
	assert_json '.symbols[0].instructions | map(select(.cause_of) | [.target, .cause_of])' '[["0x1228","0x1228"]]'
}

@test "sources are found below a prefix, in any encoding, and are said to be missing or newer" {
	cp "$ORIGINAL" root/srv
	run_ok annotate "${COPY[@]}" crunch
	assert_contains "$stderr" "no source from root/srv/hotspots.c: No such file or directory; say where"
	assert_equal "${#stderr_lines[@]}" 1
	mkdir moved
	sed 's/CYCLES/caf\xe9\tx/' "$ORIGINAL.c" >moved/hotspots.c
	touch -d yesterday root/srv/hotspots
	run_ok annotate "${COPY[@]}" crunch --prefix moved --prefix-strip 1
	assert_contains "$output" "/* café x */"
	assert_contains "$stderr" "moved/hotspots.c: is newer than hotspots"
	run_misused annotate "${COPY[@]}" --prefix-strip 1
}

@test "the source view has all the function's lines" {
	run_ok annotate --source-view "${GROUP[@]}" crunch
	assert_contains "${lines[4]}" "16  __attribute__((noinline)) unsigned long crunch("
	assert_contains "$output" "    6.28  100.00 :    21  "
	assert_equal "${lines[-1]}" "                 :    26  }"
}

@test "inlined templates and callees are charged to the calling line" {
	need_sampling
	c++ -O2 -g "$WORKLOADS/templates.cc" -o templates
	run_ok record -q -e cpu-clock:u --call-graph dwarf ./templates
	run_ok annotate --json -s run
	assert_json '.symbols[0] | ([.source[].samples[0]] | add) == .samples[0]' true
	assert_json '.symbols[0].source | max_by(.callee_samples[0]) | [.line, .samples[0] > 0,
		([.inlined[].samples[0]] | add) == .samples[0], .inlined[0].function[:9]]' '[16,true,true,"std::sort"]'
	run_ok annotate --json -d templates main
	assert_json '.symbols[0].source | max_by(.callee_samples[0]) | [.line, .callee_percent[0] > 70]' '[27,true]'
	run_ok annotate --callees run
	assert_contains "$output" "std::__introsort_loop<__gnu_cxx::__normal_iterator<"
	assert_contains "$output" "=> callees:"
}

@test "the source view of a thread's lambda starts at the program's own code" {
	need_sampling
	c++ -O2 -g -pthread "$WORKLOADS/lambda.cc" -o lambda
	run_ok record -q -e cpu-clock:u ./lambda
	run_ok annotate --json -d lambda
	assert_json '.symbols[0] | [(.name | test("_M_run")), (.source | max_by(.samples[0]) | .function, (.file | sub(".*/"; "")))]' \
		'[true,"main::{lambda()#1}","lambda.cc"]'
}

@test "-C keeps the samples of some CPUs, and --skip-empty the events that have any" {
	need_sampling
	cc -O2 -g "$WORKLOADS/hotspots.c" -o hotspots
	cpu=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	taskset -c "$cpu" "$PERFLINE" record -q --sample-cpu -e cpu-clock:u,alignment-faults:u ./hotspots 2000
	run_ok annotate --json --skip-empty -C "$cpu" crunch
	assert_json .events '["cpu-clock:u"]'
	run_fails annotate -C $((cpu + 1))
	assert_contains "$stderr" "has no samples that pass the filter"
}

@test "a terminal gets colours, unless NO_COLOR is set" {
	command -v script >/dev/null || skip "script is not installed"
	on_terminal() { TERM=xterm script -qec "$(printf '%q ' "$PERFLINE" annotate --stdio --no-pager "${GROUP[@]}" crunch)" /dev/null </dev/null; }
	assert_contains "$(NO_COLOR='' on_terminal)" $'\e[31m   93.62'
	assert_contains "$(NO_COLOR=1 on_terminal)" $'\n   93.62    0.00 :'
}

@test "a synthetic arm64 recording is annotated on any host" {
	command -v ld.lld >/dev/null || skip "lld is not installed"
	clang --target=aarch64-linux-gnu -march=armv8.1-a -O2 -g -fuse-ld=lld -nostdlib -shared \
		-Wl,-z,separate-loadable-segments "$WORKLOADS/sharing/arm64.c" -o program
	python3 "$WORKLOADS/sharing/arm64-recording.py" "$PWD/program" 0 perf.data
	run_ok annotate
	assert_contains "$output" "b      10004 <+0x4>"
	assert_contains "$output" ", [x0]  <- likely cause of 10008"
}
