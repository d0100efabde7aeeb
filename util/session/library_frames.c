// SPDX-License-Identifier: GPL-2.0-only
/* Tells the frames of the C library, and of the languages' own, from the program's. */
#include "base/str.h"
#include "session/source_stack.h"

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
	       (frame->has_die && STR_MATCHES_ANY(library_sources, frame->source.file)) ||
	       STR_MATCHES_ANY(library_functions, frame->function);
}
