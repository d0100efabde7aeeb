#!/usr/bin/env bats
# Symbols and lines are found, whatever built the program. The kernel's recordings are synthetic.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

setup_file() {
	export SOURCES=$WORKLOADS/toolchains BIN=$BATS_FILE_TMPDIR
	HOT=$(grep -n 'HOT \*/' "$SOURCES/spin.c" | cut -d: -f1)
	export HOT
	cc "$WORKLOADS/may-sample.c" -o "$BIN/may-sample"
	cc -O1 "$SOURCES/elsewhere.c" -o "$BIN/elsewhere" -ldl
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$SOURCES/spin.c" .
}

teardown() {
	[ -z "${started:-}" ] || kill "$started"
}

# build COMPILER FLAG...
build() {
	echo "built with: $*"
	"$1" -O2 -g "${@:2}" spin.c -o spin
}

record() {
	"$BIN/may-sample" user >/dev/null || skip "the kernel refuses to sample"
	run_ok record -q -e cpu-clock:u -F 2000 "$@"
}

# assert_hottest 'SYMBOL (DSO)' [OPTION...]: most samples are there.
assert_hottest() {
	run_ok script -F ip,sym,dso "${@:2}"
	assert_equal "$(sed -E 's/^ *[0-9a-f]+ //' <<<"$output" | sort | uniq -c | sort -rn |
		sed -E 's/^ *[0-9]+ //; q')" "$1"
}

# assert_hot_line FUNCTION [OPTION...]
assert_hot_line() {
	run_ok annotate --json "${@:2}"
	assert_json '.symbols[0] | [.name, .lines[0].line]' "[\"$1\",$HOT]"
}

assert_found() {
	record -N ./spin
	assert_hottest "${1:-spin} ($PWD/spin)"
	assert_hot_line "${1:-spin}"
}

assert_inlined_frame() {
	record -N --call-graph dwarf,512 ./spin
	run_ok script -F ip,sym,dso
	assert_contains "$output" "churn (inlined)"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

address_of() {
	nm "$1" | awk -v name="$2" '$3 == name { print "0x" $1 }'
}

synthesize() {
	printf '%s\n' "$@" | python3 "$SOURCES/kernel-recording.py" >perf.data
}

@test "PIE, non-PIE and static programs, from each linker" {
	for linker in bfd gold lld mold; do
		for kind in -pie -no-pie -static; do
			build gcc -fPIE -fuse-ld=$linker $kind
			assert_found
		done
	done
}

@test "stacks unwind wherever a linker puts the search table of .eh_frame" {
	for linker in bfd gold lld mold; do
		build gcc -fomit-frame-pointer -fuse-ld=$linker
		record -N --call-graph dwarf,1024 ./spin
		run_ok script -F ip,sym,dso
		assert_contains "$output" " _start ($PWD/spin)"
	done
}

@test "calls by each linker's stubs and GOT are named" {
	printf '%s\n' '#include <time.h>' \
		'int main(void) { while (clock() < 30000) for (volatile int i = 0; i < 100000; i++); }' >spin.c
	for linker in bfd gold lld mold; do
		for way in plt:-fplt got:-fno-plt got:-fno-plt\ -Wl,-z,now; do
			# shellcheck disable=SC2086 # one way has two flags
			build gcc -fuse-ld=$linker ${way#*:}
			record -N ./spin
			run_ok annotate --stdio main
			assert_contains "$output" "<clock@${way%%:*}>"
		done
	done
}

@test "the lines of code that the linker discarded don't cover those that run" {
	{
		echo 'void unused(void) {'
		seq -f '__asm__("nop"); /* %g */' 10000
		echo '}'
	} >dead.h
	for linker in bfd gold lld mold; do
		build gcc -include dead.h -ffunction-sections -Wl,--gc-sections -fuse-ld=$linker
		assert_found
		assert_json '[.symbols[0].instructions[].file | split("/")[-1]] | unique' '["spin.c"]'
	done
}

@test "gcc and clang, with DWARF 4 and 5, plain and compressed" {
	for compiler in gcc clang; do
		for flags in -gdwarf-{4,5}{,' -gz=zlib'}; do
			# shellcheck disable=SC2086 # it may be two flags
			build $compiler $flags
			assert_found
		done
	done
}

@test "compressed DWARF has lines and inlined frames" {
	for method in zlib zlib-gnu zstd; do
		build gcc
		objcopy --compress-debug-sections=$method spin || skip "objcopy lacks $method"
		assert_inlined_frame
		assert_hot_line spin
	done
}

@test "inlined frames are named in each version and width of DWARF, and across units" {
	for flags in "gcc -gdwarf-2" "gcc -gdwarf-3" "gcc -gdwarf-5 -gdwarf64" "gcc -flto" \
		"gcc -gdwarf-4 -ffunction-sections" "clang -gdwarf-4 -ffunction-sections" \
		"clang -gdwarf-5 -ffunction-sections"; do
		# shellcheck disable=SC2086 # a compiler and its flags
		build $flags
		assert_inlined_frame
		assert_hot_line spin
	done
}

@test "a package of split DWARF has inlined frames" {
	build gcc -gdwarf-4 -gsplit-dwarf
	dwp -e spin || skip "there is no dwp"
	rm ./*.dwo
	assert_inlined_frame
}

@test "split DWARF has lines and inlined frames" {
	for compiler in gcc clang; do
		for version in 4 5; do
			rm -f ./*.dwo
			build $compiler -gdwarf-$version -gsplit-dwarf
			assert_inlined_frame
			assert_hot_line spin
		done
	done
}

@test "split DWARF has the source view" {
	gcc -O2 -g -gsplit-dwarf "$WORKLOADS/hotspots.c" -o hotspots
	record -N -g ./hotspots 2000
	run_ok annotate --stdio --source-view crunch
	assert_contains "$output" "/* CYCLES */  [+] mix"
}

@test "a function is found with its version or without" {
	echo 'V1 { global: spin; };' >versions
	echo '__asm__(".symver inner, spin@@V1, remove");' >>spin.c
	gcc -O2 -g -DSPIN=inner -DLIBRARY -shared -fPIC -Wl,--version-script=versions spin.c -o libspin.so
	echo 'void spin(long); int main(void) { spin(50000000); }' | gcc -xc - -L. -lspin -Wl,-rpath,"$PWD"
	record -N ./a.out
	for name in spin spin@@V1; do
		assert_hot_line spin@@V1 "$name"
		assert_hottest "spin@@V1 ($PWD/libspin.so)" -S "$name"
		run_ok report --stdio -S "$name"
		assert_contains "$output" "[.] spin@@V1"
	done
}

@test "a program without a build id that is newer than the recording is not used" {
	build gcc -Wl,--build-id=none
	record -N ./spin
	run_ok report --stdio -d spin
	assert_equal "$stderr" ""
	touch -d '1 minute' spin
	run_ok report --stdio -d spin
	assert_contains "$stderr" "spin: is newer than the recording"
	[[ $output != *"[.] spin"* ]]
	run_ok report --stdio -d spin --symfs /
	assert_contains "$output" "[.] spin"
}

@test "a source file's lines may end in LF, CRLF or CR" {
	for ending in '\r\n' '\r'; do
		sed -z "s/\\n/$ending/g" "$SOURCES/spin.c" >spin.c
		build gcc
		assert_found
		assert_json '[.. | objects | select(.line? == '"$HOT"').text | strings | select(test("^\twhile.*HOT ../?$"))] | length > 0' true
	done
}

@test "a .dwo file that is missing or a FIFO is named, and not opened" {
	build gcc -gsplit-dwarf
	record -N --call-graph dwarf,512 ./spin
	dwo=$(echo ./*.dwo)
	rm "$dwo"
	run_ok script -F ip,sym,dso
	assert_contains "$stderr" "${dwo#.}: is missing or of another build"
	mkfifo "$dwo"
	run -0 timeout 10 "$PERFLINE" script -F ip,sym,dso
	assert_contains "$output" "${dwo#.}: is not a regular file"
}

@test "link-time optimization" {
	build gcc -flto -fno-ipa-cp -fno-ipa-sra
	assert_found
	assert_inlined_frame
	build clang -flto -fuse-ld=lld
	assert_found
	assert_inlined_frame
}

@test "a stripped program, by its debug link and by its build id" {
	build gcc -Wl,--build-id
	objcopy --only-keep-debug spin spin.debug
	objcopy --strip-all --add-gnu-debuglink=spin.debug spin
	assert_found

	id=$(build_id spin)
	install -D spin "root$PWD/spin"
	install -D spin.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	rm spin.debug
	assert_hottest "[unknown] ($PWD/spin)"
	assert_contains "$stderr" "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	assert_hot_line spin --symfs root
}

@test "the fuller of a program and its cached copy gives the names" {
	build gcc -Wl,--build-id
	cp spin full
	strip spin
	record ./spin
	cp full spin
	record ./spin
	strip spin
	assert_hot_line spin
	rm spin
	assert_hot_line spin
}

@test "a debug link counts, though the cached copy is larger" {
	build gcc -Wl,--build-id
	objcopy --only-keep-debug spin spin.debug
	strip -g spin
	record ./spin
	objcopy --strip-all --add-gnu-debuglink=spin.debug spin
	assert_hot_line spin
}

@test "the recorded command can unmount what it ran" {
	unshare -m mount -t tmpfs scratch . || skip "mount namespaces are refused"
	build gcc -Wl,--build-id
	mkdir mounted
	"$BIN/may-sample" user >/dev/null || skip "the kernel refuses to sample"
	unshare -m "$PERFLINE" record -q -N -e cpu-clock:u -- \
		sh -c 'mount -t tmpfs scratch mounted && cp spin mounted && mounted/spin 400 && umount mounted'
}

@test "a program that is deleted before the recording ends is cached" {
	build gcc -Wl,--build-id
	cp "$BIN/may-sample" first
	record sh -c './first user; sleep 0.2; echo >first; ./spin 400; rm spin'
	assert_hottest "spin ($PWD/spin)"
}

@test "inlined overloads have rows of their own" {
	cat >overloads.cc <<-'END'
		volatile int sink;
		inline __attribute__((always_inline)) void work(int n) { while (n--) sink = n; }
		inline __attribute__((always_inline)) void work(long n) { while (n--) sink = 0; }
		int main(int argc, char **) { work(argc * 50000000); work(argc * 50000000L); }
	END
	g++ -O1 -g overloads.cc
	record -N -g ./a.out
	run_ok report --stdio -g none
	assert_contains "$output" "work(int) (inlined)"
	assert_contains "$output" "work(long) (inlined)"
}

@test "without a build id, a debug link counts only if its checksum agrees" {
	build gcc -Wl,--build-id=none
	objcopy --only-keep-debug spin spin.debug
	objcopy --strip-all --add-gnu-debuglink=spin.debug spin
	assert_found
	echo >>spin.debug
	assert_hottest "[unknown] ($PWD/spin)"
}

@test "DWARF that dwz moved to a shared file is found there" {
	build gcc
	cp spin twin
	mkdir shared
	dwz -m shared/dwarf -r spin twin
	assert_inlined_frame
	rm shared/dwarf
	mkfifo shared/dwarf
	run_ok script -F ip,sym,dso
	[[ $output == *" spin ("* && $output != *churn* ]]
	assert_contains "$stderr" "keeps part of its DWARF in shared/dwarf"
}

@test "DWARF 5's supplementary file is read too, if its checksum agrees" {
	build gcc -gdwarf-5
	cp spin twin
	dwz -5 -m common -r spin twin
	assert_inlined_frame
	assert_hot_line spin
	cp twin common
	run_ok script -F ip,sym,dso
	assert_contains "$stderr" "keeps part of its DWARF in common"
}

@test "types are found in DWARF 5's supplementary file, also when the sections are compressed" {
	cp -r "$DATA/symfs" root
	chmod -R u+w root
	cp root/srv/sharing twin
	run_ok c2c report --json -f -i "$DATA/sharing.data.gz" --symfs root
	assert_json '.findings[0].members' '["rx","tx"]'
	local expected=$output

	dwz -5 -m root/common -M /common root/srv/sharing twin
	run_ok c2c report --json -f -i "$DATA/sharing.data.gz" --symfs root
	assert_equal "$output" "$expected"
	objcopy --compress-debug-sections root/srv/sharing
	run_ok c2c report --json -f -i "$DATA/sharing.data.gz" --symfs root
	assert_equal "$output" "$expected"
}

@test "MiniDebugInfo is read, unless it is damaged or expands without end" {
	build gcc
	objcopy --only-keep-debug spin mini
	objcopy --strip-debug mini
	xz mini
	strip -o bare spin
	objcopy --add-section .gnu_debugdata=mini.xz bare spin
	record -N ./spin
	assert_hottest "spin ($PWD/spin)"

	truncate -s -40 mini.xz
	objcopy --add-section .gnu_debugdata=mini.xz bare spin
	assert_hottest "[unknown] ($PWD/spin)"
	assert_contains "$stderr" "spin(.gnu_debugdata): is cut off or damaged"

	head -c 129M /dev/zero | xz -0 >mini.xz
	objcopy --add-section .gnu_debugdata=mini.xz bare spin
	assert_hottest "[unknown] ($PWD/spin)"
	assert_contains "$stderr" "expands to more than 128 MiB"
}

@test "two libraries that were loaded at one address in turn" {
	for name in one two; do
		cc -O2 -g -shared -fPIC -DLIBRARY -DSPIN=$name spin.c -o $name.so
	done
	record -N "$BIN/elsewhere" dlopen "$PWD/one.so" one "$PWD/two.so" two
	assert_equal "${lines[0]}" "${lines[1]}"
	run_ok script -F ip,sym,dso
	assert_equal "$(awk '$2 ~ /^(one|two)$/ { print $2, $3 }' <<<"$output" | uniq | xargs)" \
		"one ($PWD/one.so) two ($PWD/two.so)"
	assert_hot_line one -d one.so
	assert_hot_line two -d two.so
}

@test "the vDSO has the same names with the cache and without" {
	record "$BIN/elsewhere" vdso
	run_ok script -F ip,sym,dso
	cached=$output
	rm -r .debug
	run_ok script -F ip,sym,dso
	assert_equal "$output" "$cached"
	assert_contains "$output" "clock_gettime ([vdso])"
}

@test "a JIT map names code, if it can be trusted" {
	[ "$(uname -m)" = x86_64 ] || skip "the generated code is x86-64's"
	record -N "$BIN/elsewhere" jit shared
	assert_hottest "[unknown] (/tmp/perf-${output%% *}.map)" --symfs .
	record -N "$BIN/elsewhere" jit
	read -r pid code <<<"$output"
	map=/tmp/perf-$pid.map
	mkdir tmp
	assert_hottest "[unknown] ($map)" --symfs .
	assert_contains "$stderr" "$map: No such file or directory; have the runtime write it"

	printf '%x %x %s\r\n' "$code" 6 older $((code + 3)) 2 inner $((code - 8)) 32 'JS:*hot loop' \
		$((code + 6)) 8 next >".$map"
	echo 'not an entry' >>".$map"
	assert_hottest "JS:*hot loop ($map)" --symfs .
	[[ $output != *older* && $output != *inner* && $output != *next* ]]

	if ((!EUID)); then
		chown 65534 ".$map"
		assert_hottest "[unknown] ($map)" --symfs .
		assert_contains "$stderr" "belongs neither to you"
		chown 65534 perf.data
		assert_hottest "JS:*hot loop ($map)" --symfs . -f
	fi
	mv ".$map" real
	ln -s ../real ".$map"
	assert_hottest "[unknown] ($map)" --symfs . -f
	assert_contains "$stderr" "is not a regular file"
}

# Sets $contained to a command that runs spin from a folder that is empty outside its namespace.
contain() {
	unshare -rm true || skip "mount namespaces are refused"
	build gcc -Wl,--build-id
	mkdir box inside
	mv spin box
	contained=(unshare -rm sh -c 'mount --bind box inside && exec inside/spin "$@"' sh)
}

@test "a program in another mount namespace is cached before it ends" {
	contain
	record "${contained[@]}" 400
	assert_hottest "spin ($PWD/inside/spin)"
	assert_hot_line spin
}

@test "a program in another mount namespace is found while it runs" {
	contain
	"${contained[@]}" 30000 3>&- &
	started=$!
	for _ in {1..500}; do
		[ "$(<"/proc/$started/comm")" != spin ] || break
		sleep 0.01
	done
	record -N -p $started sleep 0.1
	assert_hottest "spin ($PWD/inside/spin)"
	assert_hot_line spin
}

@test "C++ names are demangled, and C names are not" {
	build c++ -x c++
	assert_found 'space::spin(long)'
	build gcc -DSPIN=t
	assert_found t
}

@test "Rust names, in both manglings" {
	HOME=$(getent passwd $EUID | cut -d: -f6) rustc -V || skip "there is no rustc"
	for flag in -g -Csymbol-mangling-version=v0; do
		HOME=$(getent passwd $EUID | cut -d: -f6) rustc -O $flag "$SOURCES/spin.rs" -o spin
		record -N ./spin
		assert_hottest "spin::space::turn ($PWD/spin)"
	done
}

# hot_address FILE: that of an instruction of the hot line, as objdump counts.
hot_address() {
	objdump -dl "$1" | awk -v line="spin.c:$HOT" 'index($1, line) { seen++ }
		seen && /^ *[0-9a-f]+:/ && /lea|mul|add/ { print "0x" substr($1, 1, length($1) - 1); exit }'
}

@test "a vmlinux that was moved at boot, by -k and in the usual places" {
	echo 'void _text(void) {}' >head.c
	gcc -O2 -g -DLIBRARY -fPIE -nostdlib -static -Wl,--build-id,-e_text,-Ttext=0xffffffff81000000 \
		head.c spin.c -o vmlinux
	id=$(build_id vmlinux) slide=0x1e00000
	text=$(printf %x $(($(address_of vmlinux _text) + slide)))
	synthesize "map $text 1000 $text $id [kernel.kallsyms]_text" \
		"sample $(printf %x $(($(hot_address vmlinux) + slide)))"
	assert_hot_line spin -k vmlinux
	for place in boot/vmlinux-9.9 usr/lib/debug/{boot/vmlinux-9.9,".build-id/${id:0:2}/${id:2}.debug"}; do
		install -D vmlinux "root/$place"
		assert_hottest "spin ([kernel.kallsyms])" --symfs root
		assert_hot_line spin --symfs root
		cp "$BIN/elsewhere" "root/$place"
		assert_hottest "[unknown] ([kernel.kallsyms])" --symfs root
	done
}

@test "packed modules have symbols, lines and code" {
	echo 'int first(int x) { return x + 1; }' >head.c
	gcc -O2 -g -gz -DLIBRARY -c head.c spin.c
	ld -r --build-id head.o spin.o -o my-spin.ko
	start=0xffffffffc0123000 folder=lib/modules/9.9
	mkdir -p $folder/kernel
	for packer in cat: xz:.xz zstd:.zst gzip:.gz; do
		file=kernel/my-spin.ko${packer#*:}
		"${packer%:*}" <my-spin.ko >"$folder/$file"
		echo "$file: kernel/other.ko" >$folder/modules.dep
		for path in "/$folder/$file" '[my_spin]'; do
			synthesize "map $start 1000 0 $(build_id my-spin.ko) $path" \
				"sample $(printf %x $((start + $(hot_address my-spin.ko))))"
			assert_hottest "spin ([my_spin])" --symfs .
			assert_hot_line spin --symfs .
			assert_contains "$output" '"ret'
		done
		truncate -s 300 "$folder/$file"
		assert_hottest "[unknown] ([my_spin])" --symfs .
	done
}

@test "BPF programs are named for as long as they are loaded" {
	at=ffffffffc0001000
	synthesize "map ffffffff81000000 1000 ffffffff81000000 1234 [kernel.kallsyms]_text" \
		"ksymbol $at 40 0 bpf_prog_one" "sample ffffffffc000103f" "sample ffffffffc0001040" \
		"ksymbol $at 40 1 bpf_prog_one" "sample $at" "ksymbol $at 80 0 bpf_prog_two" "sample $at"
	run_ok script -F ip,sym
	assert_equal "$(awk '{ print $2 }' <<<"$output" | xargs)" \
		"bpf_prog_one [unknown] [unknown] bpf_prog_two"
}
