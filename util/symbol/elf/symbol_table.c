// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/elf/symbol_table.h"

#include <string.h>

#include "base/radix_sort.h"

/* How many symbols may lie inside another, and still leave the rest of that one to be found. */
enum {
	NESTING_LIMIT = 4
};

void symbol_table__exit(struct symbol_table *table)
{
	vector__exit(&table->symbols);
	vector__exit(&table->chosen[SYMBOL_FUNCTION]);
	vector__exit(&table->chosen[SYMBOL_VARIABLE]);
	arena__exit(&table->names);
}

/* Of several unsized aliases only the last gets a size, which is why that one is chosen. */
static void give_sizes(struct symbol_table *table)
{
	u64 next_start = UINT64_MAX;

	for (size_t i = table->symbols.count; i--;) {
		struct symbol *symbol = &table->symbols.items[i];

		if (symbol->binding & SYMBOL_UNSIZED)
			symbol->end = MIN(symbol->end, next_start);
		symbol->binding &= SYMBOL_BINDING_MASK;
		if (symbol->kind != SYMBOL_MARKER)
			next_start = symbol->start;
	}
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	size_t a_underscores = strspn(a->raw_name, "_"), b_underscores = strspn(b->raw_name, "_");

	if (a->binding != b->binding)
		return a->binding > b->binding;
	if (a_underscores != b_underscores)
		return a_underscores < b_underscores;
	return strlen(a->raw_name) > strlen(b->raw_name);
}

void symbol_table__seal(struct symbol_table *table)
{
	RADIX_SORT(table->symbols.items, table->symbols.count, start);
	give_sizes(table);

	for (u32 i = 0; i < table->symbols.count; i++) {
		const struct symbol *symbol = &table->symbols.items[i];

		if (symbol->kind == SYMBOL_MARKER || symbol->end <= symbol->start)
			continue;

		__auto_type chosen = &table->chosen[symbol->kind];
		const struct symbol *last =
			chosen->count ? &table->symbols.items[*vector__last(chosen)] : NULL;

		if (!last || last->start != symbol->start)
			vector__push(chosen, i);
		else if (is_better_alias(symbol, last))
			*vector__last(chosen) = i;
	}
}

struct symbol *symbol_table__at(const struct symbol_table *table, enum symbol_kind kind,
				u64 address)
{
	struct symbol *symbols = table->symbols.items;
	const u32 *chosen = table->chosen[kind].items;
	size_t before =
		PARTITION_POINT(i, table->chosen[kind].count, symbols[chosen[i]].start <= address);

	for (size_t back = 1; back <= MIN(before, NESTING_LIMIT + 1); back++)
		if (address < symbols[chosen[before - back]].end)
			return &symbols[chosen[before - back]];
	return NULL;
}

const struct symbol *symbol_table__named(const struct symbol_table *table, const char *raw_name)
{
	vector__for_each(symbol, &table->symbols)
		if (*symbol->raw_name == *raw_name && !strcmp(symbol->raw_name, raw_name))
			return symbol;
	return NULL;
}
