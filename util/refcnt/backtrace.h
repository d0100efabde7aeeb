// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns traced stacks into source frames, and finds the frame that *owns* an operation.
 *
 * The macros are mostly used inside a wrapper such as dso__get(). A function such as a lookup may
 * also take a reference only to return it. Neither is to blame for a leak, so the owner is the
 * first frame beyond them.
 */
#pragma once

#include <stdio.h>

#include "refcnt/history.h"
#include "symbol/file_names.h"
#include "symbol/source_frames.h"

struct traced_frame {
	const char *function; /* interned, as `place` is, so that both compare as pointers */
	const char *place;    /* "FUNCTION (FILE:LINE)", or what is known of that */
	struct code_scope scope;
	bool is_in_library; /* a shared one, without DWARF */
};

struct backtrace {
	VECTOR(struct traced_frame) frames; /* innermost first, without the C library's start-up */
	bool starts_in_wrapper;
	bool is_nested; /* in another call of that wrapper, as when a destructor puts what it held
			 */
};

DEFINE_MAP(backtrace_by_stack, u32, struct backtrace *);
struct located_code {
	struct binary *binary;
	u64 address;   /* as the linker gave it */
	bool is_entry; /* of a get or a put function, where a probe stood */
};

/* Tells what a word of a stack, less one, stands for. */
struct code_locator {
	struct located_code (*locate)(void *context, u64 address);
	void *context;
};

/* All but the first two members start as zeros. */
struct backtraces {
	const struct interner *stacks;
	struct code_locator locator;
	struct backtrace_by_stack by_stack;
	struct interner texts;
	struct file_names files;
};

void backtraces__exit(struct backtraces *backtraces);

/* Registers the source files of all stacks, so that files with one name can be told apart. */
void backtraces__add_files(struct backtraces *backtraces);

const struct backtrace *backtraces__of(struct backtraces *backtraces, u32 stack);

/* The name of the global variable around @address, or else the address in its binary. */
const char *backtraces__name_variable(struct backtraces *backtraces, u64 address);

/*
 * Whether one of @patterns, which have commas between, matches a frame's @place, its FUNCTION or
 * its FILE:LINE. Either may be NULL.
 */
bool place__is_listed(const char *place, const char *patterns);

void backtrace__print(const struct backtrace *backtrace, const char *indent, FILE *out);

/* The position of the owner's frame, for an operation on an object of @size bytes. */
size_t backtrace__owner(const struct backtrace *backtrace, enum operation_kind kind, size_t size);

/* How many frames, from the outermost on, are in the same call of the same function in both. */
size_t backtrace__shared_depth(const struct backtrace *a, const struct backtrace *b);
