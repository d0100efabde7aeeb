#!/usr/bin/env bats
# Threads, symbols and source lines with hostile names stay plain text in every stream.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	# Names are replaced by others of the same length, so that the files stay well-formed.
	python3 - "$DATA" <<-'END'
		import gzip, os, shutil, sys
		data = sys.argv[1]
		shutil.copytree(data + "/symfs", "symfs")

		def rewrite(source, target, names):
		    text = (gzip.open if source.endswith(".gz") else open)(source, "rb").read()
		    for old, new in names.items():
		        assert old in text and len(old) == len(new), (source, old)
		        text = text.replace(old, new)
		    open(target, "wb").write(text)

		rewrite(data + "/group.data", "profile", {b"\0hotspots\0": b"\0=1+1\033[m\xff\0"})
		rewrite(data + "/sharing.data.gz", "sharing", {b"\0sharing\0": b"\0=1;\033[m\xff\0"})
		rewrite(data + "/c2c-synthetic.data.gz", "memory", {b"worker\0": b"=;\033[m\xff\0"})
		rewrite(data + "/contention.data.gz", "locks", {b"churn\0": b"=\033[m\xff\0"})
		rewrite("symfs/srv/hotspots", "symfs/srv/hotspots", {b"crunch\0": b"=;\033[m\xff\0"})
		rewrite("symfs/srv/sharing", "symfs/srv/sharing", {b"traffic\0": b"=1;\033[m\xff\0"})
		hostile = b"=1+1;</script><img/onerror=x>\033[m\xff"
		with open("kallsyms", "wb") as out:
		    for line in gzip.open(data + "/kallsyms.gz"):
		        address, kind, name = line.split()[:3]
		        is_caller = name.startswith((b"do_", b"vm_", b"__x64"))
		        out.write(b" ".join([address, kind, hostile if is_caller else name]) + b"\n")
		for folder, _, files in os.walk("symfs"):
		    for path in (folder + "/" + name for name in files if name.endswith(".c")):
		        lines = open(path, "rb").readlines()
		        open(path, "wb").writelines(hostile + line for line in lines)
	END
}

# assert_inert FORMAT ARGUMENT...: the hostile name is there, and can do nothing.
assert_inert() {
	cd "$BATS_FILE_TMPDIR" || return
	"$PERFLINE" "${@:2}" "$1" --symfs symfs --kallsyms kallsyms >"$BATS_TEST_TMPDIR/out" \
		2>"$BATS_TEST_TMPDIR/err"
	python3 - "$1" "$BATS_TEST_TMPDIR"/{out,err} <<-'END' || fail "in: $*"
		import csv, json, re, sys
		format, out, err = sys.argv[1], *(open(path, "rb").read().decode() for path in sys.argv[2:])
		assert not re.search("[\0-\x08\x0b-\x1f\x7f-\x9f]", out + err)
		assert "x1b[m" in out
		if format == "--json":
		    json.loads(out)
		if format in ("--csv", "-x,"):
		    for row in csv.reader(out.splitlines(), skipinitialspace=True):
		        assert not any(cell.startswith(("=", "+", "@")) for cell in row), row
		if format == "--folded":
		    assert all(re.fullmatch(r".+ \d+", line) for line in out.splitlines())
		    assert not re.search(r";(\\x1b|</script>)", out)
	END
}

@test "report" {
	for format in --stdio --json --csv --folded; do
		assert_inert $format report -i profile
	done
}

@test "annotate" {
	for format in --stdio --stdio2 --source-view --json --csv; do
		assert_inert $format annotate -i profile -d hotspots
	done
}

@test "c2c" {
	for format in --stdio --json --csv; do
		assert_inert $format c2c report -i memory
		assert_inert $format c2c report -i sharing
	done
}

@test "lock" {
	for format in --stdio --json --csv --folded "-x,"; do
		assert_inert "$format" lock contention -i locks
		assert_inert "$format" lock contention -t -i locks
	done
}

@test "lock's lists of threads" {
	for format in --stdio --json --csv; do
		assert_inert $format lock info -i locks
		assert_inert $format lock report -t -i locks
	done
}

@test "script" {
	for format in --stdio --json --csv; do
		assert_inert $format script -i profile
		assert_inert $format lock script -i locks
	done
}
