// SPDX-License-Identifier: GPL-2.0-only
/* Disassembles the atomic instructions of Armv8.1, which Capstone 4 does not know. */
#pragma once

#include "base/strbuf.h"

/* Appends the text of @word as objdump has it; false if it is no such instruction. */
bool arm64_atomics__add(struct strbuf *out, u32 word);
