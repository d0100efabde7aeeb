// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/cfi_frame.h"

#include <dwarf.h>

#include "tests/unit/support/unit.h"

enum {
	RBP = 6,
	RSP = 7,
	RIP = 16,
	STACK = 0x7000,
};

#define FAILS 0xdeadULL
#define OP(name, ...)                             \
	{                                         \
		.atom = DW_OP_##name, __VA_ARGS__ \
	}
#define AT(ip, ...)                                     \
	evaluate(ip, (const Dwarf_Op[]){ __VA_ARGS__ }, \
		 ARRAY_SIZE(((const Dwarf_Op[]){ __VA_ARGS__ })))
#define EVALUATE(...) AT(0, __VA_ARGS__)

static u64 evaluate(u64 ip, const Dwarf_Op *operations, size_t count)
{
	static const u64 stack[] = { 100, 200, 300 };
	struct cfi_frame frame = {
		.cfa = STACK + 16,
		.stack = cursor__over(stack, sizeof(stack), false),
		.stack_address = STACK,
		.word_size = sizeof(u64),
	};
	u64 result;

	cfi_frame__set(&frame, RSP, STACK);
	cfi_frame__set(&frame, RIP, ip);
	return cfi_frame__evaluate(&frame, operations, count, &result) ? result : FAILS;
}

/* From its byte 11 on, a lazy stub has pushed one more word. */
TEST(the_frame_of_an_x86_stub_grows_at_its_push)
{
	for (u64 ip = 0x1030; ip < 0x1040; ip++)
		assert_int_equal(AT(ip, OP(breg7, .number = 8), OP(breg16), OP(lit15), OP(and),
				    OP(lit11), OP(ge), OP(lit3), OP(shl), OP(plus)),
				 STACK + (ip < 0x103b ? 8 : 16));
}

TEST(words_come_from_the_copy_of_the_stack_alone)
{
	assert_int_equal(EVALUATE(OP(bregx, .number = RSP, .number2 = 8), OP(deref),
				  OP(plus_uconst, .number = 5)),
			 205);
	assert_int_equal(EVALUATE(OP(call_frame_cfa), OP(deref)), 300);
	assert_int_equal(EVALUATE(OP(breg7, .number = 17), OP(deref)), FAILS);
	assert_int_equal(EVALUATE(OP(breg7, .number = -8ULL), OP(deref)), FAILS);
}

TEST(operands_keep_their_order_and_compare_with_their_sign)
{
	static const struct {
		u8 atom;
		u64 result;
	} of_minus_two_and_three[] = {
		{ DW_OP_minus, -5ULL },
		{ DW_OP_mul, -6ULL },
		{ DW_OP_or, -1ULL },
		{ DW_OP_xor, -3ULL },
		{ DW_OP_shr, UINT64_MAX >> 3 },
		{ DW_OP_eq, 0 },
		{ DW_OP_ne, 1 },
		{ DW_OP_gt, 0 },
		{ DW_OP_le, 1 },
		{ DW_OP_lt, 1 },
		{ DW_OP_over, -2ULL },
		{ DW_OP_dup, 3 },
		{ DW_OP_drop, -2ULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(of_minus_two_and_three); i++)
		assert_int_equal(EVALUATE(OP(const1s, .number = -2ULL), OP(lit3),
					  { .atom = of_minus_two_and_three[i].atom }),
				 of_minus_two_and_three[i].result);
}

TEST(what_is_unknown_or_malformed_fails)
{
	Dwarf_Op too_many[100];

	for (size_t i = 0; i < ARRAY_SIZE(too_many); i++)
		too_many[i] = (Dwarf_Op)OP(lit1);
	assert_int_equal(evaluate(0, too_many, ARRAY_SIZE(too_many)), FAILS);
	assert_int_equal(EVALUATE(OP(bregx, .number = RBP)), FAILS);
	assert_int_equal(EVALUATE(OP(bregx, .number = 64 + RSP)), FAILS);
	assert_int_equal(EVALUATE(OP(lit1), OP(plus)), FAILS);
	assert_int_equal(EVALUATE(OP(lit1), OP(lit1), OP(bra)), FAILS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_frame_of_an_x86_stub_grows_at_its_push),
		cmocka_unit_test(words_come_from_the_copy_of_the_stack_alone),
		cmocka_unit_test(operands_keep_their_order_and_compare_with_their_sign),
		cmocka_unit_test(what_is_unknown_or_malformed_fails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
