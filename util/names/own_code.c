// SPDX-License-Identifier: GPL-2.0-only
#include "names/own_code.h"

#include <assert.h>

#include "base/str.h"
#include "runtime/runtime.h"

bool stack_frame__is_library(const struct stack_frame *frame)
{
	return runtimes__match(LIBRARY_BINARIES, frame->dso->name) ||
	       (frame->scope.unit && runtimes__match(LIBRARY_SOURCES, frame->source.file)) ||
	       runtimes__match(LIBRARY_FUNCTIONS, frame->function);
}

bool stack_frame__starts_thread(const struct stack_frame *frame)
{
	return runtimes__match(STARTUP_FUNCTIONS, frame->function) ||
	       runtimes__match(THREAD_STARTS, frame->function);
}

static const char *const system_libraries[] = { "/usr/lib*/*.so*", "/lib*/*.so*" };

enum frame_kind stack_frame__kind(const struct stack_frame *frame, bool is_inlined)
{
	enum dso_kind kind = frame->dso->identity.kind;

	if (kind == DSO_KERNEL || kind == DSO_MODULE || kind == DSO_KSYMBOL)
		return FRAME_KERNEL;
	if (stack_frame__is_library(frame) ||
	    STR_MATCHES_ANY(system_libraries, frame->dso->identity.path) ||
	    runtimes__match(THREAD_STARTS, frame->function))
		return FRAME_LIBRARY;
	return is_inlined ? FRAME_INLINED : FRAME_OWN;
}

enum frame_kind source_stack__kind(const source_stack *frames, const struct stack_frame *frame)
{
	return stack_frame__kind(frame, frame < vector__last(frames) &&
						frame[1].dso == frame->dso &&
						frame[1].address == frame->address &&
						frame[1].depth == frame->depth);
}

/* A library that was linked statically shows in its lack of DWARF, where the program has some. */
static bool is_static_library(const struct stack_frame *frame, const source_stack *frames)
{
	for (const struct stack_frame *caller = frame + 1;
	     !frame->scope.unit && caller <= vector__last(frames); caller++) {
		if (caller->dso == frame->dso && caller->scope.unit)
			return true;
	}
	return false;
}

const struct stack_frame *source_stack__find_own_frame(const source_stack *frames)
{
	vector__for_each(frame, frames) {
		if (!stack_frame__is_library(frame) && !is_static_library(frame, frames))
			return frame;
	}
	return NULL;
}

const struct stack_frame *source_stack__own_frame(const source_stack *frames)
{
	assert(frames->count);

	const struct stack_frame *frame = source_stack__find_own_frame(frames);

	if (frame)
		return frame;
	for (frame = vector__last(frames);
	     frame > frames->items && stack_frame__starts_thread(frame);)
		frame--;
	return frame;
}
