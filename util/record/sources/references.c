// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/references.h"

#include "base/parallel.h"
#include "base/str.h"
#include "record/sources/reference_probes.h"
#include "record/target_binaries.h"
#include "symbol/demangle.h"

/* g_object_new() has many forms, which all end in the first of these. */
static const char *const gobject_functions[REFERENCE_ROLES] = { "g_type_create_instance",
								"g_object_ref", "g_object_unref",
								"g_type_free_instance" };

struct reference_tracer {
	const struct reference_options *options;
	struct uprobe_group probes;
};

struct probe_search {
	struct reference_probes probes;
	struct notes *notes;
	struct interner paths;
	binary_list binaries; /* the targets' own, and then those that were named */
	size_t target_count;
};

struct wanted_function {
	enum reference_role role;
	const char *name;
	const char *label; /* for the event's name */
	bool is_known;	   /* a preset vouches that probes on it are enough */
};

static void probe_search__exit(struct probe_search *search)
{
	vector__for_each(binary, &search->binaries) {
		binary__exit(*binary);
		free(*binary);
	}
	vector__exit(&search->binaries);
	interner__exit(&search->paths);
	reference_probes__exit(&search->probes);
}

static struct error *load_binary(struct probe_search *search, const char *path)
{
	struct binary *binary = xmalloc(sizeof(*binary));
	struct error *error = binary__load(binary, "", path, &(struct build_id){ 0 });

	binary->debug_options =
		(struct debug_options){ .threads = parallel__cpus(), .uses_cache = true };
	vector__push(&search->binaries, binary);
	return error;
}

/*
 * A compiler's copy of @name, such as "f.isra.0", may take other arguments, so calls of it are
 * missed too. A name that has dots itself, as in Go, is no copy.
 */
static bool is_copy(const struct symbol *function, const char *name)
{
	return strcmp(function->raw_name, name) != 0 && strchr(function->raw_name, '.') &&
	       !strstr(function->raw_name, ".lto_priv") && !strstr(function->raw_name, ".llvm.");
}

static bool is_named(struct binary *binary, const struct symbol *symbol, const char *name)
{
	const char *last = strrchr(name, ':');

	if (symbol->kind != SYMBOL_FUNCTION || !strstr(symbol->raw_name, last ? last + 1 : name) ||
	    strstr(symbol->raw_name, "@plt"))
		return false;
	return !strcmp(symbol->raw_name, name) ||
	       !strcmp(demangle_briefly(symbol->raw_name, &binary->names), name);
}

/* A library's function can be inlined only within it, and a header's anywhere. */
static bool may_miss_calls(const struct probe_search *search, const struct wanted_function *wanted,
			   struct binary *binary)
{
	const char *last = strrchr(wanted->name, ':');
	bool has_copy = false;

	if (wanted->is_known)
		return false;
	vector__for_each(symbol, &binary->symbols.symbols)
		has_copy |= is_named(binary, symbol, wanted->name) &&
			    is_copy(symbol, wanted->name) && !strstr(symbol->raw_name, ".cold");

	enum inlining inlining =
		debug_info__inlining_of(binary__debug_info(binary), last ? last + 1 : wanted->name);

	if (inlining == INLINING_UNKNOWN && !has_copy)
		notes__warn(
			search->notes,
			"%s: has no debug information to tell whether %s was inlined; such calls would be missed",
			binary->path, wanted->name);
	if (inlining != INLINED && !has_copy)
		return false;
	notes__warn(
		search->notes,
		"%s: %s was inlined, and those calls can't be traced; build with -fno-inline, or mark it noinline",
		binary->path, wanted->name);
	return true;
}

static struct error *probe_binary(struct probe_search *search, const struct wanted_function *wanted,
				  struct binary *binary, bool is_inlined_elsewhere)
{
	bool is_inlined = false;
	u64 last_start = 0;

	vector__for_each(symbol, &binary->symbols.symbols) {
		if (!is_named(binary, symbol, wanted->name) || is_copy(symbol, wanted->name) ||
		    symbol->start == last_start)
			continue;
		if (!last_start)
			is_inlined = is_inlined_elsewhere || may_miss_calls(search, wanted, binary);
		last_start = symbol->start;

		const struct traced_function function = { wanted->role, wanted->label, binary,
							  symbol, is_inlined };

		TRY(error__wrap(reference_probes__add(&search->probes, &function),
				"%s: can't probe %s", binary->path, wanted->name));
	}
	return NULL;
}

/* Whether the program has inlined a function that one of its libraries defines. */
static bool is_inlined_in_program(const struct probe_search *search,
				  const struct wanted_function *wanted)
{
	struct binary *program = search->target_count ? search->binaries.items[0] : NULL;

	if (!program || wanted->is_known || symbol_table__named(&program->symbols, wanted->name) ||
	    debug_info__inlining_of(binary__debug_info(program), wanted->name) != INLINED)
		return false;
	return may_miss_calls(search, wanted, program);
}

static struct error *probe_function(struct probe_search *search, struct wanted_function wanted)
{
	const char *colon =
		strchr(wanted.name, '/') ? strchr(strrchr(wanted.name, '/'), ':') : NULL;
	size_t before = search->probes.event_count, first = 0, end = search->target_count;

	if (colon) {
		first = search->binaries.count;
		end = first + 1;
		TRY(load_binary(search, interner__add(&search->paths, wanted.name,
						      (size_t)(colon - wanted.name))
						->bytes));
		wanted.name = colon + 1;
	}
	wanted.label = wanted.label ?: wanted.name;

	bool is_inlined = is_inlined_in_program(search, &wanted);

	for (size_t i = first; i < end; i++)
		TRY(probe_binary(search, &wanted, search->binaries.items[i], is_inlined));
	if (search->probes.event_count > before)
		return NULL;
	return error__new(
		"there is no function %s to probe: it may be inlined everywhere, stripped, or in a library that is loaded later, which PATH:FUNCTION can name",
		wanted.name);
}

static struct error *add_events(void *state, event_list *events,
				const struct record_settings *settings, struct notes *notes)
{
	struct reference_tracer *tracer = state;
	GUARD(probe_search__exit)
	struct probe_search search = {
		{ &tracer->probes, events, settings, .binaries = &search.binaries }, .notes = notes
	};

	TRY(target_binaries__find(&search.paths, settings));
	search.target_count = search.paths.by_id.count;

	/* One that can't be read, such as a deleted one, just has no functions. */
	for (size_t i = 0; i < search.target_count; i++)
		error__free(load_binary(&search, search.paths.by_id.items[i]->bytes));
	for (enum reference_role role = 0; role < REFERENCE_ROLES; role++) {
		const struct function_names *named = &tracer->options->functions[role];

		if (tracer->options->traces_gobject)
			TRY(probe_function(&search,
					   (struct wanted_function){
						   role, gobject_functions[role],
						   role == REFERENCE_NEW ? GOBJECT_CLASS : NULL,
						   true }));
		for (size_t i = 0; i < named->count; i++)
			TRY(probe_function(&search, (struct wanted_function){
							    role, .name = named->names[i] }));
	}
	return NULL;
}

static void release(void *state)
{
	struct reference_tracer *tracer = state;

	uprobe_group__exit(&tracer->probes);
	free(tracer);
}

struct record_source reference_source(const struct reference_options *options)
{
	struct reference_tracer *tracer = xmalloc(sizeof(*tracer));

	*tracer = (struct reference_tracer){ options, .probes.prefix = REFERENCE_GROUP_PREFIX };
	return (struct record_source){ tracer, add_events, .release = release,
				       .needs_whole_run = true };
}
