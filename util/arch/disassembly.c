// SPDX-License-Identifier: GPL-2.0-only
#include "arch/disassembly.h"

#include "arch/x86/att_text.h"
#include "base/text.h"

enum {
	LOWEST_FIXED_ADDRESS = 0x400000
};

void disassembly__exit(struct disassembly *disassembly)
{
	vector__exit(&disassembly->instructions);
	strbuf__exit(&disassembly->texts);
}

struct instruction *disassembly__begin(struct disassembly *disassembly, u64 address)
{
	vector__push(
		&disassembly->instructions,
		(struct instruction){ .address = address, .text = (u32)disassembly->texts.length });
	return vector__last(&disassembly->instructions);
}

static enum flow x86_flow(const ZydisDecodedInstruction *info)
{
	if (info->meta.category == ZYDIS_CATEGORY_COND_BR)
		return FLOW_BRANCH;
	return info->meta.category == ZYDIS_CATEGORY_UNCOND_BR ||
			       info->meta.category == ZYDIS_CATEGORY_RET
		       ? FLOW_AWAY
		       : FLOW_ON;
}

/* Code that is not position-independent has addresses as displacements. Small ones are offsets. */
static u64 x86_datum(const struct x86_instruction *decoded)
{
	const struct ZydisDecodedInstructionRawDisp_ *displacement = &decoded->info.raw.disp;

	return displacement->value >= LOWEST_FIXED_ADDRESS ? (u64)displacement->value : 0;
}

static void add_x86(struct disassembly *disassembly, const struct machine_code *code)
{
	struct x86_instruction decoded;

	for (size_t at = 0; at < code->bytes.length;) {
		struct instruction *instruction =
			disassembly__begin(disassembly, code->address + at);

		if (x86_instruction__decode(&decoded, code, at)) {
			instruction->target =
				(disassembly->is_intel ? x86_text__add_intel : x86_text__add)(
					&disassembly->texts, &decoded);
			instruction->datum = x86_datum(&decoded);
			instruction->flow = x86_flow(&decoded.info);
			at += decoded.info.length;
		} else {
			strbuf__puts(&disassembly->texts, "(bad)");
			at++;
		}
		strbuf__add(&disassembly->texts, "", 1);
	}
}

struct error *disassembly__add(struct disassembly *disassembly, const struct machine_code *code)
{
	if (!machine_code__is_x86(code))
		return disassembly__add_with_capstone(disassembly, code);
	add_x86(disassembly, code);
	return NULL;
}
