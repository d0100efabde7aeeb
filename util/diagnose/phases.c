// SPDX-License-Identifier: GPL-2.0-only
#include "diagnose/phases.h"

#include "base/long_names.h"
#include "diagnose/thresholds.h"
#include "names/own_code.h"

enum {
	LISTED_FUNCTIONS = 3,
	NAME_WIDTH = 40,
	COMPARED_CALLS = 2, /* a function and its caller */
};

/* A function of the program's, with its caller unless that is NULL. */
struct own_call {
	const char *names[COMPARED_CALLS];
};

struct call_and_thread {
	struct own_call call;
	u64 thread;
};

struct call_samples {
	u64 total, most_of_one_thread;
};

struct phase_line {
	const char *function, *file;
	u64 line, is_serial;
};

struct phase_function {
	const char *name;
	u64 is_serial;
};

DEFINE_MAP(samples_by_thread, struct call_and_thread, u64);
DEFINE_MAP(samples_by_call, struct own_call, struct call_samples);
DEFINE_MAP(phase_lines, struct phase_line, struct phase);
DEFINE_MAP(phase_functions, struct phase_function, double);

struct phase_finder {
	struct namer *namer;
	source_stack frames; /* of one stack: the program's own, up to the next library's */
	struct samples_by_call calls;
	struct phase_lines lines;
	struct phase_functions functions;
};

static void phase_finder__exit(struct phase_finder *finder)
{
	vector__exit(&finder->frames);
	samples_by_call__exit(&finder->calls);
	phase_lines__exit(&finder->lines);
	phase_functions__exit(&finder->functions);
}

/* Inlined code of a library's, as in an iterator, does not part a function from its caller. */
static void find_own_frames(struct phase_finder *finder, const struct stack *stack)
{
	AUTO_FREE source_stack all = { 0 };

	finder->frames.count = 0;
	namer__expand_user_stack(finder->namer, stack, &all);
	if (!all.count)
		return;

	const struct stack_frame *first = source_stack__own_frame(&all);

	for (const struct stack_frame *frame = first;
	     frame <= vector__last(&all) &&
	     (frame->dso == first->dso || !stack_frame__is_library(frame));
	     frame++) {
		if (frame == first || !stack_frame__is_library(frame))
			vector__push(&finder->frames, *frame);
	}
}

/* In a stripped program, the function's start tells it from the others. */
static const char *name_at(struct phase_finder *finder, size_t position)
{
	if (position >= finder->frames.count)
		return NULL;

	const struct stack_frame *frame = &finder->frames.items[position];

	return frame->function ? namer__function(finder->namer, frame)
			       : interner__printf(&finder->namer->texts, "[%s]", frame->dso->name);
}

static struct own_call call_at(struct phase_finder *finder, size_t position, bool has_caller)
{
	return (struct own_call){ { name_at(finder, position),
				    has_caller ? name_at(finder, position + 1) : NULL } };
}

static void count_call(struct phase_finder *finder, struct samples_by_thread *by_thread,
		       struct call_and_thread key, u64 samples)
{
	u64 of_thread = *samples_by_thread__at(by_thread, key) += samples;
	struct call_samples *call = samples_by_call__at(&finder->calls, key.call);

	call->total += samples;
	call->most_of_one_thread = MAX(call->most_of_one_thread, of_thread);
}

static void count_calls(struct phase_finder *finder, const struct sample_totals *samples)
{
	GUARD(samples_by_thread__exit) struct samples_by_thread by_thread = { 0 };

	map__for_each(entry, samples) {
		find_own_frames(finder, entry->key.stack);
		for (size_t i = 0; i < finder->frames.count; i++) {
			for (int has_caller = 0; has_caller <= (i + 1 < finder->frames.count);
			     has_caller++)
				count_call(finder, &by_thread,
					   (struct call_and_thread){ call_at(finder, i, has_caller),
								     entry->key.actor },
					   entry->value);
		}
	}
}

static bool is_parallel(struct phase_finder *finder, size_t position, bool has_caller)
{
	const struct call_samples *call =
		samples_by_call__find(&finder->calls, call_at(finder, position, has_caller));

	return call && percent_of(call->total - call->most_of_one_thread, call->total) >=
			       LEAST_PARALLEL_PERCENT;
}

static void add_stack(struct phase_finder *finder, const struct stack *stack, double ns,
		      struct phases *phases)
{
	size_t named = 0;

	find_own_frames(finder, stack);
	while (named < finder->frames.count && is_parallel(finder, named, false))
		named++;

	/* The main thread may join the workers in their work, and so have one frame more. */
	bool is_serial = named < finder->frames.count &&
			 (named < COMPARED_CALLS || name_at(finder, named + 1));

	(is_serial || !finder->frames.count ? &phases->serial : &phases->uneven)->ns += ns;
	if (!finder->frames.count)
		return;
	named = is_serial ? named : 0;

	const struct stack_frame *frame = &finder->frames.items[named];
	const char *function = name_at(finder, named);
	struct phase *line = phase_lines__at(
		&finder->lines,
		(struct phase_line){ function, frame->source.file, frame->source.line, is_serial });

	*line = (struct phase){ is_serial, line->ns + ns, *frame, function, NULL };
	*phase_functions__at(&finder->functions, (struct phase_function){ function, is_serial }) +=
		ns;
}

/* Gives @phase the chief line of its chief function. */
static void name_phase(struct phase_finder *finder, struct phase *phase)
{
	double most_of_function = 0, most_of_line = 0;

	map__for_each(entry, &finder->lines) {
		const struct phase *line = &entry->value;
		double of_function = *phase_functions__at(
			&finder->functions,
			(struct phase_function){ line->function, line->is_serial });

		if (line->is_serial != phase->is_serial ||
		    ORDER_BY(COMPARE(of_function, most_of_function),
			     COMPARE(line->ns, most_of_line)) <= 0)
			continue;
		most_of_function = of_function;
		most_of_line = line->ns;
		phase->frame = line->frame;
		phase->function = line->function;
	}
}

static int compare_functions(const void *left, const void *right)
{
	const struct phase_functions_entry *a = left, *b = right;

	return ORDER_BY(COMPARE(b->value, a->value), strcmp(a->key.name, b->key.name));
}

/* The finder's functions must have been sorted. */
static void list_functions(struct phase_finder *finder, struct phase *phase)
{
	AUTO_STRBUF list = { 0 };
	size_t count = 0;

	map__for_each(entry, &finder->functions) {
		double percent = 100 * entry->value / MAX(phase->ns, 1);

		if (entry->key.is_serial != phase->is_serial)
			continue;
		if (!count && percent >= DOMINANT_FUNCTION_PERCENT)
			return;
		if (count++ == LISTED_FUNCTIONS)
			break;
		strbuf__puts(&list, list.length ? ", " : "");
		name__add_shortened(&list, entry->key.name, NAME_WIDTH);
		strbuf__printf(&list, " (%.0f%%)", percent);
	}
	if (count)
		phase->functions = interner__string(&finder->namer->texts, list.bytes);
}

struct phase phases__busiest(const struct sample_totals *samples, struct namer *namer)
{
	GUARD(phase_finder__exit) struct phase_finder finder = { .namer = namer };
	struct phases phases = { .serial.is_serial = true };

	/*
	 * With no calls counted, all code passes for serial, and is named by its innermost frame.
	 */
	map__for_each(entry, samples)
		add_stack(&finder, entry->key.stack, (double)entry->value, &phases);
	name_phase(&finder, &phases.serial);
	return phases.serial;
}

void phases__find(struct phases *phases, const struct idle_cpus *idle,
		  const struct sample_totals *samples, struct namer *namer)
{
	GUARD(phase_finder__exit) struct phase_finder finder = { .namer = namer };

	*phases = (struct phases){ .serial.is_serial = true };
	count_calls(&finder, samples);
	map__for_each(entry, &idle->by_running_stack)
		add_stack(&finder, entry->key, entry->value, phases);
	name_phase(&finder, &phases->serial);
	name_phase(&finder, &phases->uneven);
	vector__sort(&finder.functions.entries, compare_functions);
	list_functions(&finder, &phases->serial);
	list_functions(&finder, &phases->uneven);
}
