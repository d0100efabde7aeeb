// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/effects.h"

#include "arch/capstone_names.h"
#include "base/str.h"

static u8 register_number(unsigned int name)
{
	if (name >= ARM64_REG_X0 && name <= ARM64_REG_X28)
		return (u8)(name - ARM64_REG_X0);
	if (name >= ARM64_REG_W0 && name <= ARM64_REG_W30)
		return (u8)(name - ARM64_REG_W0);
	switch (name) {
	case ARM64_REG_X29:
		return X29;
	case ARM64_REG_X30:
		return X30;
	case ARM64_REG_SP:
		return SP;
	case ARM64_REG_INVALID:
	case ARM64_REG_XZR:
	case ARM64_REG_WZR:
		return REGISTER_NONE;
	default:
		return REGISTER_OTHER;
	}
}

static u8 operand_register(const cs_arm64_op *operand)
{
	return operand->type == ARM64_OP_REG ? register_number(operand->reg) : REGISTER_OTHER;
}

static bool starts_with(const cs_insn *decoded, const char *prefix)
{
	return str__starts_with(decoded->mnemonic, prefix);
}

static bool is_among(const cs_insn *decoded, const char *mnemonics)
{
	return str__is_listed(mnemonics, decoded->mnemonic);
}

/* A register's size, by the letter that it is written with. */
static u16 register_size(const char *text)
{
	static const u8 sizes[128] = { ['b'] = 1, ['h'] = 2, ['w'] = 4, ['s'] = 4, ['q'] = 16 };

	return text[1] == 'p' ? 8 : sizes[text[0] & 127] ?: 8;
}

/* Of each register in a list such as {v0.4s, v1.4s}, or of the one lane that is meant. */
static u16 listed_size(const cs_insn *decoded)
{
	const char *shape = strchrnul(decoded->op_str, '.');
	char *letter;
	unsigned long lanes = strtoul(shape + !!*shape, &letter, 10);

	return (u16)(register_size(letter) *
		     (lanes && !strchr(decoded->mnemonic, 'r') ? lanes : 1));
}

static u16 access_size(const cs_insn *decoded, bool has_status)
{
	static const u8 sizes[128] = { ['b'] = 1, ['h'] = 2, ['w'] = 4 };

	if (decoded->op_str[0] == '{')
		return listed_size(decoded);
	return sizes[decoded->mnemonic[strlen(decoded->mnemonic) - 1] & 127]
		       ?: register_size(has_status ? strchr(decoded->op_str, ' ') + 1
						   : decoded->op_str);
}

static u64 shift_scale(const cs_arm64_op *operand)
{
	return operand->shift.type == ARM64_SFT_LSL ? 1ULL << (operand->shift.value % 64) : 1;
}

static void extend_index(struct effect *effect, const cs_arm64_op *operand)
{
	if (operand->ext == ARM64_EXT_UXTW)
		effect->index_extension = EXTENSION_ZERO;
	else if (operand->ext == ARM64_EXT_SXTW)
		effect->index_extension = EXTENSION_SIGN;
	else if (operand->ext && operand->ext != ARM64_EXT_UXTX && operand->ext != ARM64_EXT_SXTX)
		effect->index = REGISTER_OTHER;
}

static void add_access(const cs_insn *decoded, size_t memory_at, effect_list *effects)
{
	const cs_arm64 *detail = &decoded->detail->arm64;
	const cs_arm64_op *memory = &detail->operands[memory_at];
	struct effect effect = effect__blank(decoded->address);
	bool is_exclusive = strchr(decoded->mnemonic, 'x');
	size_t first = 0;

	/* Each version of Capstone puts the step of "[x0], #8" elsewhere, but the text stays. */
	const char *later_step = strstr(strrchr(decoded->op_str, '[') ?: "", "], ");

	effect.stores = starts_with(decoded, "st");
	effect.loads = starts_with(decoded, "ld");
	effect.is_atomic = is_exclusive;
	effect.kind = effect.stores ? EFFECT_STORE : effect.loads ? EFFECT_LOAD : EFFECT_OTHER;
	effect.base = register_number(memory->mem.base);
	effect.index = later_step ? REGISTER_NONE : register_number(memory->mem.index);
	effect.scale = shift_scale(memory);
	effect.displacement = later_step ? 0 : (u64)memory->mem.disp;
	effect.size = access_size(decoded, is_exclusive && effect.stores);
	effect.is_signed = strstr(decoded->mnemonic, "sw");
	extend_index(&effect, memory);
	if (is_exclusive && effect.stores) /* its first operand gets the status */
		effect.clobbered = register__bit(operand_register(&detail->operands[first++]));

	/* Of a pair, the load that overwrites the base must come last. */
	bool is_reversed = effect.loads && operand_register(&detail->operands[0]) == effect.base;

	for (size_t i = first; i < MAX(memory_at, 1); i++) {
		size_t at = is_reversed && memory_at ? memory_at - 1 - i : i;

		effect.data = operand_register(&detail->operands[at]);
		vector__push(effects, effect);
		vector__last(effects)->displacement += (at - first) * effect.size;
	}
	if (later_step) {
		struct effect step = effect__advance(decoded->address, effect.base, 0);
		const char *amount = later_step + strlen("], ");

		if (*amount == 'x')
			step.index = (u8)MIN(strtoul(amount + 1, NULL, 10), (unsigned long)X30);
		else
			step.displacement = (u64)strtoll(amount + (*amount == '#'), NULL, 0);
		vector__push(effects, step);
	} else if (strchr(decoded->op_str, '!')) {
		vector__push(effects,
			     effect__advance(decoded->address, effect.base, effect.displacement));
	}
}

static bool add_term(struct effect *effect, const cs_arm64_op *operand, u64 scale)
{
	if (operand->type == ARM64_OP_IMM) {
		effect->displacement = (u64)operand->imm * scale * shift_scale(operand);
	} else {
		effect->index = operand_register(operand);
		effect->scale = scale * shift_scale(operand);
		extend_index(effect, operand);
	}
	return operand->shift.type == ARM64_SFT_INVALID || operand->shift.type == ARM64_SFT_LSL;
}

/* The constant that one of the last few instructions put in a register, or 1. */
static u64 recent_constant(const effect_list *effects, u8 number)
{
	for (size_t back = 1; back <= MIN(effects->count, 8); back++) {
		const struct effect *effect = &effects->items[effects->count - back];

		if (effect->kind == EFFECT_SUM && effect->data == number &&
		    effect->base == REGISTER_NONE && effect->index == REGISTER_NONE)
			return effect->displacement;
		if (effect->kind >= EFFECT_CALL || (effect->clobbered & register__bit(number)) ||
		    effect->data == number)
			break;
	}
	return 1;
}

static bool read_sum(const cs_insn *decoded, const effect_list *before, struct effect *effect)
{
	const cs_arm64_op *operands = decoded->detail->arm64.operands;

	if (is_among(decoded, "adr,adrp,sxtw,mov,movz")) {
		effect->is_link_address = starts_with(decoded, "adr");
		if (is_among(decoded, "sxtw"))
			effect->index_extension = EXTENSION_SIGN;
		return add_term(effect, &operands[1], 1);
	}
	if (is_among(decoded, "add,adds,sub,subs")) {
		effect->base = operand_register(&operands[1]);
		return add_term(effect, &operands[2], starts_with(decoded, "add") ? 1 : -1ULL);
	}
	if (is_among(decoded, "lsl,sbfiz,ubfiz")) {
		effect->index =
			is_among(decoded, "lsl") ? operand_register(&operands[1]) : REGISTER_OTHER;
		effect->scale = 1ULL << ((u64)operands[2].imm % 64);
		return operands[2].type == ARM64_OP_IMM;
	}
	if (is_among(decoded, "madd,smaddl,umaddl"))
		effect->base = operand_register(&operands[3]);
	else if (!is_among(decoded, "mul,smull,umull"))
		return false;
	effect->index = REGISTER_OTHER;
	effect->scale = recent_constant(before, operand_register(&operands[1])) *
			recent_constant(before, operand_register(&operands[2]));
	return true;
}

static u8 control_kind(const cs_insn *decoded)
{
	switch (decoded->id) {
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
	case ARM64_INS_SVC:
		return EFFECT_CALL;
	case ARM64_INS_B:
		return starts_with(decoded, "b.") ? EFFECT_BRANCH : EFFECT_JUMP;
	case ARM64_INS_BR:
		return EFFECT_JUMP;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		return EFFECT_BRANCH;
	case ARM64_INS_RET:
	case ARM64_INS_BRK:
		return EFFECT_STOP;
	default:
		return EFFECT_OTHER;
	}
}

static bool only_compares(const cs_insn *decoded)
{
	return starts_with(decoded, "cmp") || starts_with(decoded, "cmn") ||
	       starts_with(decoded, "ccm") || starts_with(decoded, "tst");
}

static void add_instruction(const cs_insn *decoded, effect_list *effects)
{
	const cs_arm64 *detail = &decoded->detail->arm64;
	struct effect effect = effect__blank(decoded->address);

	for (size_t i = 0; i < detail->op_count; i++) {
		if (detail->operands[i].type == ARM64_OP_MEM) {
			add_access(decoded, i, effects);
			return;
		}
	}
	effect.kind = control_kind(decoded);
	if (detail->op_count && effect.kind != EFFECT_OTHER) {
		const cs_arm64_op *last = &detail->operands[detail->op_count - 1];

		effect.target = last->type == ARM64_OP_IMM ? (u64)last->imm : 0;
	} else if (detail->op_count && !only_compares(decoded)) {
		effect.data = operand_register(&detail->operands[0]);
		effect.clobbered = register__bit(effect.data);
		effect.size = register_size(decoded->op_str);
		if (read_sum(decoded, effects, &effect))
			effect.kind = EFFECT_SUM;
	}
	vector__push(effects, effect);
}

/* The register that an instruction names at bit @at, where 31 is the zero register. */
static u32 written_at(u32 word, unsigned int at)
{
	return register__bit(word >> at & 31) & ~register__bit(SP);
}

/* Capstone 4 lacks the atomics of ARMv8.1 and later. Returns false if @word is none of them. */
static bool add_atomic(u32 word, u64 address, effect_list *effects)
{
	struct effect effect = effect__blank(address);

	effect.base = word >> 5 & 31;
	effect.size = (u16)(1 << (word >> 30));
	effect.loads = true;
	effect.stores = effect.is_atomic = (word & 0x3ffffc00) != 0x38bfc000; /* ldapr */
	if ((word & 0x3f200c00) == 0x38200000) { /* ldadd and the like, swp, ldapr */
		effect.clobbered = written_at(word, 0);
	} else if ((word & 0x3fa07c00) == 0x08a07c00) { /* cas */
		effect.clobbered = written_at(word, 16);
	} else if ((word & 0xbfa07c00) == 0x08207c00) { /* casp */
		effect.clobbered = written_at(word, 16) | written_at(word | 1 << 16, 16);
		effect.size *= 8;
	} else {
		return false;
	}
	vector__push(effects, effect);
	return true;
}

/* Of what else Capstone lacks, only the branches with signed pointers transfer control. */
static void add_unknown(u32 word, u64 address, effect_list *effects)
{
	struct effect effect = effect__blank(address);

	if ((word & 0xfe000000) == 0xd6000000)
		effect.kind = word >> 21 & 1   ? EFFECT_CALL
			      : word >> 22 & 1 ? EFFECT_STOP
					       : EFFECT_JUMP;
	else
		effect.clobbered = written_at(word, 0) | written_at(word, 16);
	vector__push(effects, effect);
}

void arm64__decode_effects(const struct machine_code *code, effect_list *effects)
{
	csh handle;

	if (cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handle))
		return;
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);

	cs_insn *decoded = must_allocate(cs_malloc(handle));

	for (size_t at = 0; at + ARM64_INSTRUCTION_SIZE <= code->bytes.length;
	     at += ARM64_INSTRUCTION_SIZE) {
		const u8 *bytes = (const u8 *)code->bytes.bytes + at;
		size_t left = ARM64_INSTRUCTION_SIZE;
		u64 address = code->address + at;
		u32 word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (u32)bytes[3] << 24;

		if (add_atomic(word, address, effects))
			continue;
		if (cs_disasm_iter(handle, &bytes, &left, &address, decoded))
			add_instruction(decoded, effects);
		else
			add_unknown(word, address, effects);
		vector__last(effects)->is_system_call = (word & 0xffe0001f) == 0xd4000001; /* svc */
		vector__last(effects)->is_fence = (word & 0xfffff0df) == 0xd503309f; /* dsb, dmb */
		vector__last(effects)->is_return = (word & 0xfffff000) == 0xd65f0000;
		vector__last(effects)->is_spin_hint = word == 0xd503203f || /* yield */
						      word == 0xd503205f || /* wfe */
						      word == 0xd5033fdf;   /* isb */
	}
	cs_free(decoded, 1);
	cs_close(&handle);
}
