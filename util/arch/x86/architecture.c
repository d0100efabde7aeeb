// SPDX-License-Identifier: GPL-2.0-only
#include "arch/architecture.h"

#include <elf.h>

#include "arch/x86/branch.h"
#include "arch/x86/effects.h"

/* clang-format off */
static const struct numbered_call calls_64[] = {
	{ 0, "read" }, { 1, "write" }, { 7, "poll" }, { 9, "mmap" }, { 10, "mprotect" },
	{ 11, "munmap" }, { 12, "brk" }, { 19, "readv" }, { 20, "writev" }, { 23, "select" },
	{ 25, "mremap" }, { 26, "msync" }, { 28, "madvise" }, { 34, "pause" },
	{ 35, "nanosleep" }, { 42, "connect" }, { 43, "accept" }, { 44, "sendto" },
	{ 45, "recvfrom" }, { 46, "sendmsg" }, { 47, "recvmsg" }, { 56, "clone" },
	{ 58, "vfork" }, { 61, "wait4" }, { 65, "semop" }, { 72, "fcntl" }, { 73, "flock" },
	{ 74, "fsync" }, { 75, "fdatasync" }, { 128, "rt_sigtimedwait" },
	{ 130, "rt_sigsuspend" }, { 202, "futex" }, { 208, "io_getevents" },
	{ 220, "semtimedop" }, { 230, "clock_nanosleep" }, { 232, "epoll_wait" },
	{ 247, "waitid" }, { 270, "pselect6" }, { 271, "ppoll" }, { 281, "epoll_pwait" },
	{ 288, "accept4" }, { 426, "io_uring_enter" }, { 435, "clone3" }, { 441, "epoll_pwait2" },
	{ 449, "futex_waitv" }, { 455, "futex_wait" }, { 0 },
};

static const struct numbered_call calls_32[] = {
	{ 3, "read" }, { 4, "write" }, { 7, "wait4" }, { 29, "pause" }, { 45, "brk" },
	{ 55, "fcntl" }, { 82, "select" }, { 90, "mmap" }, { 91, "munmap" }, { 114, "wait4" },
	{ 118, "fsync" }, { 120, "clone" }, { 125, "mprotect" }, { 142, "select" },
	{ 143, "flock" }, { 144, "msync" }, { 145, "readv" }, { 146, "writev" },
	{ 148, "fdatasync" }, { 162, "nanosleep" }, { 163, "mremap" }, { 168, "poll" },
	{ 177, "rt_sigtimedwait" }, { 179, "rt_sigsuspend" }, { 190, "vfork" }, { 192, "mmap" },
	{ 219, "madvise" }, { 221, "fcntl" }, { 240, "futex" }, { 247, "io_getevents" },
	{ 256, "epoll_wait" }, { 267, "clock_nanosleep" }, { 284, "waitid" }, { 308, "pselect6" },
	{ 309, "ppoll" }, { 319, "epoll_pwait" }, { 362, "connect" }, { 364, "accept4" },
	{ 369, "sendto" }, { 370, "sendmsg" }, { 371, "recvfrom" }, { 372, "recvmsg" },
	{ 407, "clock_nanosleep" }, { 413, "pselect6" }, { 414, "ppoll" }, { 420, "semtimedop" },
	{ 421, "rt_sigtimedwait" }, { 422, "futex" }, { 426, "io_uring_enter" },
	{ 435, "clone3" }, { 441, "epoll_pwait2" }, { 449, "futex_waitv" }, { 455, "futex_wait" },
	{ 0 },
};

const struct architecture architecture__x86_64 = {
	.machine = EM_X86_64,
	.word_size = 8,
	.address_mask = UINT64_MAX,

	.register_count = RIP,
	.stack_pointer = RSP,
	.frame_pointer = RBP,
	.program_counter = RIP,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.perf_names = { "ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip", "flags", "cs", "ss",
			[16] = "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15" },

	.arguments = { RDI, RSI, RDX, RCX, R8, R9 },
	.argument_count = 6,
	.result = RAX,
	.call_clobbered = 1 << RAX | 1 << RDX | 1 << RCX | 1 << RSI | 1 << RDI |
			  1 << R8 | 1 << R9 | 1 << R10 | 1 << R11,
	.pushed_by_call = 8,
	.call_lengths = { 5, 6 }, /* call TARGET, and call *SLOT(%rip) */

	.system_call_arguments = { RDI, RSI, RDX, R10 },
	.blocking_calls = calls_64,

	.decode = x86__decode_effects,
	.is_taken = x86__is_taken,
	.perf_flags = 9,
	.run_to_branch = x86__run_to_branch,
	.decodes_data_flow = true,
};
/* clang-format on */

/* It has what is needed to walk a stack, and to read a system call. */
const struct architecture architecture__x86_32 = {
	.machine = EM_386,
	.word_size = 4,
	.address_mask = UINT32_MAX,
	.register_count = 8,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.program_counter = 8,
	.perf_numbers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
	.call_lengths = { 5 },
	.system_call_arguments = { 3, 1, 2, 6 }, /* ebx, ecx, edx and esi */
	.blocking_calls = calls_32,
	.vdso_entry_words = 3, /* ecx, edx, and last ebp */
	.decode = x86__decode_effects,
};
