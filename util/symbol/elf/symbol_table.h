// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds symbols by address. Add them in their file's order, and then seal the table. Sealing gives
 * sizes to the symbols that have none, and picks one name for each address. It picks the same name
 * as upstream perf, so that reports can be compared. Searching a sealed table does not change it.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

struct symbol {
	u64 start, end; /* addresses */
	const char *raw_name;
	const char *name; /* private: see dso__symbol_name() */
	u8 kind;	  /* enum symbol_kind */
	u8 binding;	  /* enum symbol_binding */
};

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_VARIABLE,
	SYMBOL_MARKER, /* is found by its name alone */
};

/* In rising order of preference among aliases. */
enum symbol_binding {
	SYMBOL_WEAK,
	SYMBOL_LOCAL,
	SYMBOL_GLOBAL,
	SYMBOL_BINDING_MASK,
	SYMBOL_UNSIZED = 4, /* a flag: `end` is only a limit, and the next symbol may come sooner */
};

/* All zeros is an empty table. */
struct symbol_table {
	VECTOR(struct symbol) symbols;
	VECTOR(u32) chosen[SYMBOL_MARKER]; /* by kind: positions in `symbols`, one an address */
	struct arena names;
};

void symbol_table__exit(struct symbol_table *table);

/* The symbol's name must last as long as the table. */
static inline void symbol_table__add(struct symbol_table *table, struct symbol symbol)
{
	vector__push(&table->symbols, symbol);
}

void symbol_table__seal(struct symbol_table *table);

struct symbol *symbol_table__at(const struct symbol_table *table, enum symbol_kind kind,
				u64 address);

/* Searches all symbols, aliases and markers too. */
const struct symbol *symbol_table__named(const struct symbol_table *table, const char *raw_name);
