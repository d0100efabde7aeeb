#!/usr/bin/env bats
# A type's name means one thing in the whole program, so any headers can be used together.

load helpers

# repeated_types FOLDER...: prints each tag, typedef or map name that is defined more than once.
repeated_types() {
	find "$@" -name '*.[ch]' -exec sed -nE \
		-e 's/.*\b(struct|union|enum) (\w+) \{.*/\2/p' \
		-e 's/^DEFINE_MAP\((\w+),.*/\1\n\1_entry/p' \
		-e 's/^typedef VECTOR\(.*\) (\w+);.*/\1/p' \
		-e 's/^typedef [^(]*\(\*(\w+)\).*/\1/p' \
		-e 's/^typedef [^([{]*\b(\w+)( __attribute__.*|[([;].*)/\1/p' \
		-e 's/^\} (\w+_t);.*/\1/p' {} + | sort | uniq -d
}

@test "all headers can be included in one file, in either order" {
	local order flags
	cd "$ROOT"
	read -ra flags < <(pkg-config --cflags libdw libtraceevent jansson capstone ncursesw)
	for order in '' -r; do
		find util builtin -name '*.h' | sort $order | sed 's/.*/#include "&"/' |
			"${CC:-cc}" -std=gnu11 -D_GNU_SOURCE -Werror -fsyntax-only -I. -Iutil \
				"${flags[@]/#-I/-isystem}" -x c -
	done
}

@test "no type is defined twice" {
	run -0 repeated_types "$ROOT/util" "$ROOT/builtin"
	assert_equal "$output" ""
}

@test "a type that is defined twice is found" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' 'struct a {' 'DEFINE_MAP(b, u32, bool);' 'typedef VECTOR(struct a) c;' \
		'typedef void d(int x);' 'struct once {' 'struct a *use;' >one.h
	printf '%s\n' 'static const enum a {' 'union b {' 'typedef u64 c;' 'struct d {' \
		'struct once;' >two.c
	run -0 repeated_types .
	assert_equal "${lines[*]}" "a b c d"
}
