// SPDX-License-Identifier: GPL-2.0-only
#include "script/machine_state.h"

#include <ctype.h>

#include "arch/architecture.h"
#include "script/fields.h"

static void add_registers(const struct sample_registers *registers, const char *machine,
			  struct strbuf *out)
{
	const struct architecture *architecture = architecture__named(machine, true);
	u64 value;

	if (!registers->mask)
		return;
	strbuf__printf(out, " ABI:%" PRIu64 " ", registers->abi);
	for (unsigned int number = 0; number < 64; number++) {
		bool is_named = architecture && number < ARRAY_SIZE(architecture->perf_names) &&
				architecture->perf_names[number];

		size_t start = out->length;

		if (!sample_registers__get(registers, number, &value))
			continue;
		strbuf__printf(out, "%5s", is_named ? architecture->perf_names[number] : "unknown");
		for (char *letter = out->bytes + start; is_named && *letter; letter++)
			*letter = (char)toupper(*letter);
		strbuf__printf(out, ":0x%" PRIx64 " ", value);
	}
}

/* The layout of @flags is that of struct perf_branch_entry. */
static void add_branch_flags(u64 flags, struct strbuf *out)
{
	static const char *const types[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX", "",
	};
	static const char *const outcomes[4] = { "-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						 "SPEC_CORRECT_PATH" };
	const char *prediction = flags & 2 ? "P" : flags & 1 ? "M" : "-";

	strbuf__printf(out, "/%s/%c/%c/%u/%s/%s ", prediction, flags & 4 ? 'X' : '-',
		       flags & 8 ? 'A' : '-', (u16)(flags >> 4), types[flags >> 20 & 15],
		       outcomes[flags >> 24 & 3]);
}

void machine_state__add(struct frame_printer *frames, const struct printed_sample *printed,
			const char *architecture, struct strbuf *out)
{
	const struct sample *sample = printed->sample;
	const struct sample_words *branches = &sample->branches;
	bool by_name =
		!(printed->fields & FIELD_BRANCHES) && printed->fields & FIELD_BRANCH_SYMBOLS;

	if (printed->fields & FIELD_INTERRUPT_REGISTERS)
		add_registers(&sample->interrupt_registers, architecture, out);
	if (printed->fields & FIELD_USER_REGISTERS)
		add_registers(&sample->user_registers, architecture, out);
	if (!(printed->fields & (FIELD_BRANCHES | FIELD_BRANCH_SYMBOLS | FIELD_BRANCH_OFFSETS)))
		return;
	for (size_t i = 0; i < branches->count; i += BRANCH_WORDS) {
		strbuf__add(out, " ", !by_name || !i);
		frame_printer__name_branch(frames, printed, branches->words[i], out);
		strbuf__add(out, "/", 1);
		frame_printer__name_branch(frames, printed, branches->words[i + 1], out);
		add_branch_flags(branches->words[i + 2], out);
	}
}
