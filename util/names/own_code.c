// SPDX-License-Identifier: GPL-2.0-only
#include "names/own_code.h"

#include <assert.h>

#include "base/str.h"

static const char *const library_binaries[] = {
	"libc.so*",	      "libc-[0-9]*.so", "libc.musl-*",	     "libpthread[-.]*",
	"ld-*.so*",	      "libstdc++.so*",	"libc++*.so*",	     "libgcc_s.so*",
	"libgomp*.so*",	      "libomp*.so*",	"libatomic.so*",     "libgfortran.so*",
	"lib[jt][ec]malloc*", "libmimalloc*",	"*perfline-tracer*", "libstd-*.so",
	"libabsl*.so*",	      "libtbb*.so*",	"libglib-*.so*",     "[[]vdso*",
};

static const char *const library_sources[] = { "/usr/include/*", "/rustc/*", "/rust/deps/*",
					       "*/include/c++/*" };

static const char *const library_functions[] = {
	"std::*",
	"<std::*",
	"core::*",
	"<core::*",
	"alloc::*",
	"<alloc::*",
	"hashbrown::*",
	"<hashbrown::*",
	"*parking_lot*",
	"*lock_api::*",
	"crossbeam*",
	"absl::*",
	"boost::*",
	"__gnu_cxx::*",
	"__aarch64_*",
	"__rust_*",
	"__rdl_*",
	"__rustc::*",
	"sync.*",
	"sync/atomic.*",
	"__gthread*",
	"__glibcxx*",
	"pthread_*",
	"__*pthread_*",
	"__lll_*",
	"lll_*",
	"__futex*",
	"sem_*wait",
	"sem_post",
	"__new_sem_*",
	"do_futex_wait",
	"syscall",
	"__*syscall*",
	"PyThread_*",
	"PyCOND_*",
	"PyMUTEX_*",
	"take_gil",
	"drop_gil",
	"_PyMutex_*",
	"_PyParkingLot_*",
	"_PySemaphore_*",
	"tbb::*",
	"Absl*",
	"runtime.*",
	"_start",
	"os::Platform*",
	"Platform[EM]*::*",
	"Parker::*",
	"*java.util.concurrent.*",
	"*jdk.internal.*",
	"Interpreter",
	"StubRoutines*",
	"*[bB]lob",
	"py::*/threading.py",
};

bool stack_frame__is_library(const struct stack_frame *frame)
{
	return STR_MATCHES_ANY(library_binaries, frame->dso->name) ||
	       (frame->scope.unit && STR_MATCHES_ANY(library_sources, frame->source.file)) ||
	       STR_MATCHES_ANY(library_functions, frame->function);
}

static const char *const startup_functions[] = {
	"_start", "__libc_start*", "libc_start_main*", "*clone*",	  "start_thread",
	"start",  "thread_start",  "runtime.goexit*",  "runtime.mstart*",
};

/* Unlike the patterns above, these must not match a function of the program's. */
static const char *const thread_starts[] = { "__libc_start*", "libc_start_main*", "__clone*",
					     "clone",	      "clone3",		  "start_thread",
					     "thread_start" };

static const char *const system_libraries[] = { "/usr/lib*/*.so*", "/lib*/*.so*" };

enum frame_kind stack_frame__kind(const struct stack_frame *frame, bool is_inlined)
{
	enum dso_kind kind = frame->dso->identity.kind;

	if (kind == DSO_KERNEL || kind == DSO_MODULE || kind == DSO_KSYMBOL)
		return FRAME_KERNEL;
	if (stack_frame__is_library(frame) ||
	    STR_MATCHES_ANY(system_libraries, frame->dso->identity.path) ||
	    STR_MATCHES_ANY(thread_starts, frame->function))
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
	     frame > frames->items && STR_MATCHES_ANY(startup_functions, frame->function);)
		frame--;
	return frame;
}
