#!/usr/bin/env bats
# The manual, held against the program, and as man shows it.

load helpers

PAGES=$ROOT/Documentation

# names_of [COMMAND]: the commands, or the subcommands of one.
names_of() {
	"$PERFLINE" help "$@" | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }'
}

commands() {
	names_of | grep -vx -e help -e version
}

# A flag and its negation are one option.
extract_options() {
	grep -oP '(?<![\w-])--?[A-Za-z][\w-]*' | sed 's/^--no-/--/' | sort -u
}

# offered COMMAND [SUBCOMMAND]
offered() {
	"$PERFLINE" "$@" -h | grep -oP '^  (-\w(, --[\w-]+)?|    --[\w-]+)' | extract_options
}

# documented PAGE...: the options in the first column of the tables under OPTIONS.
documented() {
	(cd "$PAGES" && awk -F'|' '/^## / { on = $0 == "## OPTIONS" } on && /^\| `-/ { print $2 }' "$@") |
		extract_options
}

@test "every option of -h is on its command's page, or on that of all commands" {
	for command in $(commands); do
		for subcommand in "" $(names_of "$command"); do
			pages=(perfline.md "perfline-$command.md")
			case $subcommand in record | script) pages+=("perfline-$subcommand.md") ;; esac
			options=$(offered "$command" ${subcommand:+"$subcommand"})
			assert_contains "$options" --help
			missing=$(comm -23 <(echo "$options") <(documented "${pages[@]}"))
			[ ! "$missing" ] || fail "$command $subcommand: not in the manual:" "$missing"
		done
	done
}

@test "every option on a page is in -h" {
	for command in $(commands); do
		options=$(for subcommand in "" $(names_of "$command"); do
			offered "$command" ${subcommand:+"$subcommand"}
		done | sort -u)
		stale=$(comm -13 <(echo "$options") <(documented "perfline-$command.md"))
		[ ! "$stale" ] || fail "perfline-$command.md: not in -h:" "$stale"
	done
	assert_equal "$(comm -13 <(offered report) <(documented perfline.md))" ""
}

@test "the commands' pages have one form" {
	for command in $(commands); do
		page=$PAGES/perfline-$command.md
		assert_equal "$(head -n 1 "$page")" "# perfline-$command(1)"
		[[ $(sed -n 's/^## //p' "$page" | paste -sd,) == \
			NAME,SYNOPSIS,DESCRIPTION,OPTIONS,*"DIFFERENCES FROM UPSTREAM,SEE ALSO" ]] || fail "$page"
	done
}

@test "the README lists every page, and links lead to files" {
	for page in "$PAGES"/*.md; do
		grep -qF "(Documentation/${page##*/})" "$ROOT/README.md" || fail "not in the README: $page"
	done
	for page in "$ROOT/README.md" "$PAGES"/*.md; do
		while read -r target; do
			[ -e "${page%/*}/$target" ] || fail "$page: no $target"
		done < <(grep -oP '\]\(\K(?!https?:)[^)#]+' "$page")
	done
}

@test "man shows every page in ASCII without a warning, and with all its options" {
	cd "$BATS_TEST_TMPDIR"
	make -s -C "$ROOT" O="$PWD" man >/dev/null
	for page in man/man?/*; do
		run --separate-stderr env LC_ALL=C MANWIDTH=100 man --warnings -l "$page"
		assert_equal "$page: $status $stderr" "$page: 0 "
		[[ $output != *'|---'* && $output != *'.md)'* ]] || fail "$page has Markdown left in it"
	done
	for command in $(commands); do
		assert_equal "$(comm -23 <(documented "perfline-$command.md") \
			<(LC_ALL=C man -l "man/man1/perfline-$command.1" | extract_options))" ""
	done
}
