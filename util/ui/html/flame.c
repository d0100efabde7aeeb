// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"
#include "base/map.h"
#include "ui/html/data.h"

enum {
	MOST_FRAMES = 10000
};

#define NO_PARENT UINT32_MAX

struct call {
	u32 parent, name;
};

struct frame {
	u64 weight, samples;
	u32 place; /* among the frames that are kept */
};

DEFINE_MAP(frames, struct call, struct frame);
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
	struct call call = { parent, interner__add(&flame->names, name, strlen(name))->id };
	u32 index = frames__index(&flame->frames, call);
	struct frame *frame = &flame->frames.entries.items[index].value;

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

json_t *html__flame(const struct stacks *stacks)
{
	GUARD(flame__exit) struct flame flame = { 0 };
	GUARD(places__exit) struct places kept_names = { 0 };
	json_t *frames = must_allocate(json_array()), *names = must_allocate(json_array());

	stacks->visit(stacks, add_stack, &flame);

	u64 cutoff = flame__cutoff(&flame);
	size_t left_out = 0;

	map__for_each(entry, &flame.frames) {
		struct frame *frame = &entry->value;
		u32 parent = entry->key.parent;

		if (frame->weight <= cutoff) {
			left_out += frame->weight > 0;
			continue;
		}

		u32 name = places__index(&kept_names, entry->key.name);
		int above = parent == NO_PARENT
				    ? -1
				    : (int)flame.frames.entries.items[parent].value.place;

		if (name == json_array_size(names))
			json_array_append_new(
				names, html__text(flame.names.by_id.items[entry->key.name]->bytes));
		frame->place = (u32)json_array_size(frames);
		json_array_append_new(frames, json_pack("[iioo]", above, (int)name,
							html__number(frame->weight),
							html__number(frame->samples)));
	}
	return must_allocate(json_pack("{so so so so so}", "name", html__text(stacks->name), "unit",
				       html__text(stacks->unit), "names", names, "frames", frames,
				       "leftOut", html__number(left_out)));
}
