// SPDX-License-Identifier: GPL-2.0-only
/*
 * Frames with known layouts, for x86-64, i386 and arm64. It is never run: unwinder_test.c makes up
 * its stacks. Every frame is described in words from its stack pointer.
 */
#if defined(__aarch64__)
#define WORD 8
#define SP 31
#define FP 29
#define LINK 30
#define KEPT 19
#define CALL bl
#define JUMP b
#define JUMP_IF b.eq
#define IMPORTED imported
#elif defined(__x86_64__)
#define WORD 8
#define SP 7
#define FP 6
#define LINK 16
#define KEPT 3
#else
#define WORD 4
#define SP 4
#define FP 5
#define LINK 8
#define KEPT 3
#endif

#ifndef CALL
#define CALL call
#define JUMP jmp
#define JUMP_IF je
#define IMPORTED imported@PLT
#endif

#ifdef DEBUG_FRAME
	.cfi_sections .debug_frame
#endif

.macro begin name
	.type \name, %function
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

	.text

/* 0: the caller's KEPT; 1: the return address, which arm64 signs. */
begin leaf
#ifdef __aarch64__
	.cfi_negate_ra_state
#endif
	.cfi_def_cfa SP, 2 * WORD
	.cfi_offset KEPT, -2 * WORD
	.cfi_offset LINK, -WORD
	nop
	nop
end leaf

begin decoy
	ret
end decoy

begin second_hop
	JUMP_IF decoy
	JUMP_IF first_hop
	JUMP leaf
end second_hop

begin first_hop
	JUMP second_hop
end first_hop

/* KEPT points at the address of the frame's end, before which lies the return address. */
begin realigned
	.cfi_escape 0x0f, 3, 0x70 + KEPT, 0, 0x06
	.cfi_offset LINK, -WORD
	CALL first_hop
end realigned

/* 0: where the signal struck; 1: the stack pointer there. */
begin trampoline
	.cfi_signal_frame
	.cfi_escape 0x0f, 3, 0x70 + SP, WORD, 0x06
	.cfi_escape 0x10, LINK, 2, 0x70 + SP, 0
	nop
	nop
end trampoline

/* It has a frame pointer, and no rules. */
	.type bare, %function
bare:
	nop
	nop
	.size bare, . - bare

begin outermost
	.cfi_def_cfa SP, WORD
	.cfi_undefined LINK
	CALL IMPORTED
end outermost
