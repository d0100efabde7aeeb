// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/places.h"

#include "base/str.h"
#include "names/own_code.h"
#include "runtime/runtime.h"
#include "symbol/demangle.h"

static bool is_users(const source_stack *frames, const struct stack_frame *frame)
{
	static const char *const system_programs[] = { "/usr/*bin/*", "/usr/lib*", "/bin/*",
						       "/sbin/*" };

	if (!frame->function || frame < source_stack__find_own_frame(frames) ||
	    stack_frame__kind(frame, false) != FRAME_OWN)
		return false;
	return frame->source.file || !STR_MATCHES_ANY(system_programs, frame->dso->identity.path);
}

/*
 * The instruction gives the name that the source has. The callee may go by an alias, or have left
 * by a tail call.
 */
static const char *name_call(struct namer *namer, const struct stack_frame *caller)
{
	const struct stack_frame *callee = caller - 1;
	struct branch call;

	if (caller->is_call && callee->dso != caller->dso &&
	    caller->dso->identity.kind == DSO_FILE &&
	    branches__call_before(dso__binary(caller->dso), caller->address + 1, &call) &&
	    call.import)
		return demangle_briefly(call.import, &namer->texts);
	return callee->function ? library_function__public_name(namer__function(namer, callee))
				: NULL;
}

static struct user_place place_at(struct namer *namer, const source_stack *frames,
				  const struct stack_frame *frame)
{
	struct user_place place = { frame->function ? namer__function(namer, frame) : NULL,
				    frame->source, .code = { frame->dso, frame->address },
				    .is_users = is_users(frames, frame) };

	if (!place.is_users || frame == frames->items || is_users(frames, frame - 1))
		return place;
	place.call = name_call(namer, frame);
	if (frame[-1].dso != frame->dso) {
		const struct runtime *runtime =
			runtimes__matching(LIBRARY_BINARIES, frame[-1].dso->name);

		place.library = runtime && runtime->name ? runtime->name : frame[-1].dso->name;
	}
	return place;
}

struct user_place user_place__of_frames(struct namer *namer, const source_stack *frames,
					const struct stack_frame *first)
{
	const struct stack_frame *named = NULL, *named_library = NULL;

	for (const struct stack_frame *frame = first; frame <= vector__last(frames); frame++) {
		if (is_users(frames, frame))
			return place_at(namer, frames, frame);
		if (frame->function && !named && !stack_frame__is_library(frame))
			named = frame;
	}

	/*
	 * Of the calls into a runtime, the outermost says most. Those at a stack's root say
	 * nothing.
	 */
	for (const struct stack_frame *frame = first;
	     frame <= vector__last(frames) && stack_frame__is_library(frame); frame++)
		named_library = frame->function && !stack_frame__starts_thread(frame)
					? frame
					: named_library;
	return place_at(namer, frames, named ?: named_library ?: first);
}

struct user_place user_place__of_stack(struct namer *namer, const struct stack *stack)
{
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_user_stack(namer, stack, &frames);
	return frames.count ? user_place__of_frames(namer, &frames, frames.items)
			    : (struct user_place){ 0 };
}

struct user_place user_place__of_wait(struct sites *sites, const struct stack *stack,
				      bool is_user_lock)
{
	const struct lock_site *site = sites__of(sites, stack, is_user_lock);
	AUTO_FREE source_stack frames = { 0 };

	namer__expand_user_stack(sites->namer, stack, &frames);
	vector__for_each(frame, &frames) {
		if (frame->dso != site->dso || frame->address != site->address ||
		    frame->source.line != site->source.line)
			continue;

		struct user_place place = user_place__of_frames(sites->namer, &frames, frame);

		place.function = place.function ?: site->function;
		return place;
	}
	return (struct user_place){ site->function, site->source,
				    .code = { site->dso, site->address } };
}
