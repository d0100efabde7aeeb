// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/x86/att_text.h"

static const char *const size_names[] = {
	[1] = "BYTE",	[2] = "WORD",	  [4] = "DWORD",    [8] = "QWORD",
	[10] = "TBYTE", [16] = "XMMWORD", [32] = "YMMWORD", [64] = "ZMMWORD",
};

static const struct {
	ZydisInstructionAttributes attribute;
	const char *text;
} prefixes[] = {
	{ ZYDIS_ATTRIB_HAS_LOCK, "lock " }, { ZYDIS_ATTRIB_HAS_REP, "rep " },
	{ ZYDIS_ATTRIB_HAS_REPE, "repz " }, { ZYDIS_ATTRIB_HAS_REPNE, "repnz " },
	{ ZYDIS_ATTRIB_HAS_BND, "bnd " },   { ZYDIS_ATTRIB_HAS_NOTRACK, "notrack " },
};

static void add_memory(struct strbuf *out, const ZydisDecodedInstruction *info,
		       const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperandMem *memory = &operand->mem;
	u64 displacement = (u64)memory->disp.value;
	bool is_absolute = !memory->base && !memory->index;
	size_t size = operand->size / 8;

	if (memory->type != ZYDIS_MEMOP_TYPE_AGEN && size < ARRAY_SIZE(size_names) &&
	    size_names[size])
		strbuf__printf(out, "%s %s ", size_names[size],
			       info->avx.broadcast.mode && !info->avx.broadcast.is_static ? "BCST"
											  : "PTR");
	if (memory->segment && (is_absolute || info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT))
		strbuf__printf(out, "%s:", ZydisRegisterGetString(memory->segment));
	if (is_absolute) {
		strbuf__printf(out, "0x%" PRIx64,
			       info->address_width < 64 ? (u32)displacement : displacement);
		return;
	}
	strbuf__printf(out, "[%s", memory->base ? ZydisRegisterGetString(memory->base) : "");
	if (memory->index)
		strbuf__printf(out, "%s%s*%u", memory->base ? "+" : "",
			       ZydisRegisterGetString(memory->index), memory->scale);
	if (memory->disp.value < 0)
		strbuf__printf(out, "-0x%" PRIx64, -displacement);
	else if (memory->disp.has_displacement)
		strbuf__printf(out, "+0x%" PRIx64, displacement);
	strbuf__puts(out, "]");
}

/* Sets *@target if the operand is relative to the instruction. */
static void add_operand(struct strbuf *out, const struct x86_instruction *instruction,
			const ZydisDecodedOperand *operand, ZyanU64 *target)
{
	const ZydisDecodedInstruction *info = &instruction->info;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		strbuf__puts(out, ZydisRegisterGetString(operand->reg.value));
	} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		add_memory(out, info, operand);
		if (operand->mem.base == ZYDIS_REGISTER_RIP)
			ZydisCalcAbsoluteAddress(info, operand, instruction->address, target);
	} else if (operand->type == ZYDIS_OPERAND_TYPE_POINTER) {
		strbuf__printf(out, "%#x:%#x", operand->ptr.segment, operand->ptr.offset);
	} else if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT) {
		strbuf__printf(out, "%" PRIu64, (u64)operand->imm.value.u);
	} else if (operand->imm.is_relative) {
		ZydisCalcAbsoluteAddress(info, operand, instruction->address, target);
		strbuf__printf(out, "%" PRIx64, (u64)*target);
	} else {
		strbuf__printf(out, "0x%" PRIx64,
			       (u64)operand->imm.value.u &
				       UINT64_MAX >> (64 - MAX(info->operand_width, 8)));
	}
}

u64 x86_text__add_intel(struct strbuf *out, const struct x86_instruction *instruction)
{
	const ZydisDecodedInstruction *info = &instruction->info;
	u8 count = info->mnemonic == ZYDIS_MNEMONIC_NOP ? MIN(info->operand_count_visible, 1)
							: info->operand_count_visible;
	bool is_wide = info->raw.imm[0].size == 64 || info->raw.disp.size == 64;
	size_t start = out->length;
	ZyanU64 target = 0;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (info->attributes & prefixes[i].attribute)
			strbuf__puts(out, prefixes[i].text);
	strbuf__printf(out, "%-*s", count && out->length == start ? 6 : 0,
		       is_wide ? "movabs" : x86_text__intel_mnemonic(info->mnemonic));
	for (u8 i = 0; i < count; i++) {
		if (instruction->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK) {
			strbuf__puts(out, i ? "," : " ");
			add_operand(out, instruction, &instruction->operands[i], &target);
		} else if (info->avx.mask.reg > ZYDIS_REGISTER_K0) {
			strbuf__printf(out, "{%s}%s", ZydisRegisterGetString(info->avx.mask.reg),
				       info->raw.evex.z ? "{z}" : "");
		}
	}
	if (target && !info->raw.imm[0].is_relative)
		strbuf__printf(out, "        # %" PRIx64, (u64)target);
	return target;
}
