// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/atomics.h"

enum {
	OPERATION_MASK = 0x3f200c00,
	OPERATION = 0x38200000,
	COMPARE_AND_SWAP_MASK = 0x3fa07c00,
	COMPARE_AND_SWAP = 0x08a07c00,
	SWAP = 8,	    /* as an operation's code */
	ZERO_OR_STACK = 31, /* as a register's number */
};

static void add_value(struct strbuf *out, u32 word, u32 number)
{
	char width = word >> 30 == 3 ? 'x' : 'w';

	if (number == ZERO_OR_STACK)
		strbuf__printf(out, "%czr, ", width);
	else
		strbuf__printf(out, "%c%u, ", width, number);
}

bool arm64_atomics__add(struct strbuf *out, u32 word)
{
	static const char *const operations[] = { "add",  "clr",  "eor",  "set",	 "smax",
						  "smin", "umax", "umin", [SWAP] = "swp" };
	static const char *const sizes[] = { "b", "h", "", "" };
	bool is_cas = (word & COMPARE_AND_SWAP_MASK) == COMPARE_AND_SWAP;
	u32 code = word >> 12 & 15, base = word >> 5 & 31, result = word & 31;

	if (!is_cas && ((word & OPERATION_MASK) != OPERATION || code > SWAP))
		return false;

	bool acquires = word >> (is_cas ? 22 : 23) & 1, releases = word >> (is_cas ? 15 : 22) & 1;
	bool is_exchange = is_cas || code == SWAP;
	bool is_store = !is_exchange && !acquires && result == ZERO_OR_STACK;
	AUTO_STRBUF name = { 0 };

	strbuf__printf(&name, "%s%s%s%s%s",
		       is_exchange ? ""
		       : is_store  ? "st"
				   : "ld",
		       is_cas ? "cas" : operations[code], acquires ? "a" : "", releases ? "l" : "",
		       sizes[word >> 30]);
	strbuf__printf(out, "%-6s ", name.bytes);
	add_value(out, word, word >> 16 & 31);
	if (!is_store)
		add_value(out, word, result);
	if (base == ZERO_OR_STACK)
		strbuf__puts(out, "[sp]");
	else
		strbuf__printf(out, "[x%u]", base);
	return true;
}
