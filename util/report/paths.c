// SPDX-License-Identifier: GPL-2.0-only
#include "report/paths.h"

#include <stdatomic.h>

#include "base/parallel.h"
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
	struct sample_filter by_time_and_cpu, by_task;
	struct stack_hists hists;
	struct named_frames *named; /* by frame id */
	struct dso_tally *dsos;	    /* by dso id */
	struct task_labels tasks;
	struct path_counts counts;
	VECTOR(struct named_frame) stack;
};

static void path_finder__exit(struct path_finder *finder)
{
	sample_filter__exit(&finder->by_time_and_cpu);
	sample_filter__exit(&finder->by_task);
	stack_hists__exit(&finder->hists);
	free(finder->named);
	free(finder->dsos);
	task_labels__exit(&finder->tasks);
	path_counts__exit(&finder->counts);
	vector__exit(&finder->stack);
}

static struct frame_place place_of(const struct path_finder *finder, u32 frame)
{
	return finder->hists.frames.entries.items[frame].key;
}

static const struct function *host_of(const struct named_frames *named)
{
	return named->items[named->count - 1].function;
}

static const struct named_frames *name_frame(struct path_finder *finder, u32 frame)
{
	struct named_frames *named = &finder->named[frame];

	if (unlikely(!named->items)) {
		struct frame_place place = place_of(finder, frame);

		*named = namer__frame(&finder->report->namer, place);
		finder->dsos[frame_place__dso_id(place)].lacks_names |= !host_of(named)->symbol;
	}
	return named;
}

static const struct labels *name_task(struct path_finder *finder, const struct task *task, u32 cpu)
{
	const struct labels **labels = task_labels__at(&finder->tasks, (u64)task->id << 32 | cpu);

	if (!*labels)
		*labels = namer__task(&finder->report->namer, task, cpu);
	return *labels;
}

static const struct interned *name_stack(struct path_finder *finder, const u32 *frames,
					 size_t count)
{
	finder->stack.count = 0;
	vector__reserve(&finder->stack, 1);
	for (size_t i = 0; i < count; i++) {
		const struct named_frames *named = name_frame(finder, frames[i]);

		for (size_t j = 0; j < named->count; j++)
			vector__push(&finder->stack, named->items[j]);
	}
	return interner__add(&finder->report->stacks, finder->stack.items,
			     finder->stack.count * sizeof(struct named_frame));
}

static bool is_wanted(struct path_finder *finder, const struct task *task, u32 ip)
{
	const struct report_options *options = &finder->report->options;
	const struct stamp stamp = { .pid = task->pid, .tid = task->tid };
	struct dso *dso = machine__dso(finder->machine, frame_place__dso_id(place_of(finder, ip)));

	if (!sample_filter__passes(&finder->by_task, &stamp, task))
		return false;
	if (!dso__is_among(dso, options->dsos))
		return false;
	if (!options->symbols)
		return true;

	const struct function *host = host_of(name_frame(finder, ip));

	return symbol_name__is_listed(
		options->symbols, host->symbol ? dso__symbol_name(dso, host->symbol) : host->name);
}

static void add_entry(struct path_finder *finder, const struct stack_counts_entry *entry)
{
	const struct interned *stack = stack_hists__stack(&finder->hists, entry->key);
	const struct task *task = machine__task(finder->machine, stack_key__task(entry->key));
	const u32 *frames = (const void *)stack->bytes;

	if (!is_wanted(finder, task, frames[0]))
		return;

	struct path_key key = {
		.stack = name_stack(finder, frames + 1, stack->size / sizeof(u32) - 1),
		.task = name_task(finder, task, stack_key__cpu(entry->key)),
		.ip = name_frame(finder, frames[0])->as_ip,
		.event = stack_key__event(entry->key),
	};

	hist_count__add(path_counts__at(&finder->counts, key), entry->value);
	finder->dsos[frame_place__dso_id(place_of(finder, frames[0]))].samples +=
		entry->value.samples;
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

/* Time and CPU narrow what percentages are of, so they alone apply during the scan. */
static struct error *count_stacks(struct path_finder *finder, struct session *session)
{
	const struct report_options *options = &finder->report->options;
	struct sample_filter_options early = { .cpus = options->filter.cpus,
					       .time = options->filter.time };
	struct sample_filter_options late = options->filter;
	bool needs_stacks = !options->hides_children || options->graph.style != GRAPH_NONE;
	struct stack_request request = { &finder->by_time_and_cpu,
					 needs_stacks ? options->max_stack : 0,
					 sort_order__has(&options->sort, SORT_CPU) };

	late.cpus = late.time = NULL;
	TRY(sample_filter__init(&finder->by_time_and_cpu, &early));
	TRY(sample_filter__check(&finder->by_time_and_cpu, session));
	TRY(sample_filter__init(&finder->by_task, &late));
	if (finder->report->namer.needs_symbols && !options->dsos)
		dso__prefetch(machine__kernel(session->machine));
	return stack_hists__collect(&finder->hists, session, &request);
}

struct preloader {
	VECTOR(struct dso *) dsos;
	bool needs_dwarf;
	atomic_size_t next;
};

static struct error *preload(void *context, unsigned int worker UNUSED)
{
	struct preloader *preloader = context;

	for (size_t i; (i = atomic_fetch_add(&preloader->next, 1)) < preloader->dsos.count;) {
		struct binary *binary = dso__binary(preloader->dsos.items[i]);

		if (preloader->needs_dwarf && binary->has_functions)
			binary__debug_info(binary);
	}
	return NULL;
}

/* Files share nothing, so their symbols and DWARF can be read side by side before naming starts. */
static struct error *load_files(const struct path_finder *finder, struct session *session)
{
	AUTO_FREE bool *is_seen = xcalloc(machine__dso_count(finder->machine), sizeof(*is_seen));
	const struct namer *namer = &finder->report->namer;
	struct preloader preloader = { .needs_dwarf = namer->needs_inlined || namer->needs_lines };
	size_t earlier_notes = session->notes->list.count;

	map__for_each(frame, &finder->hists.frames) {
		u32 id = frame_place__dso_id(frame->key);
		struct dso *dso = machine__dso(finder->machine, id);

		if (!is_seen[id] && dso->identity.kind == DSO_FILE)
			vector__push(&preloader.dsos, dso);
		is_seen[id] = true;
	}

	struct error *error = parallel__run(
		(unsigned int)MIN(session->threads, preloader.dsos.count), preload, &preloader);

	notes__sort_from(session->notes, earlier_notes);
	vector__exit(&preloader.dsos);
	return error;
}

struct error *report__find_paths(struct report *report, struct session *session,
				 struct hist_count *totals)
{
	GUARD(path_finder__exit)
	struct path_finder finder = { .report = report, .machine = session->machine };

	TRY(count_stacks(&finder, session));
	if (report->namer.needs_symbols && !report->options.dsos)
		TRY(load_files(&finder, session));
	for (u32 i = 0; report->namer.needs_lines && i < map__count(&finder.hists.frames); i++)
		namer__add_files(&report->namer, place_of(&finder, i));
	finder.named = xcalloc(map__count(&finder.hists.frames) + 1, sizeof(*finder.named));
	finder.dsos = xcalloc(machine__dso_count(session->machine), sizeof(*finder.dsos));
	map__for_each(entry, &finder.hists.counts) {
		hist_count__add(&totals[stack_key__event(entry->key)], entry->value);
		add_entry(&finder, entry);
	}
	map__for_each(entry, &finder.counts) {
		struct path_key key = entry->key;

		vector__push(&report->paths,
			     (struct path){ (const void *)key.stack->bytes,
					    key.stack->size / sizeof(struct named_frame), key.task,
					    key.ip, key.event, entry->value });
	}
	if (report->namer.needs_symbols)
		tell_missing(&finder, session->notes);
	return NULL;
}
