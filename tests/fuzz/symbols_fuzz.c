// SPDX-License-Identifier: GPL-2.0-only
/* An input is read both as kallsyms and as a JIT map. */
#include "symbol/jit/map.h"
#include "symbol/kallsyms.h"
#include "tests/fuzz/target.h"

/* Whatever is found at an address must reach it. */
static void probe(const struct symbol_table *table, u64 address)
{
	for (enum symbol_kind kind = 0; kind < SYMBOL_MARKER; kind++) {
		const struct symbol *found = symbol_table__at(table, kind, address);

		require(!found || (found->start <= address && address <= found->end));
	}
}

static void search(const struct symbol_table *table)
{
	vector__for_each(symbol, &table->symbols) {
		probe(table, symbol->start - 1);
		probe(table, symbol->start);
		probe(table, symbol->end);
	}
	symbol_table__named(table, "_text");
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_INPUT_FILE file = input_file__of(bytes, size);
	GUARD(kallsyms__exit) struct kallsyms kallsyms = { 0 };
	GUARD(symbol_table__exit) struct symbol_table jit = { 0 };
	struct error *error = kallsyms__load(&kallsyms, file.path);

	if (!error) {
		search(&kallsyms.symbols);
		vector__for_each(module, &kallsyms.modules)
			require(kallsyms__module(&kallsyms, module->name));
	}
	error__free(error);

	AUTO_FREE char *text = xstrndup((const char *)bytes, size);

	jit_map__parse(&jit, text);
	search(&jit);
	return 0;
}
