// SPDX-License-Identifier: GPL-2.0-only
#include "report/paths.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "names/outline.h"
#include "symbol/binary.h"

struct path_key {
	const struct interned *stack;
	const struct labels *task, *ip;
	size_t event;
};

DEFINE_MAP(path_counts, struct path_key, struct path);
DEFINE_MAP(task_labels, struct sample_context, const struct labels *);
DEFINE_MAP(parent_matches, const char *, bool);

struct dso_tally {
	u64 samples;
	bool lacks_names;
};

struct path_finder {
	struct report *report;
	const struct machine *machine;
	const struct stack_table *table;
	struct named_frames *named; /* by frame id */
	struct dso_tally *dsos;	    /* by dso id */
	struct task_labels tasks;
	struct path_counts counts;
	VECTOR(struct named_frame) stack;
	struct parent_matches parents; /* by a function's name */
};

static void path_finder__exit(struct path_finder *finder)
{
	hists__exit(&finder->report->hists);
	free(finder->named);
	free(finder->dsos);
	task_labels__exit(&finder->tasks);
	path_counts__exit(&finder->counts);
	vector__exit(&finder->stack);
	parent_matches__exit(&finder->parents);
}

static const struct graph_function *host_of(const struct named_frames *named)
{
	return named->items[named->count - 1].function;
}

static const struct named_frames *name_frame(struct path_finder *finder, const struct frame *frame)
{
	struct named_frames *named = &finder->named[frame->id];

	if (unlikely(!named->items)) {
		*named = labeller__frame(&finder->report->labeller, frame);
		finder->dsos[frame->location.dso_id].lacks_names |= !host_of(named)->symbol;
	}
	return named;
}

static const struct labels *name_context(struct path_finder *finder, struct sample_context context)
{
	struct report *report = finder->report;
	const struct labels **labels = task_labels__at(&finder->tasks, context);

	if (!*labels)
		*labels = labeller__context(&report->labeller, &report->sample_keys, &context);
	return *labels;
}

/* Returns the first function of the stack that was named last which matches -p, or NULL. */
static const char *find_parent(struct path_finder *finder)
{
	const struct report_options *options = &finder->report->options;
	const struct path path = { finder->stack.items, .depth = finder->stack.count };

	for (size_t i = 0; options->parent && i < path.depth; i++) {
		const struct graph_function *function =
			path__frame(&path, options->graph.order, i)->function;
		bool is_new;
		bool *matches = parent_matches__claim(&finder->parents, function->name, &is_new);

		if (is_new)
			*matches = function->symbol && !regexec(&finder->report->parent_pattern,
								function->name, 0, NULL, 0);
		if (*matches)
			return function->name;
	}
	return NULL;
}

static const struct interned *name_stack(struct path_finder *finder, const struct stack *stack)
{
	finder->stack.count = 0;
	vector__reserve(&finder->stack, 1);
	for (size_t i = 0; stack && i < stack->depth; i++) {
		const struct named_frames *named = name_frame(finder, stack->frames[i]);

		if (finder->report->options.hides_unresolved && !host_of(named)->symbol)
			continue;
		for (size_t j = 0; j < named->count; j++)
			vector__push(&finder->stack, named->items[j]);
	}
	return interner__add(&finder->report->stacks, finder->stack.items,
			     finder->stack.count * sizeof(struct named_frame));
}

static bool is_wanted(struct path_finder *finder, const struct task *task, const struct frame *ip)
{
	const struct report_options *options = &finder->report->options;
	struct dso *dso = machine__dso(finder->machine, (u32)ip->location.dso_id);

	if (!sample_filter__passes_task(&finder->report->input->filter, task) ||
	    !dso__is_among(dso, options->dsos))
		return false;
	if (!options->symbols && !options->symbol)
		return true;

	const char *name = namer__frame(&finder->report->input->namer, ip, CODE_FUNCTION).function
				   ?: host_of(name_frame(finder, ip))->name;

	return options->symbol ? name__matches(name, options->symbol)
			       : name__is_listed(name, options->symbols);
}

static void add_to_path(struct path *path, const struct hists_entry *entry, const struct frame *ip,
			u64 latency)
{
	hist_count__add(&path->count, entry->value);
	path->kernel_period += ip->is_in_kernel ? entry->value.period : 0;
	path->latency += latency;
}

/* Returns the entry's path, or NULL if a filter leaves it out. */
static struct path *path_of(struct path_finder *finder, const struct hists_entry *entry,
			    const struct frame *ip, const struct sample_class *class)
{
	const struct report *report = finder->report;
	const struct task *task = machine__task(finder->machine, entry->key.task);

	if (!is_wanted(finder, task, ip))
		return NULL;

	const struct interned *stack = name_stack(finder, entry->key.stack);
	const struct sample_context context = {
		task, report->input->session->data->evlist.evsels.items[entry->key.tag], class,
		find_parent(finder)
	};

	if (report->options.hides_orphans && !context.parent)
		return NULL;
	finder->dsos[ip->location.dso_id].samples += entry->value.samples;
	return path_counts__at(&finder->counts,
			       (struct path_key){ stack, name_context(finder, context),
						  name_frame(finder, ip)->as_ip, entry->key.tag });
}

static void add_entry(struct path_finder *finder, const struct hists_entry *entry,
		      struct event_total *total)
{
	const struct report *report = finder->report;
	const struct frame *ip =
		stack_table__frame(finder->table, sample_key__frame_id(&entry->key));
	const struct sample_class *class =
		sample_keys__class(&report->sample_keys, sample_key__class(&entry->key));
	u64 latency = entry->value.period / (class->parallelism ?: 1);

	if (report->options.hides_unresolved && !host_of(name_frame(finder, ip))->symbol)
		return;

	struct path *path = path_of(finder, entry, ip, class);

	if (path)
		add_to_path(path, entry, ip, latency);
	if (path || !report->options.is_relative) {
		hist_count__add(&total->count, entry->value);
		total->latency += latency;
	}
}

static void tell_missing(const struct path_finder *finder, struct notes *notes)
{
	for (u32 id = DSO_ID_UNKNOWN + 1; id < machine__dso_count(finder->machine); id++) {
		struct dso *dso = machine__dso(finder->machine, id);
		struct dso_tally tally = finder->dsos[id];

		if (!tally.lacks_names || dso->identity.kind == DSO_MEMORY || !dso__problem(dso))
			continue;
		if (tally.samples)
			notes__warn(notes, "%s (%" PRIu64 " sample%s)", dso__problem(dso),
				    tally.samples, plural(tally.samples));
		else
			notes__warn(notes, "%s (callers only)", dso__problem(dso));
	}
}

typedef VECTOR(u64) offset_list;

DEFINE_MAP(offsets_by_dso, struct dso *, offset_list);

struct preloader {
	struct offsets_by_dso dsos;
	bool needs_dwarf;
	atomic_size_t next;
};

static struct error *preload(void *context, unsigned int worker UNUSED)
{
	struct preloader *preloader = context;

	for (size_t i;
	     (i = atomic_fetch_add(&preloader->next, 1)) < map__count(&preloader->dsos);) {
		struct offsets_by_dso_entry *entry = &preloader->dsos.entries.items[i];
		struct binary *binary = dso__binary(entry->key);
		AUTO_FREE offset_list code = entry->value;

		if (!preloader->needs_dwarf || !binary->has_functions)
			continue;
		vector__for_each(place, &code)
			*place = dso__address(entry->key, *place);
		debug_info__prefetch(binary__debug_info(binary), code.items, code.count);
	}
	return NULL;
}

/* Files share nothing, so their symbols and DWARF can be read side by side before naming starts. */
static struct error *load_files(const struct path_finder *finder, struct session *session)
{
	const struct labeller *labeller = &finder->report->labeller;
	struct preloader preloader = { .needs_dwarf =
					       labeller->needs_inlined || labeller->needs_lines };
	size_t earlier_notes = session->notes->list.count;

	for (u32 i = 0; i < stack_table__frame_count(finder->table); i++) {
		struct location code = stack_table__frame(finder->table, i)->location;
		struct dso *dso = machine__dso(finder->machine, (u32)code.dso_id);
		offset_list *offsets = dso->identity.kind == DSO_FILE
					       ? offsets_by_dso__at(&preloader.dsos, dso)
					       : NULL;

		if (offsets && preloader.needs_dwarf)
			vector__push(offsets, code.offset);
	}

	struct error *error =
		parallel__run((unsigned int)MIN(session->threads, map__count(&preloader.dsos)),
			      preload, &preloader);

	notes__sort_from(session->notes, earlier_notes);
	offsets_by_dso__exit(&preloader.dsos);
	return error;
}

struct error *report__find_paths(struct report *report, struct event_total *totals)
{
	struct session *session = report->input->session;
	GUARD(path_finder__exit)
	struct path_finder finder = { report, session->machine, .table = &report->input->stacks };
	size_t frames = stack_table__frame_count(finder.table);

	if (report->labeller.needs_symbols && !report->options.dsos)
		TRY(load_files(&finder, session));
	for (u32 id = 0; report->labeller.needs_lines && id < frames; id++)
		labeller__add_files(&report->labeller, stack_table__frame(finder.table, id));
	finder.named = xcalloc(frames + 1, sizeof(*finder.named));
	finder.dsos = xcalloc(machine__dso_count(session->machine), sizeof(*finder.dsos));
	map__for_each(entry, &report->hists)
		add_entry(&finder, entry, &totals[entry->key.tag]);
	map__for_each(entry, &finder.counts) {
		struct path path = entry->value;

		path.frames = (const void *)entry->key.stack->bytes;
		path.depth = entry->key.stack->size / sizeof(struct named_frame);
		path.task = entry->key.task;
		path.ip = entry->key.ip;
		path.event = entry->key.event;
		vector__push(&report->paths, path);
	}
	if (report->labeller.needs_symbols)
		tell_missing(&finder, session->notes);
	return NULL;
}
