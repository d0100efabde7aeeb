// SPDX-License-Identifier: GPL-2.0-only
#include "names/own_code.h"

#include <assert.h>

#include "base/str.h"

static const char *const library_binaries[] = {
	"libc.so*", "libc-*",  "libpthread*", "ld-*",	  "libstdc++*", "libc++*",   "libgcc_s*",
	"libgomp*", "libomp*", "libstd-*",    "libabsl*", "libtbb*",	"libglib-*",
};

static const char *const library_sources[] = { "/usr/include/*", "/rustc/*", "*/include/c++/*" };

static const char *const library_functions[] = {
	"std::*",	"<std::*",	 "core::*",	  "<core::*",	"alloc::*",
	"<alloc::*",	"*parking_lot*", "*lock_api::*",  "crossbeam*", "absl::*",
	"boost::*",	"__gnu_cxx::*",	 "__gthread*",	  "__glibcxx*", "pthread_*",
	"__*pthread_*", "__lll_*",	 "lll_*",	  "__futex*",	"sem_*wait",
	"sem_post",	"__new_sem_*",	 "do_futex_wait", "syscall",	"__*syscall*",
	"PyThread_*",	"PyCOND_*",	 "PyMUTEX_*",	  "take_gil",	"drop_gil",
};

bool stack_frame__is_library(const struct stack_frame *frame)
{
	return STR_MATCHES_ANY(library_binaries, frame->dso->name) ||
	       (frame->die.addr && STR_MATCHES_ANY(library_sources, frame->source.file)) ||
	       STR_MATCHES_ANY(library_functions, frame->function);
}

const struct stack_frame *source_stack__own_frame(const source_stack *frames)
{
	const struct stack_frame *frame = frames->items;

	assert(frames->count);
	while (frame < vector__last(frames) && stack_frame__is_library(frame))
		frame++;
	return frame;
}
