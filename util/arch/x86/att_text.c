// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/att_text.h"

enum {
	MNEMONIC_WIDTH = 6
};

struct speller {
	struct strbuf *out;
	const struct x86_instruction *instruction;
	const ZydisDecodedInstruction *info;
	u64 target;
};

static void add_hex(struct strbuf *out, const char *prefix, u64 value)
{
	char digits[16], *end = digits + sizeof(digits), *at = end;

	do
		*--at = "0123456789abcdef"[value & 15];
	while (value >>= 4);
	strbuf__puts(out, prefix);
	strbuf__add(out, at, (size_t)(end - at));
}

static u64 truncated(u64 value, unsigned int bits)
{
	return bits < 64 ? value & ((1ULL << bits) - 1) : value;
}

static void add_register(struct strbuf *out, ZydisRegister name)
{
	strbuf__puts(out, "%");
	strbuf__puts(out, ZydisRegisterGetString(name));
}

static void spell_register(struct speller *speller, const ZydisDecodedOperand *operand)
{
	ZydisRegister name = operand->reg.value;

	if (name < ZYDIS_REGISTER_ST0 || name > ZYDIS_REGISTER_ST7)
		add_register(speller->out, name);
	else if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
		strbuf__printf(speller->out, "%%st(%d)", name - ZYDIS_REGISTER_ST0);
	else
		strbuf__puts(speller->out, "%st");
}

static void note_target(struct speller *speller, const ZydisDecodedOperand *operand)
{
	ZyanU64 target = 0;

	ZydisCalcAbsoluteAddress(speller->info, operand, speller->instruction->address, &target);
	speller->target = target;
}

static void spell_memory(struct speller *speller, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	struct strbuf *out = speller->out;
	u64 displacement = (u64)memory->disp.value;

	if (speller->info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT && memory->segment) {
		add_register(out, memory->segment);
		strbuf__puts(out, ":");
	}
	if (!memory->base && !memory->index) {
		add_hex(out, "0x", truncated(displacement, speller->info->address_width));
		return;
	}
	if (memory->disp.value < 0)
		add_hex(out, "-0x", -displacement);
	else if (memory->disp.has_displacement)
		add_hex(out, "0x", displacement);

	strbuf__puts(out, "(");
	if (memory->base)
		add_register(out, memory->base);
	if (memory->index) {
		strbuf__puts(out, ",");
		add_register(out, memory->index);
		add_hex(out, ",", memory->scale);
	}
	strbuf__puts(out, ")");
	if (memory->base == ZYDIS_REGISTER_RIP)
		note_target(speller, operand);
	if (speller->info->avx.broadcast.mode && !speller->info->avx.broadcast.is_static)
		strbuf__printf(out, "{1to%d}",
			       speller->info->avx.vector_length / MAX(operand->size, 1));
}

static void spell_immediate(struct speller *speller, const ZydisDecodedOperand *operand)
{
	if (operand->imm.is_relative) {
		note_target(speller, operand);
		add_hex(speller->out, "", speller->target);
	} else {
		add_hex(speller->out, "$0x",
			truncated(operand->imm.value.u, speller->info->operand_width));
	}
}

static void spell_operand(struct speller *speller, const ZydisDecodedOperand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		spell_immediate(speller, operand);
		return;
	}
	if (operand->type == ZYDIS_OPERAND_TYPE_POINTER) {
		strbuf__printf(speller->out, "$%#x,$%#x", operand->ptr.segment,
			       operand->ptr.offset);
		return;
	}
	if (speller->info->meta.branch_type)
		strbuf__puts(speller->out, "*");
	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		spell_register(speller, operand);
	else
		spell_memory(speller, operand);
}

static void spell_mask(struct speller *speller)
{
	const struct ZydisDecodedInstructionAvxMask_ *mask = &speller->info->avx.mask;

	if (mask->reg > ZYDIS_REGISTER_K0)
		strbuf__printf(speller->out, "{%%%s}%s", ZydisRegisterGetString(mask->reg),
			       speller->info->raw.evex.z ? "{z}" : "");
}

/* A mask follows the destination. x87 names %st only in arithmetic between two registers. */
static bool is_written(const ZydisDecodedInstruction *info, const ZydisDecodedOperand *operand)
{
	if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
		return false;
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
	    operand->reg.value != ZYDIS_REGISTER_ST0 ||
	    operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
		return true;
	return info->raw.modrm.mod == 3 && info->mnemonic != ZYDIS_MNEMONIC_FXCH &&
	       info->mnemonic != ZYDIS_MNEMONIC_FSTP && info->mnemonic != ZYDIS_MNEMONIC_FLD;
}

u64 x86_text__add(struct strbuf *out, const struct x86_instruction *instruction)
{
	struct speller speller = { out, instruction, &instruction->info, 0 };
	size_t operands_at = out->length + MNEMONIC_WIDTH;
	const char *separator = " ";
	u8 count = x86_text__add_mnemonic(out, instruction);

	if (count && out->length < operands_at)
		strbuf__repeat(out, ' ', operands_at - out->length);
	while (count--) {
		if (!is_written(speller.info, &instruction->operands[count]))
			continue;
		strbuf__puts(out, separator);
		spell_operand(&speller, &instruction->operands[count]);
		separator = ",";
	}
	spell_mask(&speller);
	if (speller.target && !speller.info->raw.imm[0].is_relative)
		add_hex(out, "        # ", speller.target);
	return speller.target;
}
