// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/disassembly.h"

#include <capstone.h>
#include <elf.h>

#include "symbol/x86_text.h"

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

void disassembly__exit(struct disassembly *disassembly)
{
	vector__exit(&disassembly->instructions);
	strbuf__exit(&disassembly->texts);
}

/* The caller appends the text, and its NUL. */
static struct instruction *begin_instruction(struct disassembly *disassembly, u64 address)
{
	vector__push(
		&disassembly->instructions,
		(struct instruction){ .address = address, .text = (u32)disassembly->texts.length });
	return vector__last(&disassembly->instructions);
}

static void add_x86(struct disassembly *disassembly, const struct machine_code *code)
{
	bool is_long = code->machine == EM_X86_64;
	ZydisDecoder decoder;
	struct x86_instruction decoded;

	ZydisDecoderInit(&decoder,
			 is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	for (size_t at = 0; at < code->bytes.length;) {
		struct instruction *instruction =
			begin_instruction(disassembly, code->address + at);

		decoded.address = instruction->address;
		if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes.bytes + at,
							code->bytes.length - at, &decoded.info,
							decoded.operands))) {
			instruction->target = x86_text__add(&disassembly->texts, &decoded);
			at += decoded.info.length;
		} else {
			strbuf__puts(&disassembly->texts, "(bad)");
			at++;
		}
		strbuf__add(&disassembly->texts, "", 1);
	}
}

/* Capstone writes a branch's target last, as "#0x1234". Returns where that starts, or NULL. */
static const char *find_target(const cs_insn *decoded, csh handle)
{
	const char *last = strrchr(decoded->op_str, ' ');

	last = last ? last + 1 : decoded->op_str;
	if (!cs_insn_group(handle, decoded, CS_GRP_JUMP) &&
	    !cs_insn_group(handle, decoded, CS_GRP_CALL) && strcmp(decoded->mnemonic, "bl") != 0 &&
	    strncmp(decoded->mnemonic, "adr", 3) != 0)
		return NULL;
	return strncmp(last + (*last == '#'), "0x", 2) ? NULL : last;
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

static struct error *add_with_capstone(struct disassembly *disassembly,
				       const struct machine_code *code,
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

	for (size_t at = 0; at < code->bytes.length;) {
		struct instruction *instruction =
			begin_instruction(disassembly, code->address + at);
		const u8 *bytes = (const u8 *)code->bytes.bytes + at;
		size_t left = code->bytes.length - at;
		u64 address = instruction->address;

		if (cs_disasm_iter(handle, &bytes, &left, &address, decoded)) {
			instruction->target =
				add_capstone_text(&disassembly->texts, decoded, handle);
			at += decoded->size;
		} else {
			strbuf__puts(&disassembly->texts, "(bad)");
			at += machine->alignment;
		}
		strbuf__add(&disassembly->texts, "", 1);
	}
	cs_free(decoded, 1);
	cs_close(&handle);
	return NULL;
}

struct error *disassembly__add(struct disassembly *disassembly, const struct machine_code *code)
{
	if (code->machine == EM_X86_64 || code->machine == EM_386) {
		add_x86(disassembly, code);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(capstone_machines); i++)
		if (capstone_machines[i].machine == code->machine)
			return add_with_capstone(disassembly, code, &capstone_machines[i]);
	return error__new("can't be disassembled: ELF machine %u is not supported", code->machine);
}
