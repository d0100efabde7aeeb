// SPDX-License-Identifier: GPL-2.0-only
#include "ui/browser/code.h"

struct rank {
	double heat;
	size_t index;
};

size_t page__find_instruction(const struct page *page, u64 address)
{
	vector__for_each(line, &page->lines) {
		if (line__is_instruction(line) &&
		    section__cell(line->block->section, "address", line->row).number == address)
			return (size_t)(line - page->lines.items);
	}
	return NO_LINE;
}

size_t page__find_focus(const struct page *page)
{
	vector__for_each(line, &page->lines) {
		if (line->kind == LINE_ROW && line->row + 1 == line->block->section->focus)
			return (size_t)(line - page->lines.items);
	}
	return NO_LINE;
}

size_t page__jump_target(const struct page *page)
{
	const struct line *line = page__row(page);

	if (!line__is_instruction(line))
		return NO_LINE;

	struct cell target = section__cell(line->block->section, "target", line->row);

	return target.absent ? NO_LINE : page__find_instruction(page, target.number);
}

static struct rank rank_of(const struct page *page, size_t index)
{
	const struct line *line = index == NO_LINE ? NULL : &page->lines.items[index];

	return (struct rank){ line__is_instruction(line)
				      ? section__heat(line->block->section, line->row)
				      : 0,
			      index };
}

static bool precedes(struct rank a, struct rank b, int direction)
{
	return (COMPARE(b.heat, a.heat) ?: COMPARE(a.index, b.index)) * direction < 0;
}

size_t page__next_hot(const struct page *page, size_t from, int direction)
{
	struct rank start = rank_of(page, from), first = { 0, NO_LINE }, next = first;

	for (size_t i = 0; i < page->lines.count; i++) {
		struct rank rank = rank_of(page, i);

		if (rank.heat <= 0)
			continue;
		if (first.index == NO_LINE || precedes(rank, first, direction))
			first = rank;
		if (precedes(start, rank, direction) &&
		    (next.index == NO_LINE || precedes(rank, next, direction)))
			next = rank;
	}
	return next.index == NO_LINE ? first.index : next.index;
}
