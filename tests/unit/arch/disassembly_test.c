// SPDX-License-Identifier: GPL-2.0-only
#include "arch/disassembly.h"

#include <elf.h>

#include "tests/unit/support/unit.h"

struct example {
	u16 machine;
	const char *bytes;
	size_t size;
	const char *text;
	u64 target;
};

#define EXAMPLE(machine, bytes, text, target)                   \
	{                                                       \
		machine, bytes, sizeof(bytes) - 1, text, target \
	}
#define X86(bytes, text) EXAMPLE(EM_X86_64, bytes, text, 0)

static const struct example examples[] = {
	X86("\x48\x83\xe4\xf0", "and    $0xfffffffffffffff0,%rsp"),
	X86("\xc6\x07\x01", "movb   $0x1,(%rdi)"),
	X86("\x0f\xb6\x44\x98\xfc", "movzbl -0x4(%rax,%rbx,4),%eax"),
	X86("\x48\x98", "cltq"),
	X86("\xff\xd0", "call   *%rax"),
	X86("\x3e\xff\xe0", "notrack jmp *%rax"),
	X86("\x48\xd1\xe8", "shr    %rax"),
	X86("\xd3\x20", "shll   %cl,(%rax)"),
	X86("\x66\x90", "xchg   %ax,%ax"),
	X86("\x66\x66\x2e\x0f\x1f\x84\0\0\0\0\0", "data16 cs nopw 0x0(%rax,%rax,1)"),
	X86("\x64\x48\x8b\x04\x25\x28\0\0\0", "mov    %fs:0x28,%rax"),
	X86("\xf3\x48\xab", "rep stos %rax,%es:(%rdi)"),
	X86("\xf0\xff\x07", "lock incl (%rdi)"),
	X86("\xf2\x0f\xc2\xc1\x01", "cmpltsd %xmm1,%xmm0"),
	X86("\xde\xe9", "fsubrp %st,%st(1)"),
	X86("\x62\xf1\x7f\xc9\x6f\x07", "vmovdqu8 (%rdi),%zmm0{%k1}{z}"),
	X86("\x06", "(bad)"),
	EXAMPLE(EM_X86_64, "\x7f\x10", "jg     1012", 0x1012),
	EXAMPLE(EM_X86_64, "\x48\x8d\x3d\x09\0\0\0", "lea    0x9(%rip),%rdi        # 1010", 0x1010),
	EXAMPLE(EM_386, "\x55", "push   %ebp", 0),
	EXAMPLE(EM_AARCH64, "\xc0\x03\x5f\xd6", "ret", 0),
	EXAMPLE(EM_AARCH64, "\x04\0\0\x94", "bl     1010", 0x1010),
	EXAMPLE(EM_AARCH64, "\x40\0\0\xb4", "cbz    x0, 1008", 0x1008),
	EXAMPLE(EM_AARCH64, "\x41\x00\xe0\xf8", "ldaddal x0, x1, [x2]", 0),
	EXAMPLE(EM_AARCH64, "\x1f\x00\x28\xf8", "stadd  x8, [x0]", 0),
	EXAMPLE(EM_AARCH64, "\xe1\x7f\xe0\x88", "casa   w0, w1, [sp]", 0),
	EXAMPLE(EM_AARCH64, "\x9f\x80\x63\x38", "swplb  w3, wzr, [x4]", 0),
	EXAMPLE(EM_AARCH64, "\xff\xff\xff\xff", "(bad)", 0),
};

static struct error *add(struct disassembly *disassembly, u16 machine, const void *bytes,
			 size_t size)
{
	struct machine_code code = { .bytes = { .bytes = (char *)bytes, .length = size },
				     .address = 0x1000,
				     .machine = machine };

	return disassembly__add(disassembly, &code);
}

TEST(instructions_are_spelled_and_their_targets_found)
{
	for (const struct example *at = examples; at < examples + ARRAY_SIZE(examples); at++) {
		AUTO_DISASSEMBLY disassembly = { 0 };

		assert_succeeds(add(&disassembly, at->machine, at->bytes, at->size));
		assert_string_equal(disassembly__text(&disassembly, 0), at->text);
		assert_int_equal(disassembly.instructions.count, 1);
		assert_int_equal(disassembly.instructions.items[0].target, at->target);
	}
}

TEST(any_bytes_become_instructions_with_text)
{
	static const u16 machines[] = { EM_X86_64, EM_386, EM_AARCH64 };
	static u8 bytes[200 << 10];
	u64 seed = 1;

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (u8)seed__draw(&seed, 256);
	for (size_t m = 0; m < ARRAY_SIZE(machines); m++) {
		AUTO_DISASSEMBLY disassembly = { 0 };

		assert_succeeds(add(&disassembly, machines[m], bytes, sizeof(bytes)));
		assert_between(vector__last(&disassembly.instructions)->address - 0x1000,
			       sizeof(bytes) - 15, sizeof(bytes) - 1);
		for (size_t i = 0; i < disassembly.instructions.count; i++)
			assert_true(*disassembly__text(&disassembly, i));
	}
}

TEST(intel_syntax_is_objdumps)
{
	static const struct example intel[] = {
		X86("\x0f\xb6\x44\x98\xfc", "movzx  eax,BYTE PTR [rax+rbx*4-0x4]"),
		X86("\x64\x48\x8b\x04\x25\x28\0\0\0", "mov    rax,QWORD PTR fs:0x28"),
		X86("\xf0\xff\x07", "lock inc DWORD PTR [rdi]"),
		X86("\x48\xd1\xe8", "shr    rax,1"),
		X86("\x75\x10", "jne    1012"),
		X86("\x48\x8d\x3d\x09\0\0\0", "lea    rdi,[rip+0x9]        # 1010"),
	};

	for (const struct example *at = intel; at < intel + ARRAY_SIZE(intel); at++) {
		AUTO_DISASSEMBLY disassembly = { .is_intel = true };

		assert_succeeds(add(&disassembly, at->machine, at->bytes, at->size));
		assert_string_equal(disassembly__text(&disassembly, 0), at->text);
	}
}

TEST(data_and_flow_are_found_on_arm64_and_i386)
{
	/* adrp x8, 3000; ldr x0, [x8, #16]; add x8, x8, #32; ldr x0, [x8, #16]; cbz; bl; ret */
	static const u32 words[] = { 0xd0000008, 0xf9400900, 0x91008108, 0xf9400900,
				     0xb4000040, 0x94000004, 0xd65f03c0 };
	static const u64 data[] = { 0, 0x3010, 0x3020, 0, 0, 0, 0 };
	static const enum flow flows[ARRAY_SIZE(words)] = { [4] = FLOW_BRANCH, [6] = FLOW_AWAY };
	AUTO_DISASSEMBLY disassembly = { 0 };

	assert_succeeds(add(&disassembly, EM_AARCH64, words, sizeof(words)));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		assert_int_equal(disassembly.instructions.items[i].datum, data[i]);
		assert_int_equal(disassembly.instructions.items[i].flow, flows[i]);
	}
	assert_succeeds(add(&disassembly, EM_386, "\xa1\x20\xc0\x04\x08", 5));
	assert_int_equal(vector__last(&disassembly.instructions)->datum, 0x804c020);
}

TEST(an_unknown_machine_is_refused)
{
	AUTO_DISASSEMBLY disassembly = { 0 };

	assert_outcome(add(&disassembly, EM_VAX, "", 1),
		       "can't be disassembled: ELF machine 75 is not supported");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(instructions_are_spelled_and_their_targets_found),
		cmocka_unit_test(any_bytes_become_instructions_with_text),
		cmocka_unit_test(intel_syntax_is_objdumps),
		cmocka_unit_test(data_and_flow_are_found_on_arm64_and_i386),
		cmocka_unit_test(an_unknown_machine_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
