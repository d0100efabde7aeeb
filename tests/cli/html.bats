#!/usr/bin/env bats
# The pages, in headless Chromium. Any console message, dialog or request fails browse-page.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# browse STEP...: on page.html; what the steps print is in ${lines[@]}.
browse() {
	run "$BATS_TEST_DIRNAME/browse-page" page.html "$@"
	[ "$status" = 0 ] || fail "$output"
}

lock_page() {
	gzip -dc "$DATA/kallsyms.gz" >kallsyms
	run_ok lock contention -f -i "$DATA/contention.data.gz" --kallsyms kallsyms --html page.html
}

@test "a table opens, sorts and is searched" {
	local rows='main > :first-child > .scroll > table > tbody > .row'

	lock_page
	browse "text $rows > :nth-child(7)" "text .detail h3" "click .toggle" "count main > :first-child .detail" \
		"key Enter" "count main > :first-child .detail" "key Enter" \
		"click th button" "text $rows > .count" "key Enter" "text $rows > .count" \
		"key /" "type PIPE_W" "count $rows" "text $rows > :nth-child(7)"
	assert_equal "${lines[*]}" "__vm_munmap+0x62 Who waited 0 1 1,600 1 1 pipe_write+0x3d"
}

@test "a page has no address of the kernel's, and still tells its locks apart" {
	local report

	for report in "lock report" "lock contention -l" "report --kallsyms /dev/null"; do
		# shellcheck disable=SC2086 # a command and its options
		run_ok $report -f -i "$DATA/contention.data.gz" --html page.html
		assert_equal "$report: $(grep -oE 'ff11[0-9a-f]{12}|ffffffff8[0-9a-f]{7}' page.html | head -n 1)" "$report: "
	done
	run_ok lock report -f -i "$DATA/contention.data.gz" --html page.html
	browse "eval new Set(page.sections[0].rows.map(row => row.cells[0])).size"
	assert_equal "$output" "$("$PERFLINE" lock report -qf -i "$DATA/contention.data.gz" --json | jq '[.locks[].name] | unique | length')"
}

@test "a flame graph has the total wait, zooms and is searched" {
	local width="eval document.activeElement.style.width"

	lock_page
	browse "text .status" "click .frame" "key ArrowDown" "key ArrowDown" "$width" "key Enter" "$width" \
		"count .ancestor" "key Escape" "count .ancestor" \
		"click .flame input" "type pipe_write" "text .match" "text .status"
	assert_contains "${lines[0]}" "all: 3.70 s, 100.00%"
	[[ ${lines[1]} == [89]?.*% ]]
	assert_equal "${lines[*]:2:4}" "100% 2 0 pipe_write"
	assert_contains "${lines[6]}" "Matched: 83.95 ms"
}

@test "a cache line shows its members and threads, and leads to the code" {
	run_ok c2c report -f -i "$DATA/sharing.data.gz" --symfs "$DATA/symfs" --html page.html
	browse "eval [...document.querySelectorAll('.members .use')].map(use => use.title).join()" \
		"count .thread .write" "click .detail .rest .link" "text dialog .source .chosen .place" \
		"key Escape" "count dialog[open]"
	assert_equal "${lines[*]}" "rx: bytes 0 to 7, atomic,tx: bytes 8 to 15, atomic 2 38 0"
}

@test "source and instructions have a heat column an event, and mark each other" {
	run_ok annotate -f --group -i "$DATA/group.data" --symfs "$DATA/symfs" --html page.html crunch
	browse "text .source .chosen" "text .code .chosen .place" \
		"click .source .chosen .place" "key ArrowDown" "key ArrowDown" "text .source .chosen .heat" \
		"eval [...document.querySelectorAll('.code .chosen')].some(row => row.textContent.includes('0x1228'))" \
		"click .code .link" "text .code .chosen .place"
	assert_equal "${lines[0]}" "6.28100.0021        area[page * 4096] = 1; /* FAULTS */"
	assert_equal "${lines[*]:1}" "0x121f 93.62 True 0x125d"
}

@test "the page follows the system's scheme, and fits a narrow window" {
	local paper="eval getComputedStyle(document.body).backgroundColor"

	lock_page
	browse "scheme light" "$paper" "scheme dark" "$paper" "click header .link:last-child" "$paper" "eval location.hash" \
		"size 400x700" "eval document.documentElement.scrollWidth"
	assert_equal "${lines[*]}" "rgb(245, 246, 248) rgb(17, 20, 24) rgb(245, 246, 248) #light 400"
}

@test "the page says what it left out" {
	local locks

	run_ok lock report -f -i "$DATA/lockdep.data.gz" --json
	locks=$(jq '.locks | length' <<<"$output")
	run_ok lock report -f -i "$DATA/lockdep.data.gz" --html page.html
	browse "text main > section > .note"
	assert_equal "${output//,/}" "Left out to keep the page small: what lies behind $((locks - 200)) of the rows here."
}

@test "a page opens with its recording and its conclusion, and labels callers and callees" {
	run_ok report -f -i "$DATA/polled.data.gz" --symfs "$DATA/symfs" --html page.html
	browse "text .recording dd" "text main > :first-child" "text .detail h3" "text .detail th[aria-sort]" \
		"click .detail .toggle" "eval [...document.querySelectorAll('.detail .detail h3')].map(h => h.textContent).join()" \
		"text .flame .legend" "text .frame.own"
	assert_contains "${lines[0]}" "perfline lock record"
	[[ ${lines[1]} == "work has the most time of its own: "9?.?"% of cpu-clock:uI." ]]
	assert_equal "$(printf '%s|' "${lines[@]:2}")" "Most time of their own|Self|Callees,Callers|own codelibrary|update_table|"
}

@test "libraries fold, and a search of frames passes over the thread's name" {
	run_ok report -f -i "$DATA/polled.data.gz" --symfs "$DATA/symfs" --html page.html
	browse "click .flame input" "type planted" "text .flame .status" \
		"click header .link" "count .frame.library" "text .frame.own"
	assert_equal "${lines[*]}" "Matched: 0 ns, 0.00% 0 update_table"
}

@test "a search finds what is on the screen, and more rows take the focus" {
	run_ok report -f -i "$DATA/group.data" --symfs "$DATA/symfs" --html page.html
	browse "count .detail .rest .link" "click .more .link" "eval document.activeElement.closest('tr').rowIndex" \
		"click .detail input" "type 26.37% " "count .detail .row"
	assert_equal "${lines[*]}" "1 16 1"
}

@test "the page is the same for any number of threads" {
	run_ok report -f -j1 -i "$DATA/contention.data.gz" --html one.html
	run_ok report -f -j5 -i "$DATA/contention.data.gz" --html five.html
	cmp one.html five.html
}

@test "hostile names of a thread, a symbol and a source line stay text" {
	local name=$'</script><img src=x onerror=alert(1)><!--<script>\e[31m\xff'
	local shown='</script><img src=x onerror=alert(1)><!--<script>\x1b[31m\xff'
	local steps=("count img" "count script" "text main")

	cp -r "$DATA/symfs" root
	chmod -R u+w root
	objcopy --redefine-sym "crunch=$name" root/srv/hotspots
	find root -name hotspots.c -exec env LC_ALL=C sed -i "s|FAULTS|line$name|" {} +
	LC_ALL=C sed 's|\([^/]\)hotspots\x00\{8\}|\1</script><img>\xff\x00|g' "$DATA/group.data" >hostile.data

	run_ok annotate --group -i hostile.data --symfs root --html page.html
	browse "${steps[@]}"
	assert_equal "${lines[*]:0:2}" "0 2"
	assert_contains "$output" '</script><img src=x onerror=alert(...)>'
	browse "eval document.querySelector('td[title^=\"</script\"]').title"
	assert_equal "$output" "$shown"
	browse "text main"
	assert_contains "$output" "/* line${shown%'\xff'}ÿ */" # source that isn't UTF-8 is read as Latin-1

	run_ok report -i hostile.data --symfs root --html page.html
	browse "${steps[@]}" "eval [...document.querySelectorAll('.frame')].map(frame => (frame.focus(), frame.title)).join()"
	assert_equal "${lines[*]:0:2}" "0 2"
	assert_contains "${lines[2]}" '</script><img>\xff'
	assert_contains "${lines[3]}" "$shown"
}
