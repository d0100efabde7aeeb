// SPDX-License-Identifier: GPL-2.0-only
/* An input is a DWARF line program, read in both byte orders. */
#include "symbol/dwarf/line_table.h"
#include "tests/fuzz/target.h"

static void probe(const line_table *table, u64 address)
{
	const struct line_range *found = line_table__at(table, address);

	require(!found || (found->start <= address && address < found->end));
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	for (int swapped = 0; swapped < 2; swapped++) {
		AUTO_FREE line_table table = { 0 };

		line_table__load(&table, cursor__over(bytes, size, swapped));
		require(table.count <= size);
		vector__for_each(range, &table) {
			require(range == table.items || range[-1].start <= range->start);
			probe(&table, range->start);
			probe(&table, range->end);
		}
	}
	return 0;
}
