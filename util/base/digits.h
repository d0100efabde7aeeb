// SPDX-License-Identifier: GPL-2.0-only
/* Appends numbers as printf() would, but faster. Use these in code that runs for every sample. */
#pragma once

#include "base/strbuf.h"

/* As "%*lu", padded with @fill. */
void digits__decimal(struct strbuf *out, u64 value, size_t width, char fill);

/* As "%*.2f". */
void digits__fixed(struct strbuf *out, double value, size_t width);

/* The same with a percent sign, which counts towards @width. */
void digits__percent(struct strbuf *out, double percent, size_t width);

/* As "%16lx". */
void digits__address(struct strbuf *out, u64 value);

/* Appends a time in the largest unit that it fills, as in "3.07 ms". */
void digits__duration(struct strbuf *out, u64 nanoseconds);
