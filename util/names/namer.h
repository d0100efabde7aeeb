// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns code addresses into words. Every report gets its function names and source lines from here,
 * so that one address is spelled in one way. names/data.h and names/locks.h do the same for data.
 *
 * A namer belongs to one recording. It loads binaries as it needs them and caches its answers, so
 * it serves one thread at a time. The texts that it returns last as long as it does, and equal
 * texts are the same pointer.
 *
 * A source file is shown with as much of its path as tells it from the report's other files (see
 * symbol/file_names.h). So a report first looks up all the code that it will show, which makes the
 * files known, and only then asks for texts that have a file in them.
 */
#pragma once

#include "stack/source_stack.h"

struct namer {
	const struct machine *machine;
	struct file_names files;
	struct stack_expander *expander;
	struct data_cache *data;		/* private to names/ */
	struct kernel_lock_cache *kernel_locks; /* likewise; NULL until it is needed */
	struct interner texts;
};

void namer__init(struct namer *namer, const struct machine *machine);
void namer__exit(struct namer *namer);

/* What to look up. A line takes DWARF, which is much slower to load than symbols. */
enum code_detail {
	CODE_FUNCTION = 1 << 0,
	CODE_LINE = 1 << 1,
};

/* What the symbols and the line table say about one instruction. */
struct code_name {
	struct dso *dso;
	u64 address; /* as the linker gave it; 0 if no detail was asked for */
	bool is_in_kernel;
	const struct symbol *symbol; /* NULL if unknown */
	const char *function;	     /* the symbol's name, demangled with its parameters; or NULL */
	struct source_line source;   /* the innermost line */
};

/* Looks up the @details of a frame. For a return address, those are the details of the call. */
struct code_name namer__frame(struct namer *namer, const struct frame *frame, unsigned int details);

/* The same, for the instruction at @location. */
struct code_name namer__code(struct namer *namer, struct location location, unsigned int details);

/* Looks up the variable at @location. Its symbol and name stand in for those of a function. */
struct code_name namer__variable(struct namer *namer, struct location location);

/* Appends the functions at @location: first the inlined ones, and last the one that holds them. */
void namer__expand_code(struct namer *namer, struct location location, source_stack *frames);

/* Appends all the functions of @stack, with inlined ones and tail calls. @stack may be NULL. */
void namer__expand_stack(struct namer *namer, const struct stack *stack, source_stack *frames);

/* The same, without the kernel's frames. */
void namer__expand_user_stack(struct namer *namer, const struct stack *stack, source_stack *frames);

/* Returns "util.c", or "a/util.c" if the report has another file of that name. */
const char *namer__file(struct namer *namer, const char *path);

/* Returns "util.c:12", or NULL if the file is unknown. */
const char *namer__line(struct namer *namer, struct source_line source);

/* Returns "libc.so.6+0x1f2a", for code that has no name. Without a binary, it is "0x1f2a". */
const char *namer__address(struct namer *namer, const struct dso *dso, u64 address);

/* Returns "schedule+0x1f", or else as namer__address(). */
const char *namer__symbol_and_offset(struct namer *namer, const struct code_name *code);

/* Returns the frame's function without its parameters, or else as namer__address(). */
const char *namer__function(struct namer *namer, const struct stack_frame *frame);

/* Returns "update (util.c:12)", or just the function where the line is unknown. */
const char *namer__function_and_line(struct namer *namer, const struct stack_frame *frame);

/* Returns a symbol as upstream's layouts show it: "[.] main", or "[k] 0x0000000000001f2a". */
const char *namer__upstream_symbol(struct namer *namer, const char *function, u64 address,
				   bool is_in_kernel);

/* Returns "util.c:12", or "libc.so.6[1f2a]" where the line is unknown. */
const char *namer__upstream_line(struct namer *namer, struct source_line source,
				 const struct dso *dso, u64 address);
