// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dso.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/str.h"
#include "symbol/binary.h"
#include "symbol/demangle.h"
#include "symbol/dwarf/cfi.h"
#include "symbol/elf/debug_file.h"
#include "symbol/elf/relocatable.h"
#include "symbol/jit/dump.h"
#include "symbol/jit/files.h"
#include "symbol/jit/map.h"
#include "symbol/kernel_image.h"
#include "symbol/symbol_source.h"

enum {
	PAGE = 4096,
	MODULE_HEAD_LIMIT = 16 * PAGE, /* the most that precedes a module's first function */
};

struct dso_contents {
	struct symbol_source *source;
	struct arena strings;
	bool is_loaded, has_sought_image;
	char *image;	/* the ELF file that was found for the kernel or a module */
	int dump_image; /* negative unless this is a jitdump */
	const char *dump_image_path;
	struct error *problem;
	struct binary binary;
	struct cfi *cfi;
	struct symbol_table *symbols;	 /* the binary's, or the source's kallsyms */
	const struct kallsyms *kallsyms; /* NULL if they are the binary's */
	u64 bias;			 /* in the kernel and modules: address less offset */
};

static const char *shown_name(const struct dso_identity *identity, struct arena *strings)
{
	const char *path = identity->path;
	const char *last = strrchr(path, '/');
	const char *name = last ? last + 1 : path;

	if (!strcmp(path, TRACER_PATH))
		return "[" TRACER_FILE_NAME "]";
	if (identity->kind == DSO_FILE || identity->kind == DSO_JIT)
		return name;
	if (identity->kind != DSO_MODULE || path[0] == '[')
		return path;

	char *module = arena__printf(strings, "[%.*s]", (int)strcspn(name, "."), name);

	for (char *dash = module; (dash = strchr(dash, '-'));)
		*dash = '_';
	return module;
}

/* A build id tells whether it is the same. Without one, the kernel and the word size do. */
static bool may_be_our_vdso(const struct dso *dso)
{
	return dso->identity.kind == DSO_VDSO && !strcmp(dso->identity.path, RUNNING_VDSO) &&
	       (dso->identity.build_id.size ||
		symbol_source__kernel_is_running(dso->contents->source));
}

/* The file as its process sees it, if that still runs. Pids are reused, so it takes a build id. */
static char *path_in_process(const struct dso *dso)
{
	const struct dso_identity *identity = &dso->identity;

	if (!identity->pid || !identity->build_id.size || dso->contents->source->options.symfs)
		return NULL;
	return xasprintf("/proc/%u/root%s", identity->pid, identity->path);
}

static bool may_be_rebuilt(const struct dso *dso);

/* It looks where load_file() and load_vdso() do, but reads only what never changes. */
static void find_cfi(struct cfi *cfi, void *context)
{
	const struct dso *dso = context;
	const struct dso_identity *identity = &dso->identity;
	const struct symbol_source *source = dso->contents->source;
	bool is_file = identity->kind == DSO_FILE;

	if (dso->contents->dump_image_path) {
		cfi__open(cfi, "", dso->contents->dump_image_path, &(struct build_id){ 0 });
		return;
	}
	if (is_file && may_be_rebuilt(dso))
		return;

	if (is_file ? cfi__open(cfi, source->options.symfs ?: "", identity->path,
				&identity->build_id)
		    : identity->kind != DSO_VDSO)
		return;

	AUTO_FREE char *path =
		symbol_source__cached(source, &identity->build_id, is_file ? "elf" : "vdso");

	if (path && cfi__open(cfi, "", path, &identity->build_id))
		return;

	AUTO_FREE char *live = may_be_our_vdso(dso) ? xstrdup(RUNNING_VDSO)
			       : is_file	    ? path_in_process(dso)
						    : NULL;

	if (live)
		cfi__open(cfi, "", live, &identity->build_id);
}

struct cfi *dso__cfi(const struct dso *dso)
{
	return dso->contents->cfi;
}

struct dso *dso__new(const struct dso_identity *identity, struct symbol_source *source)
{
	struct dso *dso = xcalloc(1, sizeof(*dso));
	struct dso_contents *contents = xcalloc(1, sizeof(*contents));

	refcnt__init(dso, refcnt, 1);
	contents->source = source;
	contents->dump_image = -1;
	contents->symbols = &contents->binary.symbols;
	contents->cfi = cfi__new(find_cfi, dso);
	dso->contents = contents;
	dso->identity = *identity;
	dso->identity.path = arena__strdup(&contents->strings, identity->path);
	if (identity->anchor)
		dso->identity.anchor = arena__strdup(&contents->strings, identity->anchor);
	dso->name = shown_name(&dso->identity, &contents->strings);
	if (identity->kind == DSO_KERNEL && identity->build_id.size) {
		source->kernel_id = identity->build_id;
		source->has_anchor = identity->anchor && identity->load_address;
	}
	return dso;
}

struct dso *dso__get(struct dso *dso)
{
	refcnt__get(dso, refcnt);
	return dso;
}

void dso__put(struct dso *dso)
{
	if (!dso || !refcnt__put(dso, refcnt))
		return;
	cfi__delete(dso->contents->cfi);
	binary__exit(&dso->contents->binary);
	error__free(dso->contents->problem);
	arena__exit(&dso->contents->strings);
	free(dso->contents->image);
	file__close(&dso->contents->dump_image);
	free(dso->contents);
	refcnt__exit(dso, refcnt);
	free(dso);
}

static struct error *read_jit_dump(const struct dso *dso, struct strbuf *bytes)
{
	const struct symbol_source *source = dso->contents->source;
	const struct dso_identity *identity = &dso->identity;
	AUTO_FREE char *cached = symbol_source__cached(source, &identity->build_id, JIT_CACHE_ITEM);
	AUTO_FREE char *path = xasprintf("%s%s", source->options.symfs ?: "", identity->path);
	AUTO_FREE char *contained = xasprintf("/proc/%u/root%s", identity->pid, identity->path);
	struct error *error =
		jit_file__load(cached ?: path, source->options.recording_owner, bytes);

	if (error && !source->options.symfs)
		error__free(jit_file__load(contained, source->options.recording_owner, bytes));
	if (bytes->length)
		error__free(MOVE(error));
	return error;
}

struct error *dso__load_jit_dump(struct dso *dso, struct jit_dump *dump)
{
	struct dso_contents *contents = dso->contents;
	AUTO_STRBUF bytes = { 0 };

	TRY(read_jit_dump(dso, &bytes));
	TRY(error__wrap(jit_dump__parse(dump,
					cursor__over(strbuf__text(&bytes), bytes.length, false),
					&contents->dump_image),
			"%s", dso->identity.path));

	AUTO_FREE char *path = file__descriptor_path(contents->dump_image);

	contents->dump_image_path = arena__strdup(&contents->strings, path);
	return NULL;
}

bool dso__is_generated(const struct dso *dso)
{
	return dso->identity.kind == DSO_JIT || dso->contents->dump_image_path;
}

bool dso__is_tracer(const struct dso *dso)
{
	return !strcmp(dso->identity.path, TRACER_PATH);
}

bool dso__is_among(const struct dso *dso, const char *list)
{
	return !list || str__is_listed(list, dso->name) || str__is_listed(list, dso->identity.path);
}

static const char *image_of(const struct dso *dso)
{
	const struct dso_identity *identity = &dso->identity;
	struct dso_contents *contents = dso->contents;

	if (!contents->has_sought_image && !contents->source->options.kallsyms)
		contents->image =
			identity->kind == DSO_KERNEL
				? kernel_image__find(contents->source, &identity->build_id)
				: kernel_image__find_module(contents->source, identity->path,
							    dso->name, &identity->build_id);
	contents->has_sought_image = true;
	return contents->image;
}

bool dso__uses_kallsyms(const struct dso *dso)
{
	if (dso->identity.kind == DSO_KERNEL)
		return !dso->contents->source->options.vmlinux && !image_of(dso);
	return dso->identity.kind == DSO_MODULE && !image_of(dso);
}

void dso__prefetch(struct dso *dso)
{
	if (dso__uses_kallsyms(dso))
		symbol_source__prefetch(dso->contents->source);
}

static struct error *load_below_symfs(struct dso *dso, const char *path)
{
	return binary__load(&dso->contents->binary, dso->contents->source->options.symfs ?: "",
			    path, &dso->identity.build_id);
}

/* Frees @path, which may be NULL. */
static bool try_copy(struct dso *dso, char *path)
{
	struct dso_contents *contents = dso->contents;
	const struct build_id *id = &dso->identity.build_id;

	if (path)
		error__free(binary__load(&contents->binary, "",
					 arena__strdup(&contents->strings, path), id));
	free(path);
	return contents->binary.segments.count;
}

static bool load_from_cache(struct dso *dso, const char *item)
{
	return try_copy(
		dso, symbol_source__cached(dso->contents->source, &dso->identity.build_id, item));
}

static struct error *lack_of_symbols(const struct dso *dso)
{
	const struct build_id *id = &dso->contents->binary.build_id;
	AUTO_FREE char *debug_path = debug_file__path("", id);

	if (!id->size)
		return error__new(
			"%s: has no symbols; install its debug package, or don't strip it",
			dso->identity.path);
	return error__new(
		"%s: has no symbols; install its debug package, which has %s, or don't strip it",
		dso->identity.path, debug_path);
}

/* Without a build id, only its date tells. One below --symfs is a copy, and so is newer anyway. */
static bool may_be_rebuilt(const struct dso *dso)
{
	const struct symbol_options *options = &dso->contents->source->options;
	struct stat status;

	return !dso->identity.build_id.size && !options->symfs && options->recording_time.tv_sec &&
	       !stat(dso->identity.path, &status) &&
	       file_time__is_after(status.st_mtim, options->recording_time);
}

/* Of two files with one build id the larger has more to tell, unless that went to a debug file. */
static bool was_stripped(const struct dso *dso)
{
	const struct dso_identity *identity = &dso->identity;
	AUTO_FREE char *cached =
		symbol_source__cached(dso->contents->source, &identity->build_id, "elf");
	AUTO_ELF_FILE file = { 0 };
	AUTO_ELF_FILE debug = { 0 };

	if (file__size(cached) <= file__size(identity->path))
		return false;
	error__free(elf_file__open(&file, identity->path, &identity->build_id));
	return file.elf && !elf_file__open_debug(&file, "", identity->path, &debug);
}

static struct error *load_file(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	AUTO_FREE char *cause = NULL;

	if (contents->dump_image_path)
		return binary__load(&contents->binary, "", contents->dump_image_path,
				    &(struct build_id){ 0 });
	/* It has no symbols, and users can do nothing about a copy that is missing. */
	if (dso__is_tracer(dso)) {
		load_from_cache(dso, "elf");
		return NULL;
	}
	if (may_be_rebuilt(dso))
		return error__new(
			"%s: is newer than the recording, which has no build id for it; record again, or give '--symfs /' if it is the same build",
			dso->identity.path);

	struct error *error = was_stripped(dso) && load_from_cache(dso, "elf")
				      ? NULL
				      : load_below_symfs(dso, dso->identity.path);

	if (error && (load_from_cache(dso, "elf") || try_copy(dso, path_in_process(dso)) ||
		      try_copy(dso, debuginfod_cache__find(&dso->identity.build_id, "executable"))))
		error__free(MOVE(error));
	if (error) {
		cause = MOVE(error->message);
		error->message =
			xasprintf("%s; give --symfs a folder that has the recorded file", cause);
		return error;
	}
	if (contents->binary.mini_debug_problem)
		return MOVE(contents->binary.mini_debug_problem);
	return contents->binary.has_functions ? NULL : lack_of_symbols(dso);
}

static struct error *use_kallsyms(struct dso_contents *contents, struct kernel_symbols *found)
{
	contents->kallsyms = &found->kallsyms;
	contents->symbols = &found->kallsyms.symbols;
	return found->problem ? error__new("%s", found->problem->message) : NULL;
}

/* Each boot puts the kernel somewhere else, so its symbols move with the anchor. */
static struct error *load_kernel(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	const struct dso_identity *identity = &dso->identity;

	if (dso__uses_kallsyms(dso))
		TRY(use_kallsyms(contents, symbol_source__kernel(contents->source)));
	else if (contents->image)
		TRY(load_below_symfs(dso, contents->image));
	else
		TRY(binary__load(&contents->binary, "", contents->source->options.vmlinux,
				 &identity->build_id));

	const struct symbol *anchor =
		identity->anchor ? symbol_table__named(contents->symbols, identity->anchor) : NULL;

	if (anchor && identity->load_address)
		contents->bias = anchor->start - identity->load_address;
	return NULL;
}

static struct error *load_module(struct dso *dso)
{
	struct dso_contents *contents = dso->contents;
	u64 loaded_at = dso->identity.load_address;

	if (image_of(dso)) {
		contents->bias = RELOCATABLE_BASE - loaded_at;
		return load_below_symfs(dso, contents->image);
	}
	TRY(use_kallsyms(contents, symbol_source__module(contents->source, dso->name,
							 &dso->identity.build_id)));

	const struct kallsyms_module *module = kallsyms__module(contents->kallsyms, dso->name);

	if (!module) {
		contents->symbols = &contents->binary.symbols;
		return error__new("%s: is not among the kernel's symbols; load the module, or give "
				  "--kallsyms a copy made while it was loaded",
				  dso->name);
	}
	if (loaded_at && module->text - loaded_at >= MODULE_HEAD_LIMIT)
		contents->bias = (module->text & ~(PAGE - 1ULL)) - loaded_at;
	return NULL;
}

static struct error *load_vdso(struct dso *dso)
{
	if (load_from_cache(dso, "vdso") ||
	    (may_be_our_vdso(dso) && try_copy(dso, xstrdup(RUNNING_VDSO))))
		return NULL;
	return error__new(
		"%s: is neither in the build-id cache nor this process's own; copy ~/.debug from the recorded machine",
		dso->name);
}

static struct error *load_jit(struct dso *dso)
{
	return jit_map__load(dso->contents->symbols, &dso->identity, dso->contents->source);
}

/* The mapping says where the function ends. */
static struct error *load_ksymbol(struct dso *dso)
{
	symbol_table__add(dso->contents->symbols,
			  (struct symbol){ .start = dso->identity.load_address,
					   .end = UINT64_MAX,
					   .raw_name = dso->identity.path,
					   .kind = SYMBOL_FUNCTION });
	symbol_table__seal(dso->contents->symbols);
	return NULL;
}

static struct error *load_memory(struct dso *dso UNUSED)
{
	return NULL;
}

static struct dso_contents *loaded(struct dso *dso)
{
	static struct error *(*const loaders[])(struct dso * dso) = {
		[DSO_FILE] = load_file,	      [DSO_KERNEL] = load_kernel,
		[DSO_MODULE] = load_module,   [DSO_VDSO] = load_vdso,
		[DSO_MEMORY] = load_memory,   [DSO_JIT] = load_jit,
		[DSO_KSYMBOL] = load_ksymbol,
	};
	struct dso_contents *contents = dso->contents;

	if (likely(contents->is_loaded))
		return contents;
	contents->is_loaded = true;
	contents->problem = loaders[dso->identity.kind](dso);
	contents->binary.debug_options = (struct debug_options){
		.notes = contents->source->notes,
		.progress = contents->source->options.progress,
		.threads = parallel__cpus(),
		.uses_cache = true,
	};
	if (contents->symbols->symbols.count)
		notes__detail(contents->source->notes, "%s: has %zu symbols", dso->identity.path,
			      contents->symbols->symbols.count);
	return contents;
}

const char *dso__problem(struct dso *dso)
{
	const struct error *problem = loaded(dso)->problem;

	return problem ? problem->message : NULL;
}

u64 dso__address(struct dso *dso, u64 offset)
{
	struct dso_contents *contents = loaded(dso);

	if (dso->identity.kind == DSO_FILE || dso->identity.kind == DSO_VDSO)
		return segment_list__address(&contents->binary.segments, offset);
	return offset + contents->bias;
}

/* A cached kallsyms tells there of the day when it was made, and a vmlinux tells nothing. */
static bool is_past_kernel_image(const struct dso_contents *contents, u64 address)
{
	if (contents->kallsyms == &contents->source->cached.kallsyms)
		return address > contents->kallsyms->image_end;
	return contents->image && contents->symbols->symbols.count &&
	       address > vector__last(&contents->symbols->symbols)->end;
}

const struct symbol *dso__function_at(struct dso *dso, u64 address)
{
	struct dso_contents *contents = loaded(dso);
	struct symbol_source *source = contents->source;

	if (dso->identity.kind == DSO_KERNEL && is_past_kernel_image(contents, address))
		return symbol_table__at(&symbol_source__generated(source)->kallsyms.symbols,
					SYMBOL_FUNCTION, address - contents->bias);
	return symbol_table__at(contents->symbols, SYMBOL_FUNCTION, address);
}

u64 dso__call_before(struct dso *dso, u64 address)
{
	static const char *const trampolines[] = { "__restore*", "__kernel_*sigreturn",
						   "runtime.sigreturn*" };
	const struct symbol *symbol = dso__function_at(dso, address);

	return symbol && symbol->start == address && STR_MATCHES_ANY(trampolines, symbol->raw_name)
		       ? address
		       : address - 1;
}

const struct symbol *dso__variable_at(struct dso *dso, u64 address)
{
	return symbol_table__at(loaded(dso)->symbols, SYMBOL_VARIABLE, address);
}

bool dso__address_of(struct dso *dso, const char *raw_name, u64 *address)
{
	const struct symbol *symbol = symbol_table__named(loaded(dso)->symbols, raw_name);

	if (symbol)
		*address = symbol->start;
	return symbol;
}

const char *dso__symbol_name(struct dso *dso, const struct symbol *symbol)
{
	struct dso_contents *contents = dso->contents;

	/* The kernel's symbols are shared between dsos, and so between threads. */
	if (contents->source->options.keep_mangled || dso->identity.kind == DSO_KERNEL ||
	    contents->kallsyms)
		return symbol->raw_name;
	if (!symbol->name)
		((struct symbol *)symbol)->name = demangle(symbol->raw_name, &contents->strings);
	return symbol->name;
}

struct binary *dso__binary(struct dso *dso)
{
	return &loaded(dso)->binary;
}

struct source_line dso__line_at(struct dso *dso, u64 address)
{
	return debug_info__line_at(binary__debug_info(&loaded(dso)->binary), address);
}

struct error *dso__read_code(struct dso *dso, const struct symbol *symbol,
			     struct machine_code *code)
{
	struct binary *binary = &loaded(dso)->binary;

	if (!binary->segments.count)
		return error__new("%s: has no file to read code from", dso->name);
	return binary__read_code(binary, symbol, code);
}
