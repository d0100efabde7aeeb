// SPDX-License-Identifier: GPL-2.0-only
#include "session/lineage.h"

enum {
	SHORTEST_MERGED_LINE = 16
};

struct kin {
	struct address_space *heir;
	u32 descendants;
	u32 generations; /* of heirs below it */
};

/* In a merged line, time alone tells the generations apart, so each must be born later. */
static bool can_be_heir(const struct address_space *space)
{
	return !space->from_exec && space->born > space->parent->born;
}

static void choose_heirs(const space_list *spaces, struct kin *kin)
{
	for (size_t id = spaces->count; id--;) {
		struct address_space *space = spaces->items[id];

		if (!space->parent)
			continue;

		struct kin *parent = &kin[space->parent->id];

		parent->descendants += kin[id].descendants + 1;
		if (can_be_heir(space) &&
		    (!parent->heir || kin[id].descendants > kin[parent->heir->id].descendants)) {
			parent->heir = space;
			parent->generations = kin[id].generations + 1;
		}
	}
}

static struct address_space *merge_line(struct address_space *space, struct kin *kin, u32 id)
{
	struct address_space *line =
		address_space__new(id, space->parent, space->born, space->from_exec);

	for (struct address_space *heir; (heir = MOVE(kin[space->id].heir)); space = heir) {
		vector__for_each(mapping, &space->mappings)
			if (mapping->time <= heir->born)
				address_space__map(line, mapping);
		address_space__reparent(heir, line);
	}
	return line;
}

void lineage__shorten(space_list *spaces)
{
	size_t count = spaces->count;
	AUTO_FREE struct kin *kin = xcalloc(count, sizeof(*kin));

	choose_heirs(spaces, kin);
	for (size_t id = 0; id < count; id++) {
		if (!kin[id].heir || kin[id].generations < SHORTEST_MERGED_LINE)
			continue;

		struct address_space *line = merge_line(spaces->items[id], kin, (u32)spaces->count);

		vector__push(spaces, line);
	}
}
