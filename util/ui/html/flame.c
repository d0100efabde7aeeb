// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"
#include "base/map.h"
#include "ui/html/data.h"

enum {
	MOST_FRAMES = 10000
};

#define NO_PARENT UINT32_MAX

struct flame_call {
	u32 parent, name;
};

struct flame_frame {
	u64 weight, samples;
	u32 place; /* among the frames that are kept */
};

DEFINE_MAP(frames, struct flame_call, struct flame_frame);
DEFINE_MAP(places, u32, u32);

struct flame {
	struct interner names;
	struct frames frames; /* the root is first, and a parent comes before its children */
};

static void flame__exit(struct flame *flame)
{
	interner__exit(&flame->names);
	frames__exit(&flame->frames);
}

static u32 flame__add(struct flame *flame, u32 parent, const char *name, u64 samples, u64 weight)
{
	struct flame_call call = { parent, interner__add(&flame->names, name, strlen(name))->id };
	u32 index = frames__index(&flame->frames, call);
	struct flame_frame *frame = &flame->frames.entries.items[index].value;

	/* A sum that wrapped would leave a frame lighter than its child. */
	frame->weight += MIN(weight, UINT64_MAX - frame->weight);
	frame->samples += samples;
	return index;
}

static void add_stack(void *flame, const char *const *names, size_t depth, u64 samples, u64 weight)
{
	u32 parent = flame__add(flame, NO_PARENT, "all", samples, weight);

	for (size_t i = 0; i < depth; i++)
		parent = flame__add(flame, parent, names[i] ?: "?", samples, weight);
}

static int heaviest_first(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)b, *(const u64 *)a);
}

/* No more than MOST_FRAMES are heavier than this. */
static u64 flame__cutoff(const struct flame *flame)
{
	AUTO_VECTOR(u64) weights = { 0 };

	map__for_each(entry, &flame->frames)
		vector__push(&weights, entry->value.weight);
	vector__sort(&weights, heaviest_first);
	return weights.count > MOST_FRAMES ? weights.items[MOST_FRAMES] : 0;
}

static const char *flame__name(const struct flame *flame, struct flame_call call)
{
	return flame->names.by_id.items[call.name]->bytes;
}

/* By depth, and then by name from the root down, whatever order the stacks came in. */
static int compare_paths(const void *left, const void *right, void *context)
{
	const struct flame *flame = context;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	int order = 0;

	while (a != b && a != NO_PARENT && b != NO_PARENT) {
		struct flame_call first = flame->frames.entries.items[a].key;
		struct flame_call second = flame->frames.entries.items[b].key;

		order = strcmp(flame__name(flame, first), flame__name(flame, second)) ?: order;
		a = first.parent;
		b = second.parent;
	}
	return ORDER_BY(COMPARE(b == NO_PARENT, a == NO_PARENT), order);
}

json_t *html__flame(const struct stacks *stacks, struct address_mask *mask)
{
	GUARD(flame__exit) struct flame flame = { 0 };
	GUARD(places__exit) struct places kept_names = { 0 };
	AUTO_VECTOR(u32) kept = { 0 };
	json_t *frames = must_allocate(json_array()), *names = must_allocate(json_array());

	stacks->visit(stacks, add_stack, &flame);

	struct frames_entry *all = flame.frames.entries.items;
	u64 cutoff = flame__cutoff(&flame);
	size_t left_out = 0;

	for (u32 i = 0; i < map__count(&flame.frames); i++) {
		if (all[i].value.weight > cutoff)
			vector__push(&kept, i);
		else
			left_out += all[i].value.weight > 0;
	}
	vector__sort_with(&kept, compare_paths, &flame);

	vector__for_each(index, &kept) {
		struct flame_frame *frame = &all[*index].value;
		struct flame_call call = all[*index].key;
		u32 name = places__index(&kept_names, call.name);
		int above = call.parent == NO_PARENT ? -1 : (int)all[call.parent].value.place;

		if (name == json_array_size(names))
			json_array_append_new(names, html__masked(mask, flame__name(&flame, call)));
		frame->place = (u32)json_array_size(frames);
		json_array_append_new(frames, json_pack("[iioo]", above, (int)name,
							html__number(frame->weight),
							html__number(frame->samples)));
	}
	return must_allocate(json_pack("{so so so so so}", "name", html__masked(mask, stacks->name),
				       "unit", html__text(stacks->unit), "names", names, "frames",
				       frames, "leftOut", html__number(left_out)));
}
