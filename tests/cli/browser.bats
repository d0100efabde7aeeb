#!/usr/bin/env bats
# The browser, driven in a tmux of the test's own.

load helpers

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset NO_COLOR
	export LC_ALL=C.UTF-8
	GROUP="--tui -f -i '$DATA/group.data' --symfs '$DATA/symfs'"
	LOCKS="lock report --tui -f -i '$DATA/lockdep.data.gz'"
	mux new-session -d -x 80 -y 24 "PS1='ready$ ' bash --norc --noprofile"
	see 'ready$'
}

teardown() {
	mux kill-server
}

mux() {
	tmux -u -S socket -f /dev/null "$@"
}

press() {
	mux send-keys "$@"
}

# start ARGUMENTS [PREFIX]: types a perfline command at the shell.
start() {
	echo "echo \$\$ >pid; ${2:-} exec '$PERFLINE' $1" >script
	press 'bash script; echo "status $?"' Enter
}

eventually() {
	for _ in {1..200}; do
		"$@" && return
		sleep 0.05
	done
	fail "never true: $*" "$(mux capture-pane -p)"
}

shows() {
	[[ $(mux capture-pane -p) == *"$1"* ]]
}

lacks() {
	! shows "$1"
}

see() {
	eventually shows "$1"
}

# The cursor's row is the one in reverse video.
is_on() {
	mux capture-pane -p -e | grep -E $'\e\\[(0;)?7m' | grep -qF -- "$1"
}

cursor_on() {
	eventually is_on "$1"
}

has_arrow_keys() {
	[ "$(mux display -p '#{keypad_cursor_flag}')" = 1 ]
}

is_restored() {
	[ "$(mux display -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}')" = 010 ]
}

# Opens a report, with its binary already open, and then writes another program over that.
overwrite_while_browsing() {
	cc -O2 -g "$WORKLOADS/hotspots.c" -o program
	cc -O0 -g -pthread "$WORKLOADS/tally.c" -o other
	need_sampling
	"$PERFLINE" record -q "$@" -e cpu-clock:u -- ./program 2000
	start "report --tui -s symbol,srcline"
	cursor_on '[.] crunch'
	cat other >program
	press a
}

@test "a binary that is overwritten meanwhile is read from the cache" {
	overwrite_while_browsing
	see "x ^= x >> 31;"
	see "shr    \$0x1f,"
}

@test "without a copy in the cache, it is not read at all" {
	overwrite_while_browsing -N
	see "program: has changed"
}

@test "annotate: why there is no source text is in sight at once" {
	need_sampling
	mkdir a-folder-whose-name-is-long-enough-to-push-the-reason-off-the-screen
	cp "$WORKLOADS/hotspots.c" a-folder*
	cc -O0 -g a-folder*/hotspots.c -o program
	"$PERFLINE" record -q -N -e cpu-clock:u -- ./program 1000
	sed -i '1i /* EDITED */' a-folder*/hotspots.c
	start "annotate --tui -s crunch"
	see "/hotspots.c: has changed since program was built"
	press Down
	see "Tab next hot"
}

@test "report: a annotates at the hottest instruction, Tab goes on, and q leads back out" {
	start "report $GROUP"
	cursor_on '[.] crunch'
	press a
	cursor_on "movb   \$0x1,(%rdi)"
	press Tab
	cursor_on '93.62%'
	press q
	cursor_on '[.] crunch'
	press q
	see 'status 0'
	is_restored
}

@test "code: s hides the source, and a jump has an arrow that Enter follows" {
	start "annotate --group $GROUP crunch"
	see 'hotspots.c:22  for (int i'
	press s
	eventually lacks 'for (int i'
	press / j n e Enter
	cursor_on '└─↑ jne    1228 <+0x28>  <- likely cause'
	see '1228  ┌→  add'
	press Enter
	cursor_on '1228'
}

@test "lock: sorts, reverses, searches and opens" {
	start "$LOCKS"
	cursor_on rcu_read_lock
	press '>' '>' '>'
	see 'Sorted by contended'
	cursor_on mmap_lock
	press r
	see 'in reverse'
	eventually lacks 209.10
	press / n o n e s u c h Enter
	see 'Not found: nonesuch'
	press r Enter
	see 'lockdep.data.gz > &mm->mmap_lock'
}

@test "c2c: starts on the finding, which opens" {
	start "c2c report --tui -f -i '$DATA/sharing.data.gz' --symfs '$DATA/symfs'"
	cursor_on false-sharing
	press Enter
	see 'sharing.data.gz > traffic'
	see '|@@@@@@@@|########|........|'
	press Left
	cursor_on false-sharing
}

@test "help explains the columns and the keys" {
	start "annotate --group $GROUP"
	cursor_on crunch
	press '?'
	see 'the binary that it is in'
	press -l $'\e[99;9~' # no key that the terminal has, and not Esc
	press Down
	cursor_on 'its share of each event'
	press End
	see 'reverse the sort'
}

@test "a report is filtered, switches between callees and callers, and folds libraries" {
	start "report --tui -f -i '$DATA/polled.data.gz' --symfs '$DATA/symfs'"
	cursor_on cpu-clock
	press Enter
	see start_thread
	press l Enter
	see 'libraries folded) > cpu-clock'
	see '[.] update_table'
	lacks start_thread
	press f u p d a t e Enter
	see '1 of '
	press Enter
	see 'Callees'
	see '  work'
	press c
	see 'Callers'
	see 'the stack ends here'
}

@test "a lock's holder opens at its line of source" {
	start "lock report --tui -f -i '$DATA/polled.data.gz' --symfs '$DATA/symfs' -L table_lock"
	cursor_on table_lock
	press Enter ']' a
	see 'update_table in planted.c'
	cursor_on 'work(20);'
}

@test "--source-view opens at the hottest line of source" {
	start "annotate --group --source-view $GROUP crunch"
	see 'crunch in hotspots.c'
	cursor_on 'area[page * 4096] = 1;'
}

@test "text on a terminal fits it, and keeps what tells names apart" {
	local scope=a_namespace_with_a_long_name

	cp -r "$DATA/symfs" root
	chmod -R u+w root
	objcopy --redefine-sym "crunch=_ZN${#scope}${scope}${#scope}${scope}6Reader9readArrayEv" root/srv/hotspots
	run_ok report -f -i "$DATA/group.data" --symfs root -d hotspots
	assert_contains "$output" "$scope::$scope::Reader::readArray()"
	start "report --stdio --no-pager -q -f -i '$DATA/group.data' --symfs root -d hotspots"
	see '98.83%  [.] Reader::readArray()'
}

@test "it survives any size" {
	start "annotate --group $GROUP crunch"
	cursor_on movb
	for size in 1x1 7x2 20x3 200x60; do
		mux resize-window -x "${size%x*}" -y "${size#*x}"
		press NPage Right Tab Left End Home
	done
	mux resize-window -x 80 -y 24
	press / m o v a b s Enter
	cursor_on movabs
}

@test "the recording may come on stdin" {
	start "lock report --tui -i - < <(gzip -dc '$DATA/lockdep-pipe.data.gz')"
	see 'q quit'
	press q
	see 'status 0'
}

@test "heat is red, but not under NO_COLOR; the C locale gets ASCII arrows" {
	start "annotate --group $GROUP crunch"
	cursor_on movb
	assert_contains "$(mux capture-pane -p -e)" $'\e[31m'
	press Q
	see 'status 0'
	start "annotate --group $GROUP crunch" 'NO_COLOR=1 LC_ALL=C'
	see 'v jle'
	[[ ! $(mux capture-pane -p -e) =~ $'\e['[34][0-7]m ]]
}

@test "signals leave the terminal as it was" {
	for signal in INT TERM HUP USR1; do
		press clear Enter
		start "$LOCKS"
		see 'q quit'
		kill -"$signal" "$(<pid)"
		eventually is_restored
		eventually stty_is_cooked
	done
}

stty_is_cooked() {
	# The shell edits its own lines, so only a command that it starts sees the modes.
	press 'stty -a >modes' Enter
	grep -qs ' icanon .* echo ' modes && rm modes
}

@test "Ctrl-Z gives the terminal back, and fg takes it again" {
	start "$LOCKS"
	see 'q quit'
	press C-z
	see Stopped
	is_restored
	press fg Enter
	see 'q quit'
	eventually has_arrow_keys
	press Down
	cursor_on fs_reclaim
}

@test "a name with an escape sequence stays inert" {
	python3 -c 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read().replace(b"rcu_read_lock", b"\x1b[2J\xffead_lock"))' \
		< <(gzip -dc "$DATA/lockdep.data.gz") >odd.data
	start 'lock report --tui -i odd.data'
	see 'q quit'
	press / e a d _ l o c k Enter
	cursor_on '\x1b'
	press v
	see '\x1b[2J\xffead_lock'
}

@test "a terminal that can't be drawn on is an error" {
	start "$LOCKS" TERM=nonesuch
	see "can't draw on a terminal of type 'nonesuch'"
	see 'status 1'
}
