// SPDX-License-Identifier: GPL-2.0-only
#include "session/source_stack.h"

#include "session/frame_cache.h"
#include "symbol/demangle.h"
#include "symbol/frames.h"
#include "symbol/tail_calls.h"

static void add_frames(struct frame_cache *cache, struct dso *dso, const frame_list *found)
{
	vector__for_each(frame, found)
		file_names__add(&cache->files, frame->source.file);
	vector__for_each(frame, found)
		vector__push(&cache->frames, (struct stack_frame){ .function = frame->function,
								   .source = frame->source,
								   .dso = dso,
								   .address = frame->address,
								   .has_die = frame->die.addr });
}

static void add_instruction(struct frame_cache *cache, struct code_place place)
{
	AUTO_FREE frame_list found = { 0 };

	frames__at(dso__binary(place.dso), place.address, &found);
	add_frames(cache, place.dso, &found);
}

static void add_hop(struct frame_cache *cache, const struct tail_hop *hop)
{
	if (hop->is_elsewhere)
		vector__push(&cache->frames, (struct stack_frame){ .dso = hop->place.dso,
								   .address = hop->place.address });
	else
		add_instruction(cache, hop->place);
	if (hop->import)
		vector__last(&cache->frames)->function =
			demangle_briefly(hop->import, &cache->names);
}

/* DWARF may know where a call through a register leads, and knows every architecture. */
static void add_call_sites(struct frame_cache *cache, struct code_place call,
			   struct code_place callee)
{
	const struct symbol *function = dso__function_at(callee.dso, callee.address);
	AUTO_FREE frame_list found = { 0 };

	frames__of_tail_calls(dso__binary(call.dso), call.address,
			      function ? demangle_briefly(function->raw_name, &cache->names) : "",
			      &found);
	add_frames(cache, call.dso, &found);
}

/* Returns the name that the callee was imported by, or NULL. */
static const char *add_tail_calls(struct frame_cache *cache, struct code_place call,
				  struct code_place callee)
{
	struct tail_path path;

	if (!tail_path__find(&path, call, callee)) {
		add_call_sites(cache, call, callee);
		return NULL;
	}
	for (size_t i = 0; i < path.count; i++)
		add_hop(cache, &path.hops[i]);
	return path.callee_import ? demangle_briefly(path.callee_import, &cache->names) : NULL;
}

static struct frame_run run_of(struct frame_cache *cache, struct code_place place,
			       struct code_place callee)
{
	struct frame_key key = { place.dso, callee.dso, place.address, callee.address };
	bool is_new;
	struct frame_run *run = frame_runs__claim(&cache->runs, key, &is_new);

	if (!is_new)
		return *run;
	run->first = cache->frames.count;
	if (callee.dso)
		run->callee_name = add_tail_calls(cache, place, callee);
	else
		add_instruction(cache, place);
	run->count = cache->frames.count - run->first;
	return *run;
}

static void append(source_stack *frames, const struct frame_cache *cache, struct frame_run run,
		   size_t depth, bool is_tail_call)
{
	for (size_t i = 0; i < run.count; i++) {
		vector__push(frames, cache->frames.items[run.first + i]);
		vector__last(frames)->depth = depth;
		vector__last(frames)->is_tail_call = is_tail_call;
	}
}

/* All of a function's instructions are reached in the same way. */
static struct code_place start_of_function(struct code_place place)
{
	const struct symbol *function = dso__function_at(place.dso, place.address);

	return (struct code_place){ place.dso, function ? function->start : place.address };
}

void source_stack__expand(source_stack *frames, const struct machine *machine,
			  const struct location *locations, size_t count)
{
	struct frame_cache *cache = machine__frame_cache(machine);
	struct code_place callee = { 0 };

	for (size_t depth = 0; depth < count; depth++) {
		struct dso *dso = machine__dso(machine, (u32)locations[depth].dso_id);
		struct code_place place = { dso, dso__address(dso, locations[depth].offset) };

		if (depth) {
			struct frame_run between = run_of(cache, place, start_of_function(callee));

			/* A library's own name for a function is often an alias. */
			if (between.callee_name)
				vector__last(frames)->function = between.callee_name;
			append(frames, cache, between, depth, true);
			place.address--;
		}
		append(frames, cache, run_of(cache, place, (struct code_place){ 0 }), depth, false);
		callee = place;
	}
}
