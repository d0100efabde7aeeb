#!/usr/bin/env bats
# c2c on the kernel's own data, which takes a vmlinux: `make test-vm`.

# The helpers move HOME, but the guest's kernel is kept in the real one.
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
load ../cli/helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PERFLINE" .
	cc -O2 -g -pthread "$WORKLOADS/sharing/descriptors.c" -o descriptors
	# shellcheck disable=SC2016 # the guest expands it
	"$ROOT/tools/lockdep-vm" 'echo "$VMLINUX" >vmlinux
		echo 0 >/proc/sys/kernel/lock_stat
		HOME=/srv ./perfline c2c record -F 1000 -o one.data -- ./descriptors
		HOME=/srv ./perfline c2c record -F 1000 -o two.data -- ./descriptors apart'
}

setup() {
	HOME=$BATS_FILE_TMPDIR
	cd "$HOME" || return
}

@test "threads that use one descriptor share its count in the kernel" {
	run_ok c2c report --json -k "$(<vmlinux)" -i one.data
	assert_json '.findings[0] | [.verdict, .object, .cause, (.members | index("f_count") != null)]' \
		'["true-sharing","struct file","kernel-object",true]'
}

@test "threads with a descriptor each do not" {
	run_ok c2c report --json -k "$(<vmlinux)" -i two.data
	assert_json '[.coverage_percent > 50, (.findings | map(select(.object == "struct file")))]' '[true,[]]'
}

@test "without the vmlinux, the report says that it could not tell" {
	run_ok c2c report --json -i one.data
	assert_json '[.outcome, (.conclusion | any(test("vmlinux")))]' '["inconclusive",true]'
}
