// SPDX-License-Identifier: GPL-2.0-only
#include "session/lineage.h"

enum {
	SHORTEST_MERGED_PATH = 16
};

struct descent {
	struct address_space *heavy_child;
	u32 descendants;
	u32 generations; /* of heavy children below it */
};

/* In a merged path, time alone tells the generations apart, so each must be born later. */
static bool can_be_heavy(const struct address_space *space)
{
	return !space->from_exec && space->born > space->parent->born;
}

static void choose_heavy_children(const space_list *spaces, struct descent *descent)
{
	for (size_t id = spaces->count; id--;) {
		struct address_space *space = spaces->items[id];

		if (!space->parent)
			continue;

		struct descent *parent = &descent[space->parent->id];

		parent->descendants += descent[id].descendants + 1;
		if (can_be_heavy(space) &&
		    (!parent->heavy_child ||
		     descent[id].descendants > descent[parent->heavy_child->id].descendants)) {
			parent->heavy_child = space;
			parent->generations = descent[id].generations + 1;
		}
	}
}

static struct address_space *merge_path(struct address_space *space, struct descent *descent,
					u32 id)
{
	struct address_space *merged =
		address_space__new(id, space->parent, space->born, space->from_exec);

	for (struct address_space *heavy_child;
	     (heavy_child = MOVE(descent[space->id].heavy_child)); space = heavy_child) {
		vector__for_each(mapping, &space->mappings)
			if (mapping->time <= heavy_child->born)
				address_space__map(merged, mapping);
		address_space__reparent(heavy_child, merged);
	}
	return merged;
}

void lineage__shorten(space_list *spaces)
{
	size_t count = spaces->count;
	AUTO_FREE struct descent *descent = xcalloc(count, sizeof(*descent));

	choose_heavy_children(spaces, descent);
	for (size_t id = 0; id < count; id++) {
		if (!descent[id].heavy_child || descent[id].generations < SHORTEST_MERGED_PATH)
			continue;

		struct address_space *merged =
			merge_path(spaces->items[id], descent, (u32)spaces->count);

		vector__push(spaces, merged);
	}
}
