// SPDX-License-Identifier: GPL-2.0-only
/* In each example the sample is at the mark `at`, and the mark `polled` follows the loop's poll. */
#include "code/spin_loops.h"

#include "tests/unit/support/assembled.h"
#include "tests/unit/support/unit.h"

static void expect(const char *target, const char *source, bool is_spin_loop)
{
	struct spin_loops loops = { 0 };
	struct assembled code;
	u64 after_poll;

	assembled__init(&code, target, source);

	bool spins =
		spin_loops__have(&loops, &code.binary, assembled__mark(&code, "at"), &after_poll);
	u64 polled = is_spin_loop ? assembled__mark(&code, "polled") : 0;

	spin_loops__exit(&loops);
	assembled__exit(&code);
	if (spins != is_spin_loop)
		fail_msg("%s for a spin loop: %s", spins ? "taken" : "not taken", source);
	if (spins)
		assert_int_equal(after_poll, polled);
}

TEST(a_loop_with_the_hint_spins)
{
	expect(X86_64, "1: pause; mark at; cmpl $0,(%rdi); mark polled; jne 1b; ret", true);
	expect(X86_64,
	       "1: mov (%rdi),%eax; mark polled; inc %ecx; mark at; pause; test %eax,%eax; jne 1b; ret",
	       true);
	expect(ARM64, "1: yield; mark at; ldr w1,[x0]; mark polled; cbnz w1,1b; ret", true);
}

TEST(a_loop_that_only_polls_one_address_spins)
{
	expect(X86_64, "1: mov (%rdi),%eax; mark polled; test %eax,%eax; mark at; jne 1b; ret",
	       true);
	expect(X86_64,
	       "1: mark at; mov $1,%eax; xchg %eax,(%rdi); mark polled; test %eax,%eax; jne 1b; ret",
	       true);
	expect(ARM64, "1: mark at; ldar w1,[x0]; mark polled; cbnz w1,1b; ret", true);
}

TEST(a_backward_jump_to_a_return_is_no_loop)
{
	expect(X86_64, "jne 2f; 1: ret; 2: mov (%rdi),%eax; mark at; test %eax,%eax; je 1b; ret",
	       false);
	expect(ARM64, "cbz x1,2f; 1: ret; 2: ldr w1,[x0]; mark at; cbz w1,1b; ret", false);
}

TEST(a_loop_that_counts_does_not_spin)
{
	expect(X86_64, "1: mov (%rdi),%eax; mark at; dec %ecx; jne 1b; ret", false);
	expect(X86_64, "1: add $1,%rcx; cmp (%rdi),%rcx; mark at; jb 1b; ret", false);
	expect(X86_64, "1: lock incq (%rdi); mark at; sub $1,%rcx; jne 1b; ret", false);
	expect(ARM64, "1: ldr w1,[x0]; mark at; subs x2,x2,1; b.ne 1b; ret", false);
}

TEST(a_walk_of_a_list_or_an_array_does_not_spin)
{
	expect(X86_64, "1: mov (%rdi),%rdi; mark at; test %rdi,%rdi; jne 1b; ret", false);
	expect(X86_64, "1: add $1,%rdi; cmpb $0,(%rdi); mark at; jne 1b; ret", false);
	expect(ARM64, "1: ldr x0,[x0]; mark at; cbnz x0,1b; ret", false);
	expect(ARM64, "1: ldrb w1,[x0],1; mark at; cbnz w1,1b; ret", false);
}

TEST(a_list_walk_through_a_second_register_does_not_spin)
{
	expect(X86_64, "1: mov %rax,%rdx; mov (%rdx),%rax; mark at; test %rax,%rax; jne 1b; ret",
	       false);
}

TEST(a_loop_that_works_does_not_spin)
{
	expect(X86_64, "1: mov (%rdi),%eax; mark at; mov %eax,(%rsi); test %eax,%eax; jne 1b; ret",
	       false);
	expect(X86_64, "1: call *%r12; mark at; cmpl $0,(%rbx); jne 1b; ret", false);
	expect(X86_64, "1: pause; incq (%rsi); mark at; cmpl $0,(%rdi); jne 1b; ret", false);
}

TEST(the_code_around_a_spin_loop_does_not_spin)
{
	expect(X86_64, "mark at; nop; 1: pause; cmpl $0,(%rdi); jne 1b; ret", false);
	expect(X86_64, "1: pause; cmpl $0,(%rdi); jne 1b; mark at; ret", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_with_the_hint_spins),
		cmocka_unit_test(a_loop_that_only_polls_one_address_spins),
		cmocka_unit_test(a_backward_jump_to_a_return_is_no_loop),
		cmocka_unit_test(a_loop_that_counts_does_not_spin),
		cmocka_unit_test(a_walk_of_a_list_or_an_array_does_not_spin),
		cmocka_unit_test(a_list_walk_through_a_second_register_does_not_spin),
		cmocka_unit_test(a_loop_that_works_does_not_spin),
		cmocka_unit_test(the_code_around_a_spin_loop_does_not_spin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
