// SPDX-License-Identifier: GPL-2.0-only
#include "session/jit_code.h"

#include <sys/mman.h>

#include "symbol/jit/dump.h"

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct jit_placement *)a)->address,
		       ((const struct jit_placement *)b)->address);
}

/* It reorders the placements. */
static bool reuses_addresses(struct jit_dump *dump)
{
	vector__sort(&dump->placements, compare_addresses);
	for (size_t i = 1; i < dump->placements.count; i++) {
		const struct jit_placement *before = &dump->placements.items[i - 1];

		if (before[1].address - before->address < before->size)
			return true;
	}
	return false;
}

static void map_functions(struct address_space *generated, const struct jit_dump *dump,
			  struct mapping mapping, bool has_times)
{
	mapping.time = 0;
	mapping.protection = PROT_READ | PROT_EXEC;
	vector__for_each(placement, &dump->placements) {
		mapping.start = placement->address;
		mapping.end = mapping.recorded_end = placement->address + placement->size;
		mapping.offset = placement->offset;

		/* Threads may write their records slightly out of order. */
		mapping.time = has_times ? MAX(mapping.time, placement->time) : 0;
		address_space__map(generated, &mapping);
	}
}

void address_space__add_jit_dump(struct address_space *space, const struct mapping *announcement,
				 bool has_monotonic_times, struct notes *notes)
{
	GUARD(jit_dump__exit) struct jit_dump dump = { 0 };
	const char *path = announcement->dso->identity.path;

	if (space->generated || dso__is_generated(announcement->dso))
		return;

	struct error *error = dso__load_jit_dump(announcement->dso, &dump);
	bool has_times = has_monotonic_times && dump.has_monotonic_times;

	if (error) {
		notes__warn(notes, "generated code is not named: %s", error->message);
		error__free(error);
		return;
	}
	space->generated = address_space__new(space->id, NULL, 0, false);
	map_functions(space->generated, &dump, *announcement, has_times);
	if (dump.is_cut_off)
		notes__detail(notes, "%s: ends within a record", path);
	if (!has_times && reuses_addresses(&dump))
		notes__warn(
			notes,
			"%s: has several functions at one address, and the last gets their samples; record with -k 1 to tell them apart by time",
			path);
}
