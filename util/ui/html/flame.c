// SPDX-License-Identifier: GPL-2.0-only
#include "base/interner.h"
#include "base/long_names.h"
#include "base/map.h"
#include "ui/comparison/noise.h"
#include "ui/html/data.h"

enum {
	MOST_FRAMES = 10000
};

#define NO_PARENT UINT32_MAX

struct flame_call {
	u32 parent, name, kind;
};

struct flame_frame {
	u64 weight, samples; /* with the baseline's, so that what has gone has a width */
	u64 baseline_weight, baseline_samples;
	u32 place; /* among the frames that are kept */
};

DEFINE_MAP(frames, struct flame_call, struct flame_frame);
DEFINE_MAP(places, struct flame_call, u32);

struct flame {
	struct interner names;
	bool has_baseline, is_in_baseline;
	struct frames frames; /* the root is first, and a parent comes before its children */
};

static void flame__exit(struct flame *flame)
{
	interner__exit(&flame->names);
	frames__exit(&flame->frames);
}

static u32 flame__add(struct flame *flame, u32 parent, struct stack_entry entry, u64 samples,
		      u64 weight)
{
	const char *name = entry.name ?: "?";
	struct flame_call call = { parent, interner__add(&flame->names, name, strlen(name))->id,
				   entry.kind };
	u32 index = frames__index(&flame->frames, call);
	struct flame_frame *frame = &flame->frames.entries.items[index].value;

	/* A sum that wrapped would leave a frame lighter than its child. */
	weight = MIN(weight, UINT64_MAX - frame->weight);
	frame->weight += weight;
	frame->samples += samples;
	frame->baseline_weight += flame->is_in_baseline ? weight : 0;
	frame->baseline_samples += flame->is_in_baseline ? samples : 0;
	return index;
}

static void add_stack(void *context, const struct stack_entry *entries, size_t depth, u64 samples,
		      u64 weight)
{
	struct flame *flame = context;
	u32 parent = flame__add(flame, NO_PARENT, (struct stack_entry){ "all", FRAME_THREAD },
				samples, weight);

	/* Two builds of a program often have two names, and so have their threads. */
	for (size_t i = 0; i < depth; i++) {
		if (!flame->has_baseline || entries[i].kind != FRAME_THREAD)
			parent = flame__add(flame, parent, entries[i], samples, weight);
	}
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

		order = ORDER_BY(strcmp(flame__name(flame, first), flame__name(flame, second)),
				 COMPARE(first.kind, second.kind), order);
		a = first.parent;
		b = second.parent;
	}
	return ORDER_BY(COMPARE(b == NO_PARENT, a == NO_PARENT), order);
}

static json_t *pack_name(const char *name, enum frame_kind kind, struct address_mask *mask)
{
	static const char *const kinds[] = {
		[FRAME_OWN] = "own",	   [FRAME_INLINED] = "inlined", [FRAME_LIBRARY] = "library",
		[FRAME_KERNEL] = "kernel", [FRAME_THREAD] = "thread",	[FRAME_OBJECT] = "object",
	};
	static const size_t widths[] = { 64, 32, 18 };
	json_t *forms = must_allocate(json_pack("[os]", html__masked(mask, name), kinds[kind]));
	GUARD(arena__exit) struct arena arena = { 0 };
	const char *whole = json_string_value(json_array_get(forms, 0));

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		if (strlen(whole) > widths[i])
			json_array_append_new(
				forms, html__text(name__shortened(whole, widths[i], &arena)));
	}
	return forms;
}

static void pack_baseline(const struct flame_frame *frame, json_t *packed)
{
	const struct amount_pair pair = {
		amount__sampled(frame->weight - frame->baseline_weight,
				frame->samples - frame->baseline_samples, false),
		amount__sampled(frame->baseline_weight, frame->baseline_samples, false),
	};

	json_array_append_new(packed, html__number(frame->baseline_weight));
	json_array_append_new(packed, json_integer(amount_pair__is_significant(&pair, 1)));
}

json_t *html__flame(const struct stacks *stacks, struct address_mask *mask)
{
	GUARD(flame__exit) struct flame flame = { .has_baseline = stacks->baseline };
	GUARD(places__exit) struct places kept_names = { 0 };
	AUTO_VECTOR(u32) kept = { 0 };
	json_t *frames = must_allocate(json_array()), *names = must_allocate(json_array());

	stacks->visit(stacks, add_stack, &flame);
	flame.is_in_baseline = true;
	if (stacks->baseline)
		stacks->baseline->visit(stacks->baseline, add_stack, &flame);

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
		u32 name =
			places__index(&kept_names, (struct flame_call){ 0, call.name, call.kind });
		int above = call.parent == NO_PARENT ? -1 : (int)all[call.parent].value.place;

		if (name == json_array_size(names))
			json_array_append_new(
				names, pack_name(flame__name(&flame, call), call.kind, mask));
		frame->place = (u32)json_array_size(frames);
		json_array_append_new(frames, json_pack("[iioo]", above, (int)name,
							html__number(frame->weight),
							html__number(frame->samples)));
		if (stacks->baseline)
			pack_baseline(frame, json_array_get(frames, frame->place));
	}
	return must_allocate(json_pack("{so so so so so}", "name", html__masked(mask, stacks->name),
				       "unit", html__text(stacks->unit), "names", names, "frames",
				       frames, "leftOut", html__number(left_out)));
}
