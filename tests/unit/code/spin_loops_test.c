// SPDX-License-Identifier: GPL-2.0-only
/* In each example the sample is at the mark `at`, and the mark `polled` follows the loop's poll. */
#include "code/spin_loops.h"

#include "arch/architecture.h"
#include "data/c2c_events.h"
#include "tests/unit/support/assembled.h"
#include "tests/unit/support/unit.h"

static void expect(const char *target, const char *source, bool is_spin_loop)
{
	struct spin_loops loops = { 0 };
	struct assembled code;

	assembled__init(&code, target, source);

	const struct spin_point *point =
		spin_loops__find(&loops, &code.binary, assembled__mark(&code, "at"));
	bool spins = point;
	u64 after_poll = point ? point->after_poll : 0;
	u64 polled = is_spin_loop ? assembled__mark(&code, "polled") : 0;

	spin_loops__exit(&loops);
	assembled__exit(&code);
	if (spins != is_spin_loop)
		fail_msg("%s for a spin loop: %s", spins ? "taken" : "not taken", source);
	if (spins)
		assert_int_equal(after_poll, polled);
}

enum {
	/* Two values of x86's flags. */
	EQUAL = 0x246,
	UNEQUAL = 0x202,
};

/* The sample has @result in rax or x0, and @flags in x86's flags. */
static enum spin_evidence judge(const char *target, const char *source, u64 result, u64 flags)
{
	GUARD(spin_loops__exit) struct spin_loops loops = { 0 };
	const struct sample_registers registers = { PERF_SAMPLE_REGS_ABI_64,
						    1 | 1ULL << architecture__x86_64.perf_flags,
						    (const u64[]){ result, flags } };
	struct assembled code;

	assembled__init(&code, target, source);

	const struct spin_point *point =
		spin_loops__find(&loops, &code.binary, assembled__mark(&code, "at"));

	assembled__exit(&code);
	assert_non_null(point);
	return spin_point__judge(point, &registers);
}

TEST(the_result_of_an_exchange_tells_whether_the_thread_waits)
{
	const char *x86 = "1: mov $1,%eax; xchg %al,(%rdi); mark at; test %al,%al; jne 1b; ret";
	const char *arm64 = ".arch_extension lse\n1: swpa w2,w0,[x1]; mark at; cbnz w0,1b; ret";

	assert_int_equal(judge(X86_64, x86, 1, EQUAL), SPIN_WAITS);
	assert_int_equal(judge(X86_64, x86, 0x100, UNEQUAL), SPIN_SUCCEEDS);
	assert_int_equal(judge(X86_64, x86, REDACTED_WORD, EQUAL), SPIN_POLLS);
	assert_int_equal(judge(ARM64, arm64, 1, 0), SPIN_WAITS);
	assert_int_equal(judge(ARM64, arm64, 0, 0), SPIN_SUCCEEDS);
}

TEST(so_do_the_flags_of_a_comparison)
{
	const char *source =
		"1: lock cmpxchg %edx,(%rdi); mark at; sete %al; test %al,%al; je 1b; ret";

	assert_int_equal(judge(X86_64, source, 0, EQUAL), SPIN_SUCCEEDS);
	assert_int_equal(judge(X86_64, source, 0, UNEQUAL), SPIN_WAITS);
	assert_int_equal(judge(X86_64, source, 0, 0), SPIN_POLLS);
}

TEST(a_lock_may_be_free_at_any_value_and_on_either_side_of_the_branch)
{
	const char *source =
		"1: xchg %eax,(%rdi); mark at; cmp $1,%eax; je 2f; pause; jmp 1b; 2: ret";

	assert_int_equal(judge(X86_64, source, 1, 0), SPIN_SUCCEEDS);
	assert_int_equal(judge(X86_64, source, 0, 0), SPIN_WAITS);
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
	expect(X86_64, "1: lock decl (%rdi); jne 2f; mark at; ret; 2: pause; jmp 1b", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_result_of_an_exchange_tells_whether_the_thread_waits),
		cmocka_unit_test(so_do_the_flags_of_a_comparison),
		cmocka_unit_test(a_lock_may_be_free_at_any_value_and_on_either_side_of_the_branch),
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
