// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/references.h"

#include <ctype.h>

#include "arch/architecture.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/str.h"
#include "record/target_binaries.h"
#include "record/uprobes.h"
#include "symbol/binary.h"
#include "symbol/demangle.h"

enum {
	SNAPSHOT_SIZE = 4096,
	LONGEST_NAME = 48, /* the kernel's limit is 63, with the role and the number */
};

/* g_object_new() has many forms, which all end in the first of these. */
static const char *const gobject_functions[REFERENCE_ROLES] = { "g_type_create_instance",
								"g_object_ref", "g_object_unref",
								"g_type_free_instance" };

struct reference_tracer {
	const struct reference_options *options;
	struct uprobe_group probes;
	size_t probe_count;
};

struct probe_search {
	struct reference_tracer *tracer;
	event_list *events;
	const struct record_settings *settings;
	struct notes *notes;
	struct interner paths;
	VECTOR(struct binary *) binaries; /* the targets' own, and then those that were named */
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
 * The kernel takes a probe on an instruction with a lock prefix, but never places it. An optimized
 * get often starts with one, and the instruction after it still has the argument and the stack.
 */
static struct error *choose_address(struct binary *binary, const struct symbol *function,
				    enum reference_role role, u64 *address)
{
	GUARD(machine_code__exit) struct machine_code code = { 0 };
	AUTO_FREE effect_list effects = { 0 };

	TRY(binary__read_code(binary, function, &code));
	architecture__host()->decode(&code, &effects);
	*address = function->start;

	bool is_atomic = false;

	vector__for_each(effect, &effects) {
		if (effect->address != *address && !is_atomic)
			return NULL;
		is_atomic = effect->is_atomic || (effect->address == *address && is_atomic);
		*address = effect->address;
		if (is_atomic && role == REFERENCE_NEW)
			return error__new("it starts with an atomic instruction");
	}
	return is_atomic ? error__new("it has only atomic instructions") : NULL;
}

static u64 file_offset(const struct binary *binary, u64 address)
{
	vector__for_each(segment, &binary->segments) {
		if (address - segment->address < segment->size)
			return address - segment->address + segment->offset;
	}
	return address;
}

static char *event_name(const struct wanted_function *wanted, size_t number, bool is_inlined)
{
	char *name =
		xasprintf("%s%.*s_%zu_%.*s", reference_role__name(wanted->role), is_inlined,
			  &(char){ REFERENCE_INLINED_MARK }, number, LONGEST_NAME, wanted->label);

	for (char *at = name; *at; at++)
		*at = isalnum((u8)*at) ? *at : '_';
	return name;
}

static struct error *add_probe(struct probe_search *search, const struct wanted_function *wanted,
			       struct binary *binary, const struct symbol *function,
			       bool is_inlined)
{
	const struct architecture *host = architecture__host();
	struct reference_tracer *tracer = search->tracer;
	bool is_new = wanted->role == REFERENCE_NEW;
	AUTO_FREE char *name = event_name(wanted, tracer->probe_count++, is_inlined);
	AUTO_FREE char *fields = xasprintf(
		REFERENCE_OBJECT_FIELD "=%%%s",
		host->perf_names[host->perf_numbers[is_new ? host->result : host->arguments[0]]]);
	AUTO_CLOSE int fd = -1;
	u64 address;

	if (binary->machine != host->machine)
		return error__new("it is code for another processor");
	TRY(choose_address(binary, function, wanted->role, &address));
	TRY(file__open_regular(binary->path, &fd));
	TRY(uprobe_group__add(
		&tracer->probes,
		&(struct uprobe){ name, fd, file_offset(binary, address), is_new, fields }));

	AUTO_FREE char *tracepoint = xasprintf("%s:%s", tracer->probes.name, name);

	TRY(event_list__parse(search->events, &(struct event_sources){ 0 }, tracepoint));

	struct event *event = vector__last(search->events);

	event->attr.sample_period = 1;
	event->attr.exclude_callchain_kernel = 1;
	event->stacks = wanted->role == REFERENCE_FREE
				? (struct stack_choice){ .method = STACKS_NONE }
				: record_settings__stack_copy(search->settings, SNAPSHOT_SIZE);
	return NULL;
}

/* A compiler's copy, such as "f.isra.0", may take other arguments, so calls of it are missed too.
 */
static bool is_copy(const struct symbol *function)
{
	return strchr(function->raw_name, '.') && !strstr(function->raw_name, ".lto_priv") &&
	       !strstr(function->raw_name, ".llvm.");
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
		has_copy |= is_named(binary, symbol, wanted->name) && is_copy(symbol) &&
			    !strstr(symbol->raw_name, ".cold");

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
		if (!is_named(binary, symbol, wanted->name) || is_copy(symbol) ||
		    symbol->start == last_start)
			continue;
		if (!last_start)
			is_inlined = is_inlined_elsewhere || may_miss_calls(search, wanted, binary);
		last_start = symbol->start;
		TRY(error__wrap(add_probe(search, wanted, binary, symbol, is_inlined),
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
	size_t before = search->tracer->probe_count, first = 0, end = search->target_count;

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
	if (search->tracer->probe_count > before)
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
	struct probe_search search = { tracer, events, settings, .notes = notes };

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
