// SPDX-License-Identifier: GPL-2.0-only
/* Navigates a page of disassembly: it finds instructions, jump targets and hot instructions. */
#pragma once

#include "ui/browser/page.h"

#define NO_LINE SIZE_MAX

static inline bool line__is_instruction(const struct line *line)
{
	return line && line->kind == LINE_ROW && line->block->section->shape == SHAPE_CODE;
}

/* The line of the instruction at @address, or NO_LINE. */
size_t page__find_instruction(const struct page *page, u64 address);

/* The line of the first section's focus, or NO_LINE if no section has one. */
size_t page__find_focus(const struct page *page);

/* The line that the cursor's instruction jumps to, or NO_LINE. */
size_t page__jump_target(const struct page *page);

/*
 * Of the instructions with samples, from the hottest down, the one after the line @from (or before
 * it, if @direction is negative), wrapping around. From NO_LINE, the first. NO_LINE if none is hot.
 */
size_t page__next_hot(const struct page *page, size_t from, int direction);
