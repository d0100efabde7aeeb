// SPDX-License-Identifier: GPL-2.0-only
/*
 * Formats a decoded x86 instruction as GNU objdump does. Zydis has a formatter of its own, but its
 * AT&T syntax differs from objdump's.
 */
#pragma once

#include "arch/x86/decoder.h"

/* Appends the text. Returns the address that it ends with, of a branch or of data; or 0. */
u64 x86_text__add(struct strbuf *out, const struct x86_instruction *instruction);

/*
 * Appends the prefixes and the mnemonic. Returns how many of the visible operands are left to
 * write: a mnemonic may spell out the last one, as "cmpltsd" does, or come with all of them.
 */
u8 x86_text__add_mnemonic(struct strbuf *out, const struct x86_instruction *instruction);

/* As x86_text__add(), in the syntax of objdump's -M intel. */
u64 x86_text__add_intel(struct strbuf *out, const struct x86_instruction *instruction);

const char *x86_text__intel_mnemonic(ZydisMnemonic mnemonic);
