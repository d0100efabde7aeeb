// SPDX-License-Identifier: GPL-2.0-only
#include "report/paths.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "names/outline.h"
#include "symbol/binary.h"
#include "symbol/demangle.h"

struct path_key {
	const struct interned *stack;
	const struct labels *task, *ip;
	size_t event;
};

DEFINE_MAP(path_counts, struct path_key, struct hist_count);
DEFINE_MAP(task_labels, u64, const struct labels *);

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
};

static void path_finder__exit(struct path_finder *finder)
{
	hists__exit(&finder->report->hists);
	free(finder->named);
	free(finder->dsos);
	task_labels__exit(&finder->tasks);
	path_counts__exit(&finder->counts);
	vector__exit(&finder->stack);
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

static const struct labels *name_task(struct path_finder *finder, const struct task *task, u32 cpu)
{
	const struct labels **labels = task_labels__at(&finder->tasks, (u64)task->id << 32 | cpu);

	if (!*labels)
		*labels = labeller__task(&finder->report->labeller, task, cpu);
	return *labels;
}

static const struct interned *name_stack(struct path_finder *finder, const struct stack *stack)
{
	finder->stack.count = 0;
	vector__reserve(&finder->stack, 1);
	for (size_t i = 0; stack && i < stack->depth; i++) {
		const struct named_frames *named = name_frame(finder, stack->frames[i]);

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
			       : symbol_name__is_listed(options->symbols, name);
}

static void add_entry(struct path_finder *finder, const struct hists_entry *entry)
{
	const struct task *task = machine__task(finder->machine, entry->key.task);
	const struct frame *ip =
		stack_table__frame(finder->table, sample_key__frame_id(&entry->key));

	if (!is_wanted(finder, task, ip))
		return;

	struct path_key key = {
		.stack = name_stack(finder, entry->key.stack),
		.task = name_task(finder, task, sample_key__cpu(&entry->key)),
		.ip = name_frame(finder, ip)->as_ip,
		.event = entry->key.tag,
	};

	hist_count__add(path_counts__at(&finder->counts, key), entry->value);
	finder->dsos[ip->location.dso_id].samples += entry->value.samples;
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

struct error *report__find_paths(struct report *report, struct hist_count *totals)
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
	map__for_each(entry, &report->hists) {
		hist_count__add(&totals[entry->key.tag], entry->value);
		add_entry(&finder, entry);
	}
	map__for_each(entry, &finder.counts) {
		struct path_key key = entry->key;

		vector__push(&report->paths,
			     (struct path){ (const void *)key.stack->bytes,
					    key.stack->size / sizeof(struct named_frame), key.task,
					    key.ip, key.event, entry->value });
	}
	if (report->labeller.needs_symbols)
		tell_missing(&finder, session->notes);
	return NULL;
}
