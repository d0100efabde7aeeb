// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *dso* (upstream's term) is anything that was mapped: a binary, the kernel, a module, or memory
 * with no file behind it. These functions look up its symbols, source lines and code.
 *
 * Creating a dso reads no file. Its symbols are loaded by the first lookup that needs them. A file
 * whose build id is not the recorded one is never used. If a dso can't be loaded, lookups find
 * nothing, and dso__problem() says why. Only one thread at a time may look things up in a dso.
 *
 * An *offset* is what a recording gives. It is a position in the file, or else the run-time address
 * for the kernel, a module, or memory without a file. An *address* is what the linker chose, as
 * objdump and DWARF show it.
 */
#pragma once

#include <time.h>

#include "base/build_id.h"
#include "base/error.h"
#include "base/notes.h"
#include "base/progress.h"
#include "refcnt.h"
#include "symbol/dwarf/source_line.h"
#include "symbol/elf/symbol_table.h"
#include "symbol/machine_code.h"

struct symbol_options {
	const char *symfs;    /* a folder that stands for the recorded machine's root */
	const char *kallsyms; /* a copy of the recorded machine's /proc/kallsyms */
	const char *vmlinux;
	bool keep_mangled;
	u32 recording_owner;	  /* whose JIT maps are trusted, besides root's and the user's */
	bool has_monotonic_times; /* as jitdumps have */
	struct timespec recording_time; /* when it was last written; zeros if unknown */
	struct progress *progress;	/* of reading DWARF, or NULL */
};

/* Where the dsos of one recording look for their files, and the kernel symbols that they share. */
struct symbol_source;

/* @os_release is the recorded kernel's, or NULL. The source outlives its dsos. */
struct symbol_source *symbol_source__new(const struct symbol_options *options,
					 const char *os_release, struct notes *notes);
void symbol_source__delete(struct symbol_source *source);

enum dso_kind {
	DSO_FILE,
	DSO_KERNEL,
	DSO_MODULE,
	DSO_VDSO,
	DSO_MEMORY,  /* anonymous memory, a heap or a stack */
	DSO_JIT,     /* anonymous code; its path is that of the map that names it */
	DSO_KSYMBOL, /* a function that the kernel made, as for BPF; its path is its name */
};

/* The allocation tracer is mapped from a file in memory of this name, and so has this path. */
#define TRACER_FILE_NAME "perfline-tracer"
#define TRACER_PATH "/memfd:" TRACER_FILE_NAME " (deleted)"

struct dso_identity {
	enum dso_kind kind;
	const char *path;	  /* as recorded; "[kernel.kallsyms]" for the kernel */
	struct build_id build_id; /* as recorded, or unknown */
	const char *anchor;	  /* the kernel: a symbol, such as "_text", or NULL */
	u64 load_address;	  /* the kernel: where the anchor was; a module: where it was */
	u32 pid;		  /* a file or generated code: a process that mapped it, or 0 */
};

struct dso {
	refcnt_t refcnt;
	struct dso_identity identity;
	const char *name; /* as reports show it: "libc.so.6", "[kernel.kallsyms]", "[ext4]" */
	struct dso_contents *contents; /* private */
};

/* Copies the identity's strings. */
struct dso *dso__new(const struct dso_identity *identity, struct symbol_source *source);
struct dso *dso__get(struct dso *dso);
void dso__put(struct dso *dso);

struct jit_dump;

/*
 * Reads the jitdump that the dso's path names, or the cache's copy of it. The dso then stands for
 * the image of its code. Call this at most once, before any lookup.
 */
MUST_CHECK struct error *dso__load_jit_dump(struct dso *dso, struct jit_dump *dump);

/* Whether it holds code that was made at run time. */
bool dso__is_generated(const struct dso *dso);

/* Whether it is the library that the recorder preloads, and so no part of the program. */
bool dso__is_tracer(const struct dso *dso);

/* Whether its name or its path is in @list, which has commas. All are in a NULL list. */
bool dso__is_among(const struct dso *dso, const char *list);

/* Starts loading the kernel's symbols in a background thread, to have them ready after a scan. */
void dso__prefetch(struct dso *dso);

/* Why the dso has no symbols and what would mend that, as one line; NULL if nothing is amiss. */
const char *dso__problem(struct dso *dso);

/* Converts an offset to an address. If the dso can't be loaded, it returns @offset. */
u64 dso__address(struct dso *dso, u64 offset);

/* The function, or the variable, that contains @address; NULL if none does. */
const struct symbol *dso__function_at(struct dso *dso, u64 address);
const struct symbol *dso__variable_at(struct dso *dso, u64 address);

/*
 * Returns the last byte of the call that returns to @address. A signal handler returns to the start
 * of a trampoline, which nothing called; for that it returns @address itself.
 */
u64 dso__call_before(struct dso *dso, u64 address);

/* Finds a symbol by its raw name, such as a marker of the linker's. It may search them all. */
bool dso__address_of(struct dso *dso, const char *raw_name, u64 *address);

/* Demangled on first use, unless the options say not to. */
const char *dso__symbol_name(struct dso *dso, const struct symbol *symbol);

/* The innermost source line of the instruction at @address. */
struct source_line dso__line_at(struct dso *dso, u64 address);

/* Loads the dso. One without a file has a binary that knows nothing. */
struct binary *dso__binary(struct dso *dso);

/* Its unwind tables, which any thread may use at any time: see cfi.h. */
struct cfi *dso__cfi(const struct dso *dso);

/* Whether all that is known of the dso comes from kallsyms, which has names but no code. */
bool dso__uses_kallsyms(const struct dso *dso);

/* Reads the code of @symbol, replacing what @code held. */
MUST_CHECK struct error *dso__read_code(struct dso *dso, const struct symbol *symbol,
					struct machine_code *code);
