// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "arch/x86/att_text.h"
#include "base/str.h"

enum mnemonic_spelling {
	SPELL_PLAIN,
	SPELL_SIZED,	  /* a suffix gives the size of memory, unless a register does */
	SPELL_SHIFT,	  /* likewise, but the count's register says nothing of the size */
	SPELL_FROM_SIZED, /* a suffix gives the size of memory, whatever the registers */
	SPELL_EXTENSION,  /* suffixes give the sizes of source and destination */
	SPELL_FLOAT,	  /* x87's suffixes for real numbers */
	SPELL_INTEGER,	  /* x87's suffixes for integers */
	SPELL_COMPARISON, /* the immediate becomes a word after "cmp" */
};

#define AS(mnemonic, text) [ZYDIS_MNEMONIC_##mnemonic] = { text, SPELL_PLAIN }
#define HOW(how, mnemonic) [ZYDIS_MNEMONIC_##mnemonic] = { NULL, SPELL_##how }
#define CONDITION(zydis, gnu) \
	AS(J##zydis, "j" gnu), AS(SET##zydis, "set" gnu), AS(CMOV##zydis, "cmov" gnu)

/* clang-format off */
static const struct mnemonic_rule {
	const char *name; /* NULL: as Zydis has it */
	enum mnemonic_spelling spelling;
} rules[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
	CONDITION(Z, "e"), CONDITION(NZ, "ne"), CONDITION(NB, "ae"), CONDITION(NBE, "a"),
	CONDITION(NL, "ge"), CONDITION(NLE, "g"),
	AS(CBW, "cbtw"), AS(CWDE, "cwtl"), AS(CDQE, "cltq"), AS(CWD, "cwtd"), AS(CDQ, "cltd"),
	AS(CQO, "cqto"), AS(PUSHFQ, "pushf"), AS(POPFQ, "popf"), AS(PUSHFD, "pushf"),
	AS(POPFD, "popf"),

	[ZYDIS_MNEMONIC_MOVZX] = { "movz", SPELL_EXTENSION },
	[ZYDIS_MNEMONIC_MOVSX] = { "movs", SPELL_EXTENSION },
	[ZYDIS_MNEMONIC_MOVSXD] = { "movs", SPELL_EXTENSION },

	HOW(SIZED, ADC), HOW(SIZED, ADD), HOW(SIZED, AND), HOW(SIZED, BT), HOW(SIZED, BTC),
	HOW(SIZED, BTR), HOW(SIZED, BTS), HOW(SIZED, CMP), HOW(SIZED, DEC), HOW(SIZED, DIV),
	HOW(SIZED, IDIV), HOW(SIZED, IMUL), HOW(SIZED, INC), HOW(SIZED, MOV), HOW(SIZED, MUL),
	HOW(SIZED, NEG), HOW(SIZED, NOT), HOW(SIZED, OR), HOW(SIZED, SBB), HOW(SIZED, SUB),
	HOW(SIZED, TEST), HOW(SIZED, XOR),

	HOW(SHIFT, RCL), HOW(SHIFT, RCR), HOW(SHIFT, ROL), HOW(SHIFT, ROR), HOW(SHIFT, SAR),
	HOW(SHIFT, SHL), HOW(SHIFT, SHR), HOW(SHIFT, NOP),

	HOW(FROM_SIZED, CRC32), HOW(FROM_SIZED, CVTSI2SD), HOW(FROM_SIZED, CVTSI2SS),
	HOW(FROM_SIZED, VCVTSI2SD), HOW(FROM_SIZED, VCVTSI2SS),

	HOW(FLOAT, FADD), HOW(FLOAT, FCOM), HOW(FLOAT, FCOMP), HOW(FLOAT, FDIV), HOW(FLOAT, FDIVR),
	HOW(FLOAT, FLD), HOW(FLOAT, FMUL), HOW(FLOAT, FST), HOW(FLOAT, FSTP), HOW(FLOAT, FSUB),
	HOW(FLOAT, FSUBR),

	HOW(INTEGER, FIADD), HOW(INTEGER, FICOM), HOW(INTEGER, FICOMP), HOW(INTEGER, FIDIV),
	HOW(INTEGER, FIDIVR), HOW(INTEGER, FILD), HOW(INTEGER, FIMUL), HOW(INTEGER, FIST),
	HOW(INTEGER, FISTP), HOW(INTEGER, FISTTP), HOW(INTEGER, FISUB), HOW(INTEGER, FISUBR),

	HOW(COMPARISON, CMPPD), HOW(COMPARISON, CMPPS), HOW(COMPARISON, CMPSD),
	HOW(COMPARISON, CMPSS), HOW(COMPARISON, VCMPPD), HOW(COMPARISON, VCMPPS),
	HOW(COMPARISON, VCMPSD), HOW(COMPARISON, VCMPSS), HOW(COMPARISON, VPCMPB),
	HOW(COMPARISON, VPCMPW), HOW(COMPARISON, VPCMPD), HOW(COMPARISON, VPCMPQ),
	HOW(COMPARISON, VPCMPUB), HOW(COMPARISON, VPCMPUW), HOW(COMPARISON, VPCMPUD),
	HOW(COMPARISON, VPCMPUQ),
};
/* clang-format on */

static const char *integer_suffix(u16 bits)
{
	static const char *const by_bytes[] = { [1] = "b", [2] = "w", [4] = "l", [8] = "q" };

	return (bits / 8U < ARRAY_SIZE(by_bytes) ? by_bytes[bits / 8] : NULL) ?: "";
}

static const ZydisDecodedOperand *visible_operand(const struct x86_instruction *instruction,
						  ZydisOperandType type)
{
	for (u8 i = 0; i < instruction->info.operand_count_visible; i++)
		if (instruction->operands[i].type == type)
			return &instruction->operands[i];
	return NULL;
}

static const char *suffix_of(const struct x86_instruction *instruction,
			     enum mnemonic_spelling spelling)
{
	const ZydisDecodedOperand *memory = visible_operand(instruction, ZYDIS_OPERAND_TYPE_MEMORY);

	if (!memory)
		return "";
	switch (spelling) {
	case SPELL_SIZED:
		return visible_operand(instruction, ZYDIS_OPERAND_TYPE_REGISTER)
			       ? ""
			       : integer_suffix(memory->size);
	case SPELL_SHIFT:
	case SPELL_FROM_SIZED:
		return integer_suffix(memory->size);
	case SPELL_FLOAT:
		return memory->size == 32 ? "s" : memory->size == 64 ? "l" : "t";
	case SPELL_INTEGER:
		return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
	default:
		return "";
	}
}

static const char *prefix_name(const ZydisDecodedInstruction *info, u8 index)
{
	bool is_ignored = info->raw.prefixes[index].type == ZYDIS_PREFIX_TYPE_IGNORED;
	bool is_opcode = info->raw.prefixes[index].type == ZYDIS_PREFIX_TYPE_MANDATORY &&
			 info->meta.category != ZYDIS_CATEGORY_STRINGOP;

	switch (is_opcode ? 0 : info->raw.prefixes[index].value) {
	case 0xf0:
		return "lock ";
	case 0xf2:
		return info->attributes & ZYDIS_ATTRIB_HAS_BND ? "bnd " : "repnz ";
	case 0xf3:
		return info->attributes & ZYDIS_ATTRIB_HAS_REP ? "rep " : "repz ";
	case 0x2e:
		return info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_CS ? "" : "cs ";
	case 0x3e:
		return info->attributes & ZYDIS_ATTRIB_HAS_NOTRACK ? "notrack " : "ds ";
	case 0x66:
		return is_ignored || info->operand_width == 64 ? "data16 " : "";
	case 0x67:
		return info->meta.branch_type ? "addr32 " : "";
	default:
		return "";
	}
}

/* Returns false if the immediate has no name, and so must stay an operand. */
static bool add_comparison(struct strbuf *out, const char *name, u64 immediate)
{
	static const char *const predicates[] = { "eq",	 "lt",	"le",  "unord",
						  "neq", "nlt", "nle", "ord" };
	const char *type = strstr(name, "cmp") + strlen("cmp");
	bool is_integer = name[1] == 'p';

	if (immediate >= ARRAY_SIZE(predicates) || (is_integer && immediate % 4 == 3)) {
		strbuf__puts(out, name);
		return false;
	}
	strbuf__printf(out, "%.*s%s%s", (int)(type - name), name, predicates[immediate], type);
	return true;
}

/* Zydis hides the operands of these, and calls 32 bits "d". */
static void add_string_operation(struct strbuf *out, const ZydisDecodedInstruction *info,
				 const char *name)
{
	static const char *const accumulators[] = {
		[1] = "al", [2] = "ax", [4] = "eax", [8] = "rax"
	};
	const char *accumulator = accumulators[info->operand_width / 8];
	const char *suffix = integer_suffix(info->operand_width);
	char wide = info->address_width == 64 ? 'r' : 'e';

	if (name[0] == 'm')
		strbuf__printf(out, "movs%s %%ds:(%%%csi),%%es:(%%%cdi)", suffix, wide, wide);
	else if (name[0] == 'c')
		strbuf__printf(out, "cmps%s %%es:(%%%cdi),%%ds:(%%%csi)", suffix, wide, wide);
	else if (name[0] == 'l')
		strbuf__printf(out, "lods %%ds:(%%%csi),%%%s", wide, accumulator);
	else if (name[1] == 't')
		strbuf__printf(out, "stos %%%s,%%es:(%%%cdi)", accumulator, wide);
	else
		strbuf__printf(out, "scas %%es:(%%%cdi),%%%s", wide, accumulator);
}

/* AT&T assemblers have always swapped these with their reverses, where %st is the source. */
static const char *x87_reversal(const ZydisDecodedInstruction *info)
{
	static const char *const names[2][4] = { { "fsub", "fsubr", "fdiv", "fdivr" },
						 { "fsubp", "fsubrp", "fdivp", "fdivrp" } };

	if (info->meta.category != ZYDIS_CATEGORY_X87_ALU || (info->opcode & ~2) != 0xdc ||
	    info->raw.modrm.mod != 3 || info->raw.modrm.reg < 4)
		return NULL;
	return names[info->opcode == 0xde][info->raw.modrm.reg - 4];
}

static const char *name_of(const ZydisDecodedInstruction *info)
{
	if (info->mnemonic == ZYDIS_MNEMONIC_MOV &&
	    (info->raw.imm[0].size == 64 || info->raw.disp.size == 64))
		return "movabs";
	if (info->mnemonic == ZYDIS_MNEMONIC_NOP && info->opcode == 0x90 &&
	    info->operand_width == 16)
		return "xchg   %ax,%ax";
	if (x87_reversal(info))
		return x87_reversal(info);
	return rules[info->mnemonic].name ?: ZydisMnemonicGetString(info->mnemonic);
}

u8 x86_text__add_mnemonic(struct strbuf *out, const struct x86_instruction *instruction)
{
	const ZydisDecodedInstruction *info = &instruction->info;
	enum mnemonic_spelling spelling = rules[info->mnemonic].spelling;
	const char *name = name_of(info);
	u8 operands = info->operand_count_visible;

	for (u8 i = 0; i < info->raw.prefix_count; i++)
		strbuf__puts(out, prefix_name(info, i));
	if (info->meta.category == ZYDIS_CATEGORY_STRINGOP) {
		add_string_operation(out, info, name);
		return 0;
	}
	if (spelling == SPELL_COMPARISON)
		return operands - add_comparison(out, name, info->raw.imm[0].value.u);

	strbuf__puts(out, name);
	strbuf__puts(out, suffix_of(instruction, spelling));
	if (spelling == SPELL_EXTENSION) {
		strbuf__puts(out, integer_suffix(instruction->operands[1].size));
		strbuf__puts(out, integer_suffix(instruction->operands[0].size));
	}

	/* A long nop has a register, and a shift by one a count, that GNU leaves out. */
	if (info->mnemonic == ZYDIS_MNEMONIC_NOP ||
	    (spelling == SPELL_SHIFT && (info->opcode & ~1) == 0xd0))
		return MIN(operands, 1);
	return operands;
}

/* Of GNU's names, only those of the conditions hold in both syntaxes. */
const char *x86_text__intel_mnemonic(ZydisMnemonic mnemonic)
{
	const char *name = rules[mnemonic].name;

	if (name &&
	    (*name == 'j' || str__starts_with(name, "set") || str__starts_with(name, "cmov")))
		return name;
	return ZydisMnemonicGetString(mnemonic);
}
