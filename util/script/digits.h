// SPDX-License-Identifier: GPL-2.0-only
/* Numbers as printf() would write them, without its cost, for what is written of every sample. */
#pragma once

#include "base/strbuf.h"

/* As "%*lu", padded with @fill. */
void digits__decimal(struct strbuf *out, u64 value, size_t width, char fill);

/* As "%16lx". */
void digits__address(struct strbuf *out, u64 value);
