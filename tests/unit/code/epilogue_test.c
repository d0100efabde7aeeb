// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each example is unwound from its mark `at`. A layout is spelled as the caller's stack pointer,
 * the return address and the saved frame pointer, with "-" for one that stays in its register.
 */
#include "code/epilogue.h"

#include "base/strbuf.h"
#include "code/function.h"
#include "tests/unit/support/assembled.h"
#include "tests/unit/support/unit.h"

static void spell(struct strbuf *text, const struct architecture *architecture,
		  struct frame_position position)
{
	const char *base = position.base == architecture->stack_pointer	  ? "sp"
			   : position.base == architecture->frame_pointer ? "fp"
									  : "other";

	if (text->length)
		strbuf__printf(text, " ");
	if (position.is_known)
		strbuf__printf(text, "%s%+" PRId64, base, (s64)position.offset);
	else
		strbuf__printf(text, "-");
}

/* @expected is "" if there is no layout to be found. */
static void expect(const char *target, const char *source, const char *expected)
{
	AUTO_STRBUF found = { 0 };
	struct frame_layout layout;
	struct assembled code;

	assembled__init(&code, target, source);
	if (epilogue__find_layout(&code.binary, assembled__mark(&code, "at"), &layout)) {
		const struct architecture *architecture =
			architecture__of_machine(code.binary.machine);

		spell(&found, architecture, layout.caller_stack);
		spell(&found, architecture, layout.return_address);
		spell(&found, architecture, layout.saved_frame_pointer);
	}
	assembled__exit(&code);
	assert_string_equal(strbuf__text(&found), expected);
}

TEST(a_leaf_has_only_its_return_address)
{
	expect(X86_64, "syscall; mark at; ret", "sp+8 sp+0 -");
	expect(ARM64, "svc 0; mark at; ret", "sp+0 - -");
}

TEST(what_is_popped_on_the_way_is_added_up)
{
	expect(X86_64, "mark at; add $24,%rsp; pop %rbx; pop %rbp; pop %r12; ret",
	       "sp+56 sp+48 sp+32");
	expect(X86_64, "mark at; push %rax; call *%rcx; pop %rax; pop %rbx; ret", "sp+16 sp+8 -");
	expect(ARM64, "mark at; ldp x29,x30,[sp],48; ret", "sp+48 sp+8 sp+0");
	expect(ARM64, "mark at; ldr x30,[sp,16]; add sp,sp,32; ret", "sp+32 sp+16 -");
}

TEST(a_frame_of_unknown_size_is_left_through_the_frame_pointer)
{
	expect(X86_64, "mark at; leave; ret", "fp+16 fp+8 fp+0");
	expect(X86_64, "mark at; sub %rax,%rsp; lea -8(%rbp),%rsp; pop %rbx; pop %rbp; ret",
	       "fp+16 fp+8 fp+0");
	expect(ARM64, "mark at; mov sp,x29; ldp x29,x30,[sp],16; ret", "fp+16 fp+8 fp+0");
}

TEST(jumps_are_followed_out_of_loops_and_past_dead_ends)
{
	expect(X86_64, "1: pop %rbx; ret; mark at; jmp 1b", "sp+16 sp+8 -");
	expect(X86_64, "1: mark at; test %eax,%eax; je 2f; jmp 1b; 2: pop %rbx; ret",
	       "sp+16 sp+8 -");
	expect(X86_64, "mark at; je 1f; ud2; ret; 1: pop %rbx; ret", "sp+16 sp+8 -");
}

TEST(a_return_is_found_after_a_long_stretch_of_code)
{
	expect(X86_64, "mark at; .rept 300; add $8,%rsp; .endr; ret", "sp+2408 sp+2400 -");
}

TEST(nothing_is_guessed_without_a_return_or_a_known_stack_pointer)
{
	expect(X86_64, "1: mark at; nop; jmp 1b; ret", "");
	expect(X86_64, "mark at; jmp *%rax; ret", "");
	expect(X86_64, "mark at; add %rax,%rsp; ret", "");
	expect(X86_64, "mark at; mov (%rdi),%rsp; ret", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_leaf_has_only_its_return_address),
		cmocka_unit_test(what_is_popped_on_the_way_is_added_up),
		cmocka_unit_test(a_frame_of_unknown_size_is_left_through_the_frame_pointer),
		cmocka_unit_test(jumps_are_followed_out_of_loops_and_past_dead_ends),
		cmocka_unit_test(a_return_is_found_after_a_long_stretch_of_code),
		cmocka_unit_test(nothing_is_guessed_without_a_return_or_a_known_stack_pointer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
