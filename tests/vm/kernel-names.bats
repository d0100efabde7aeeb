#!/usr/bin/env bats
# The names that the kernel's locks get from a stock kernel's events, against those of LOCKDEP.

# The helpers move HOME, but the guest's kernel is kept in the real one.
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
load ../cli/helpers

@test "90% of the kernel's wait time has LOCKDEP's name, and at most 1% another" {
	PERFLINE=$PERFLINE "$ROOT/tools/check-kernel-names" --verbose mmap write pipe futex folder
}
