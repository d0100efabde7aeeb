// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/branches.h"

#include "base/cursor.h"
#include "symbol/x86_decoder.h"

enum {
	LONGEST_CALL = 6,
	X86_CALL = 0xe8,
	X86_CALL_BY_SLOT = 0x15ff, /* call *SLOT(%rip) */
};

static bool read_code(struct binary *binary, u64 start, u64 end, struct machine_code *code)
{
	if (binary->segments.count)
		error__free(binary__read_code(
			binary, &(struct symbol){ .start = start, .end = end }, code));
	return code->bytes.length && code->bytes.length == end - start;
}

static struct branch direct(struct binary *binary, u64 address, u64 target)
{
	const struct symbol *symbol = symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, target);
	const char *stub =
		symbol && symbol->start == target ? strstr(symbol->raw_name, "@plt") : NULL;
	struct branch branch = { address, target, NULL };

	if (stub)
		branch.import = interner__add(&binary->names, symbol->raw_name,
					      (size_t)(stub - symbol->raw_name))
					->bytes;
	return branch;
}

static struct branch by_slot(struct binary *binary, u64 address, u64 slot_address)
{
	const struct got_slot *slot = binary__slot(binary, slot_address);

	/* A variable may have changed since the loader set it. */
	if (!slot || symbol_table__at(&binary->symbols, SYMBOL_VARIABLE, slot_address))
		return (struct branch){ .address = address };
	return (struct branch){ address, slot->target, slot->name };
}

/* The distance in bytes that an arm64 instruction holds in @width bits from bit @low. */
static u64 arm64_distance(u32 instruction, unsigned int low, unsigned int width)
{
	return (u64)((s32)(instruction << (32 - low - width)) >> (32 - width)) * 4;
}

bool branches__call_before(struct binary *binary, u64 return_address, struct branch *call)
{
	AUTO_MACHINE_CODE code = { 0 };

	if (!read_code(binary, return_address - LONGEST_CALL, return_address, &code))
		return false;

	struct cursor bytes = cursor__over(code.bytes.bytes, LONGEST_CALL, false);
	u16 opcode = cursor__u16(&bytes);
	u32 word = cursor__u32(&bytes);
	u64 x86_target = return_address + (u64)(s32)word;

	if (code.machine == EM_AARCH64 && word >> 26 == 0x25) /* bl */
		*call = direct(binary, return_address - 4,
			       return_address - 4 + arm64_distance(word, 0, 26));
	else if (machine_code__is_x86(&code) && opcode >> 8 == X86_CALL)
		*call = direct(binary, return_address - 5, x86_target);
	else if (code.machine == EM_X86_64 && opcode == X86_CALL_BY_SLOT)
		*call = by_slot(binary, return_address - 6, x86_target);
	else
		return false;

	/* Read backwards, the end of another instruction may look like a call to anywhere. */
	const struct symbol *symbol =
		symbol_table__at(&binary->symbols, SYMBOL_FUNCTION, call->target);

	return call->import || (symbol && symbol->start == call->target);
}

static void add_direct(struct binary *binary, const struct machine_code *code, u64 address,
		       u64 target, branch_list *jumps)
{
	if (target - code->address >= code->bytes.length)
		vector__push(jumps, direct(binary, address, target));
}

static void list_x86(struct binary *binary, const struct machine_code *code, branch_list *jumps)
{
	struct x86_instruction decoded;
	const ZydisDecodedInstruction *info = &decoded.info;

	for (size_t at = 0; x86_instruction__decode(&decoded, code, at); at += info->length) {
		u64 address = decoded.address, next = address + info->length;

		if (info->meta.category != ZYDIS_CATEGORY_UNCOND_BR &&
		    info->meta.category != ZYDIS_CATEGORY_COND_BR)
			continue;
		if (info->raw.imm[0].is_relative)
			add_direct(binary, code, address, next + info->raw.imm[0].value.u, jumps);
		else if (info->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
			vector__push(jumps,
				     by_slot(binary, address, next + (u64)info->raw.disp.value));
		else
			vector__push(jumps, (struct branch){ .address = address });
	}
}

static void list_arm64(struct binary *binary, const struct machine_code *code, branch_list *jumps)
{
	static const struct {
		u32 mask, bits;
		u8 low, width; /* of the distance */
	} forms[] = {
		{ 0xfc000000, 0x14000000, 0, 26 }, /* b */
		{ 0xff000000, 0x54000000, 5, 19 }, /* b.cond */
		{ 0x7e000000, 0x34000000, 5, 19 }, /* cbz, cbnz */
		{ 0x7e000000, 0x36000000, 5, 14 }, /* tbz, tbnz */
	};
	struct cursor words = cursor__over(code->bytes.bytes, code->bytes.length, false);

	for (u64 address = code->address; cursor__left(&words); address += 4) {
		u32 word = cursor__u32(&words);

		if ((word & 0xfffffc1f) == 0xd61f0000) /* br */
			vector__push(jumps, (struct branch){ .address = address });
		for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
			if ((word & forms[i].mask) == forms[i].bits)
				add_direct(binary, code, address,
					   address + arm64_distance(word, forms[i].low,
								    forms[i].width),
					   jumps);
	}
}

void branches__leaving(struct binary *binary, const struct symbol *function, branch_list *jumps)
{
	AUTO_MACHINE_CODE code = { 0 };

	if (!read_code(binary, function->start, function->end, &code))
		return;
	if (code.machine == EM_AARCH64)
		list_arm64(binary, &code, jumps);
	else if (machine_code__is_x86(&code))
		list_x86(binary, &code, jumps);
}

void branches__prepared(struct binary *binary, const struct symbol *function, branch_list *loads)
{
	AUTO_MACHINE_CODE code = { 0 };
	struct x86_instruction decoded;
	const ZydisDecodedInstruction *info = &decoded.info;

	if (!read_code(binary, function->start, function->end, &code) ||
	    !machine_code__is_x86(&code))
		return;
	for (size_t at = 0; x86_instruction__decode(&decoded, &code, at); at += info->length) {
		if (info->mnemonic != ZYDIS_MNEMONIC_MOV ||
		    !(info->attributes & ZYDIS_ATTRIB_IS_RELATIVE))
			continue;

		struct branch load =
			by_slot(binary, decoded.address,
				decoded.address + info->length + (u64)info->raw.disp.value);

		if (load.import)
			vector__push(loads, load);
	}
}
