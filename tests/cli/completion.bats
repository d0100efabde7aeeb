#!/usr/bin/env bats
# Completion: the answers of --complete, and what bash and zsh make of them.

load helpers

setup() {
	mkdir -p "$BATS_TEST_TMPDIR"/{bin,work/some-folder}
	ln -s "$PERFLINE" "$BATS_TEST_TMPDIR/bin/perfline"
	PATH=$BATS_TEST_TMPDIR/bin:$PATH
	cd "$BATS_TEST_TMPDIR/work" || return
	touch "some file.data"
}

# answers EXPECTED WORD...: the answer, without its help and on one line.
answers() {
	run_ok --complete "${@:2}"
	assert_equal "$(cut -f1 <<<"$output" | paste -sd' ')" "$1"
}

# completes SHELL TYPED EXPECTED: the line that an interactive shell has after TYPED and a tab.
completes() {
	local start
	case $1 in
	bash) start="source '$ROOT/completion/perfline.bash'" ;;
	zsh) start="fpath+=('$ROOT/completion'); autoload compinit; compinit -uD" ;;
	esac
	assert_equal "$(python3 "$WORKLOADS/press-tab.py" "$1" "$start" "$2")" "$3"
}

completes_all() {
	completes "$1" "perfline ann" "perfline annotate"
	completes "$1" "perfline lock -i x con" "perfline lock -i x contention"
	completes "$1" "perfline record -e cycles:u --phys" "perfline record -e cycles:u --phys-data"
	completes "$1" "perfline report --input=some\\ f" "perfline report --input=some\\ file.data"
	completes "$1" "perfline report --symfs so" "perfline report --symfs some-folder"
	completes "$1" "perfline lock report -E so" "perfline lock report -E so"
}

@test "commands and subcommands" {
	answers "words record refcnt report" re
	answers "words record report" c2c ""
	answers "words contention" help lock c
	answers "words info" lock --input report i
	answers nothing lock nonsense ""
	answers files some-plug-in ""
}

@test "options are those of -h, with a parent's and without the refused" {
	run_ok --complete lock contention --
	assert_equal "$(tail -n +2 <<<"$output" | cut -f1)" \
		"$("$PERFLINE" lock contention -h | grep -oP '^  (-\w,|   ) \K--[\w-]+')"
	answers "words --lock-addr --lock-filter --lock-owner --lock-cgroup" lock con --lock
}

@test "a value is completed by its kind" {
	answers files report -i ""
	answers files report -fi ""
	answers files report --input=a
	answers folders report --symfs ""
	answers nothing report --sort ""
	answers "words --stats" report -ifile --stat
	answers "words --phys-data" record -z --phys
}

@test "a workload's words are not perfline's" {
	answers programs record -g ""
	answers programs lock record -- ""
	answers files record ls --
}

@test "a tab in bash" {
	completes_all bash
}

@test "a tab in zsh" {
	completes_all zsh
}
