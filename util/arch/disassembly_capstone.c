// SPDX-License-Identifier: GPL-2.0-only
/* The disassembly of every machine but x86. */
#include <elf.h>
#include <endian.h>

#include "arch/arm64/atomics.h"
#include "arch/capstone_names.h"
#include "arch/disassembly.h"
#include "base/str.h"

static const struct capstone_machine {
	u16 machine;
	cs_arch arch;
	cs_mode mode_32, mode_64;
	u8 alignment;
} capstone_machines[] = {
	{ EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, CS_MODE_ARM, 4 },
	{ EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, CS_MODE_ARM, 4 },
	{ EM_MIPS, CS_ARCH_MIPS, CS_MODE_MIPS32, CS_MODE_MIPS64, 4 },
	{ EM_PPC, CS_ARCH_PPC, CS_MODE_32, CS_MODE_64, 4 },
	{ EM_PPC64, CS_ARCH_PPC, CS_MODE_32, CS_MODE_64, 4 },
	{ EM_S390, CS_ARCH_SYSZ, 0, 0, 2 },
};

/* Capstone writes a branch's target last, as "#0x1234". Returns where that starts, or NULL. */
static const char *find_target(const cs_insn *decoded, csh handle)
{
	const char *last = strrchr(decoded->op_str, ' ');

	last = last ? last + 1 : decoded->op_str;
	if (!cs_insn_group(handle, decoded, CS_GRP_JUMP) &&
	    !cs_insn_group(handle, decoded, CS_GRP_CALL) && strcmp(decoded->mnemonic, "bl") != 0 &&
	    !str__starts_with(decoded->mnemonic, "adr"))
		return NULL;
	return str__starts_with(last + (*last == '#'), "0x") ? last : NULL;
}

static u64 add_capstone_text(struct strbuf *out, const cs_insn *decoded, csh handle)
{
	const char *operands = decoded->op_str, *number = find_target(decoded, handle);

	if (!number) {
		strbuf__printf(out, "%-*s%s%s", *operands ? 6 : 0, decoded->mnemonic,
			       *operands ? " " : "", operands);
		return 0;
	}

	u64 target = strtoull(number + (*number == '#'), NULL, 16);

	strbuf__printf(out, "%-6s %.*s%" PRIx64, decoded->mnemonic, (int)(number - operands),
		       operands, target);
	return target;
}

static enum flow capstone_flow(const cs_insn *decoded, csh handle)
{
	static const char *const leaving[] = { "b", "br", "ret*", "j", "jr" };

	if (STR_MATCHES_ANY(leaving, decoded->mnemonic))
		return FLOW_AWAY;
	return cs_insn_group(handle, decoded, CS_GRP_JUMP) &&
			       !str__starts_with(decoded->mnemonic, "bl")
		       ? FLOW_BRANCH
		       : FLOW_ON;
}

/* arm64 reaches data in two steps: adrp puts a page in a register, and another adds the rest. */
static u64 arm64_datum(const cs_insn *decoded, csh handle, u64 pages[ARM64_REG_ENDING])
{
	const cs_arm64 *detail = &decoded->detail->arm64;
	const cs_arm64_op *operands = detail->operands;
	const cs_arm64_op *last = &operands[MAX(detail->op_count, 1) - 1];
	cs_regs read, written;
	u8 read_count, written_count = 0;
	u64 datum = 0;

	if (last->type == ARM64_OP_MEM && !last->mem.index && pages[last->mem.base])
		datum = pages[last->mem.base] + (u64)last->mem.disp;
	else if (decoded->id == ARM64_INS_ADD && last->type == ARM64_OP_IMM &&
		 pages[operands[1].reg])
		datum = pages[operands[1].reg] + (u64)last->imm;

	cs_regs_access(handle, decoded, read, &read_count, written, &written_count);
	for (u8 i = 0; i < written_count; i++) {
		pages[written[i]] = 0;
		if (written[i] >= ARM64_REG_W0 && written[i] <= ARM64_REG_W28)
			pages[written[i] - ARM64_REG_W0 + ARM64_REG_X0] = 0;
	}
	if (decoded->id == ARM64_INS_ADRP)
		pages[operands[0].reg] = (u64)last->imm;
	return datum;
}

static void add_unknown(struct strbuf *out, const struct machine_code *code, size_t at)
{
	u32 word = 0;

	memcpy(&word, code->bytes.bytes + at, MIN(sizeof(word), code->bytes.length - at));
	if (code->machine != EM_AARCH64 || !arm64_atomics__add(out, le32toh(word)))
		strbuf__puts(out, "(bad)");
}

static struct error *add_code(struct disassembly *disassembly, const struct machine_code *code,
			      const struct capstone_machine *machine)
{
	cs_mode mode = (code->is_64_bit ? machine->mode_64 : machine->mode_32) |
		       (code->is_big_endian ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN);
	csh handle;
	cs_err status = cs_open(machine->arch, mode, &handle);

	if (status)
		return error__new("can't be disassembled: %s", cs_strerror(status));
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);

	cs_insn *decoded = must_allocate(cs_malloc(handle));
	u64 pages[ARM64_REG_ENDING] = { 0 };

	for (size_t at = 0; at < code->bytes.length;) {
		struct instruction *instruction =
			disassembly__begin(disassembly, code->address + at);
		const u8 *bytes = (const u8 *)code->bytes.bytes + at;
		size_t left = code->bytes.length - at;
		u64 address = instruction->address;

		if (cs_disasm_iter(handle, &bytes, &left, &address, decoded)) {
			instruction->target =
				add_capstone_text(&disassembly->texts, decoded, handle);
			instruction->flow = capstone_flow(decoded, handle);
			if (machine->arch == CS_ARCH_ARM64)
				instruction->datum = arm64_datum(decoded, handle, pages);
			at += decoded->size;
		} else {
			add_unknown(&disassembly->texts, code, at);
			at += machine->alignment;
		}
		strbuf__add(&disassembly->texts, "", 1);
	}
	cs_free(decoded, 1);
	cs_close(&handle);
	return NULL;
}

struct error *disassembly__add_with_capstone(struct disassembly *disassembly,
					     const struct machine_code *code)
{
	for (size_t i = 0; i < ARRAY_SIZE(capstone_machines); i++)
		if (capstone_machines[i].machine == code->machine)
			return add_code(disassembly, code, &capstone_machines[i]);
	return error__new("can't be disassembled: ELF machine %u is not supported", code->machine);
}
