// SPDX-License-Identifier: GPL-2.0-only
#include "script/frames.h"

#include "base/digits.h"
#include "script/fields.h"
#include "stack/walker.h"

enum {
	RECENT_MAPPINGS = 64
};

struct printed_frame {
	u64 address;
	struct place place;
};

struct frame_printer {
	struct analysis_input *input;
	const struct frame_options *options;
	struct resolver *resolver;
	pthread_mutex_t *lock;
	struct stack_walker *walker;
	VECTOR(struct printed_frame) stack;
	place_names names;
	struct text_cache cache, verdicts;
	struct recent_mapping {
		const struct address_space *space;
		const struct mapping *mapping;
	} recent[RECENT_MAPPINGS]; /* by dso */
};

struct frame_printer *frame_printer__new(struct analysis_input *input,
					 const struct frame_options *options,
					 struct resolver *resolver, pthread_mutex_t *lock,
					 size_t budget)
{
	struct frame_printer *printer = xmalloc(sizeof(*printer));

	*printer = (struct frame_printer){
		.input = input,
		.options = options,
		.resolver = resolver,
		.lock = lock,
		.walker = stack_walker__new(resolver, &input->stacks),
		.cache.budget = budget,
		.verdicts.budget = budget,
	};
	return printer;
}

void frame_printer__delete(struct frame_printer *printer)
{
	stack_walker__delete(printer->walker);
	vector__exit(&printer->stack);
	vector__exit(&printer->names);
	text_cache__exit(&printer->verdicts);
	text_cache__exit(&printer->cache);
	free(printer);
}

static void make_text(void *context, const void *key, struct strbuf *out)
{
	const struct frame_printer *printer = context;

	pthread_mutex_lock(printer->lock);
	place__add_text(key, printer->input, out);
	pthread_mutex_unlock(printer->lock);
}

static struct cached_text name_place(struct frame_printer *printer,
				     const struct printed_sample *printed, struct location location,
				     enum place_kind kind)
{
	const struct place place = { location, printed->fields, kind };

	return text_cache__get(&printer->cache, &place, sizeof(place), make_text, printer);
}

static struct location locate(struct frame_printer *printer, const struct printed_sample *printed,
			      u8 cpumode, u64 address)
{
	return resolver__locate(printer->resolver, printed->task, cpumode, address,
				printed->sample->stamp.time);
}

void frame_printer__name_ip(struct frame_printer *printer, const struct printed_sample *printed,
			    struct strbuf *out)
{
	const struct sample *sample = printed->sample;
	struct location location = locate(printer, printed, sample->stamp.cpumode, sample->ip);
	struct cached_text text = name_place(printer, printed, location, PLACE_CODE);

	strbuf__add(out, text.bytes, text.length);
}

/* A sample does not say whose its other addresses are. */
static struct location locate_anywhere(struct frame_printer *printer,
				       const struct printed_sample *printed, u64 address)
{
	struct location location = locate(printer, printed, PERF_RECORD_MISC_USER, address);

	if (location.dso_id == DSO_ID_UNKNOWN)
		return locate(printer, printed, PERF_RECORD_MISC_KERNEL, address);
	return location;
}

void frame_printer__name_branch(struct frame_printer *printer, const struct printed_sample *printed,
				u64 address, struct strbuf *out)
{
	struct printed_sample branch = *printed;
	struct location location = locate_anywhere(printer, printed, address);
	bool by_address = printed->fields & FIELD_BRANCHES;
	bool by_name = !by_address && printed->fields & FIELD_BRANCH_SYMBOLS;

	branch.fields =
		(printed->fields & FIELD_DSO) | (by_name ? FIELD_SYMBOL | FIELD_SYMBOL_OFFSET : 0);
	if (!by_name)
		strbuf__printf(out, "0x%" PRIx64, by_address ? address : location.offset);
	if (!branch.fields)
		return;

	struct cached_text text = name_place(printer, &branch, location, PLACE_CODE);

	/* A name comes with a space before it. */
	strbuf__add(out, text.bytes + by_name, text.length - by_name);
}

void frame_printer__name_data(struct frame_printer *printer, const struct printed_sample *printed,
			      struct strbuf *out)
{
	struct location location = locate_anywhere(printer, printed, printed->sample->addr);
	struct cached_text text = name_place(printer, printed, location, PLACE_DATA);

	strbuf__add(out, text.bytes, text.length);
}

static void add_frame(struct strbuf *out, u64 address, struct cached_text text)
{
	for (const char *at = text.bytes; at <= text.bytes + text.length;) {
		size_t length = strlen(at);

		strbuf__add(out, "\t", 1);
		digits__address(out, address);
		strbuf__add(out, at, length);
		strbuf__add(out, "\n", 1);
		at += length + 1;
	}
}

static bool holds(const struct mapping *mapping, struct location location, u64 time)
{
	return mapping->dso_id == location.dso_id && mapping->time <= time &&
	       location.offset - mapping->offset < mapping->end - mapping->start;
}

static const struct mapping *find_mapping(const struct address_space *space,
					  struct location location, u64 time)
{
	for (; space; time = space->born, space = space->parent)
		for (size_t i = space->mappings.count; i--;)
			if (holds(&space->mappings.items[i], location, time))
				return &space->mappings.items[i];
	return NULL;
}

/* Where the task had @location: the reverse of locate(). */
static u64 run_time_address(struct frame_printer *printer, const struct printed_sample *printed,
			    struct location location)
{
	struct recent_mapping *recent = &printer->recent[location.dso_id % RECENT_MAPPINGS];
	const struct address_space *space = printed->task->space;
	u64 time = resolver__time(printed->sample->stamp.time);
	const struct mapping *mapping = recent->space == space ? recent->mapping : NULL;

	if (location.dso_id == DSO_ID_UNKNOWN)
		return location.offset;
	if (mapping && holds(mapping, location, time)) {
		u64 address = mapping->start + location.offset - mapping->offset;

		if (resolver__mapping(printer->resolver, space, address, time) == mapping)
			return address;
	}
	mapping = find_mapping(space, location, time);
	*recent = (struct recent_mapping){ space, mapping };
	return location.offset + (mapping ? mapping->start - mapping->offset : 0);
}

static void push_frame(struct frame_printer *printer, const struct printed_sample *printed,
		       u64 address, struct location location, enum place_kind kind)
{
	vector__push(&printer->stack,
		     (struct printed_frame){ address, { location, printed->fields, kind } });
}

static void find_stack(struct frame_printer *printer, const struct printed_sample *printed)
{
	const struct frame_options *options = printer->options;
	const struct sample_words *chain = &printed->sample->callchain;
	struct walked_stack stack =
		stack_walker__walk(printer->walker, printed->task, printed->sample, STACK_WHOLE,
				   options->max_stack ?: SIZE_MAX);
	size_t chained = stack.is_unwound ? stack.kernel_depth : stack.depth;

	printer->stack.count = 0;
	for (size_t i = 0; i < chain->count && printer->stack.count < chained; i++)
		if (chain->words[i] < (u64)PERF_CONTEXT_MAX)
			push_frame(printer, printed, chain->words[i],
				   stack.frames[printer->stack.count], PLACE_CODE);
	for (size_t i = chained; i < stack.depth; i++) {
		struct location location = stack.frames[i];

		/* A return address may belong to the next line or function; the call does not. */
		location.offset -= i > chained;
		push_frame(printer, printed, run_time_address(printer, printed, location), location,
			   options->hides_inlined ? PLACE_CODE : PLACE_CODE_WITH_INLINED);
	}
}

void frame_printer__add_stack(struct frame_printer *printer, const struct printed_sample *printed,
			      struct strbuf *out)
{
	find_stack(printer, printed);
	vector__for_each(frame, &printer->stack)
		add_frame(out, frame->address,
			  text_cache__get(&printer->cache, &frame->place, sizeof(frame->place),
					  make_text, printer));
}

static struct place place_of_ip(struct frame_printer *printer, const struct printed_sample *printed)
{
	const struct sample *sample = printed->sample;

	return (struct place){ locate(printer, printed, sample->stamp.cpumode, sample->ip),
			       printed->fields, PLACE_CODE };
}

/* The text is empty for no. */
static void make_verdict(void *context, const void *key, struct strbuf *out)
{
	const struct frame_printer *printer = context;

	pthread_mutex_lock(printer->lock);
	if (place__is_among(key, printer->input, printer->options->symbols, printer->options->dsos))
		strbuf__puts(out, "y");
	pthread_mutex_unlock(printer->lock);
}

bool frame_printer__passes_filter(struct frame_printer *printer,
				  const struct printed_sample *printed)
{
	if (!printer->options->symbols && !printer->options->dsos)
		return true;

	const struct place place = place_of_ip(printer, printed);

	return text_cache__get(&printer->verdicts, &place, sizeof(place), make_verdict, printer)
		.length;
}

static void visit_frame(struct frame_printer *printer, const struct printed_frame *frame,
			name_visitor *visit, void *context)
{
	printer->names.count = 0;
	pthread_mutex_lock(printer->lock);
	place__name(&frame->place, printer->input, &printer->names);
	pthread_mutex_unlock(printer->lock);
	vector__for_each(name, &printer->names)
		visit(context, frame->address, name);
}

void frame_printer__visit_ip(struct frame_printer *printer, const struct printed_sample *printed,
			     name_visitor *visit, void *context)
{
	visit_frame(printer,
		    &(struct printed_frame){ printed->sample->ip, place_of_ip(printer, printed) },
		    visit, context);
}

void frame_printer__visit_stack(struct frame_printer *printer, const struct printed_sample *printed,
				name_visitor *visit, void *context)
{
	find_stack(printer, printed);
	vector__for_each(frame, &printer->stack)
		visit_frame(printer, frame, visit, context);
}
