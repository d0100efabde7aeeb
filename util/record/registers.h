// SPDX-License-Identifier: GPL-2.0-only
/* This machine's registers, as bits of a mask of those to sample. */
#pragma once

#include "base/error.h"

u64 registers__all(void);

/* Reads a list such as "ax,bx,sp", in any letter case. The error lists the names. */
MUST_CHECK struct error *registers__parse(const char *list, u64 *mask);
