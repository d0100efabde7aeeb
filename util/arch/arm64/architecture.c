// SPDX-License-Identifier: GPL-2.0-only
#include "arch/architecture.h"

#include <elf.h>

#include "arch/arm64/effects.h"

/* It knows only cbz, cbnz, tbz and tbnz, which test a register themselves. */
static enum branch_outcome run_to_branch(const struct machine_code *code,
					 struct register_values *registers)
{
	if (code->bytes.length < ARM64_INSTRUCTION_SIZE)
		return BRANCH_UNKNOWN;

	const u8 *bytes = (const u8 *)code->bytes.bytes;
	u32 word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (u32)bytes[3] << 24;
	u32 number = word & 31, is_wide = word >> 31;
	bool tests_one_bit = word >> 25 & 1, wants_nonzero = word >> 24 & 1;
	u64 mask = is_wide ? UINT64_MAX : UINT32_MAX;

	if ((word & 0x7c000000) != 0x34000000 || number == SP || !(registers->known >> number & 1))
		return BRANCH_UNKNOWN;
	if (tests_one_bit)
		mask = 1ULL << (is_wide << 5 | (word >> 19 & 31));
	return (bool)(registers->general[number] & mask) == wants_nonzero ? BRANCH_TAKEN
									  : BRANCH_NOT_TAKEN;
}

/* clang-format off */
static const struct numbered_call calls[] = {
	{ 4, "io_getevents" }, { 22, "epoll_pwait" }, { 25, "fcntl" }, { 32, "flock" },
	{ 63, "read" }, { 64, "write" }, { 65, "readv" }, { 66, "writev" }, { 72, "pselect6" },
	{ 73, "ppoll" }, { 82, "fsync" }, { 83, "fdatasync" }, { 95, "waitid" }, { 98, "futex" },
	{ 101, "nanosleep" }, { 115, "clock_nanosleep" }, { 133, "rt_sigsuspend" },
	{ 137, "rt_sigtimedwait" }, { 192, "semtimedop" }, { 193, "semop" }, { 202, "accept" },
	{ 203, "connect" }, { 206, "sendto" }, { 207, "recvfrom" }, { 211, "sendmsg" },
	{ 212, "recvmsg" }, { 214, "brk" }, { 215, "munmap" }, { 216, "mremap" },
	{ 220, "clone" }, { 222, "mmap" }, { 226, "mprotect" }, { 227, "msync" },
	{ 233, "madvise" }, { 242, "accept4" }, { 260, "wait4" }, { 426, "io_uring_enter" },
	{ 435, "clone3" }, { 441, "epoll_pwait2" }, { 449, "futex_waitv" }, { 455, "futex_wait" },
	{ 0 },
};

const struct architecture architecture__arm64 = {
	.machine = EM_AARCH64,
	.word_size = 8,
	.address_mask = (1ULL << 48) - 1,

	.register_count = PC,
	.stack_pointer = SP,
	.frame_pointer = X29,
	.program_counter = PC,
	.perf_numbers = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
			  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
	.perf_names = { "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
			"x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22",
			"x23", "x24", "x25", "x26", "x27", "x28", "x29", "lr", "sp", "pc" },

	.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.argument_count = 8,
	.result = 0,
	.call_clobbered = ((1U << 19) - 1) | 1U << X30,
	.link_register = X30,
	.call_lengths = { ARM64_INSTRUCTION_SIZE },

	.system_call_arguments = { 0, 1, 2, 3 },
	.blocking_calls = calls,

	.decode = arm64__decode_effects,
	.run_to_branch = run_to_branch,
	.decodes_data_flow = true,
};
/* clang-format on */
