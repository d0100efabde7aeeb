// SPDX-License-Identifier: GPL-2.0-only
#include "script/frames.h"

#include "base/text.h"
#include "script/digits.h"
#include "script/fields.h"
#include "session/source_stack.h"

enum {
	MOST_UNWOUND_FRAMES = 127, /* as many as the kernel puts in a call chain */
	RECENT_MAPPINGS = 64,
};

enum place_kind {
	PLACE_CODE,
	PLACE_CODE_WITH_INLINED,
	PLACE_DATA,
};

/* The key of a text, which has a string for each function that is there. */
struct place {
	struct location location;
	u32 fields;
	u32 kind;
};

struct frame_printer {
	const struct session *session;
	const struct frame_options *options;
	struct resolver *resolver;
	pthread_mutex_t *lock;
	struct unwinder *unwinder;
	struct text_cache cache;
	struct recent_mapping {
		const struct address_space *space;
		const struct mapping *mapping;
	} recent[RECENT_MAPPINGS]; /* by dso */
};

struct frame_printer *frame_printer__new(const struct session *session,
					 const struct frame_options *options,
					 struct resolver *resolver, pthread_mutex_t *lock,
					 size_t budget)
{
	struct frame_printer *printer = xmalloc(sizeof(*printer));

	*printer = (struct frame_printer){
		.session = session,
		.options = options,
		.resolver = resolver,
		.lock = lock,
		.unwinder = unwinder__new(resolver),
		.cache.budget = budget,
	};
	return printer;
}

void frame_printer__delete(struct frame_printer *printer)
{
	unwinder__delete(printer->unwinder);
	text_cache__exit(&printer->cache);
	free(printer);
}

static void add_symbol(struct strbuf *out, u32 fields, const char *name, u64 offset)
{
	if (!(fields & FIELD_SYMBOL))
		return;
	strbuf__puts(out, " ");
	text__add(out, name ?: "[unknown]");
	if (name && fields & FIELD_SYMBOL_OFFSET)
		strbuf__printf(out, "+0x%" PRIx64, offset);
}

static void add_inlined(struct strbuf *out, const struct machine *machine,
			const struct place *place, u64 offset)
{
	source_stack frames = { 0 };

	source_stack__expand(&frames, machine, &place->location, 1);
	for (size_t i = 0; i + 1 < frames.count; i++) {
		add_symbol(out, place->fields, frames.items[i].function, offset);
		strbuf__add(out, " (inlined)", sizeof(" (inlined)"));
	}
	vector__exit(&frames);
}

static void add_functions(const struct session *session, const struct place *place, struct dso *dso,
			  struct strbuf *out)
{
	u64 address = dso__address(dso, place->location.offset);
	const struct symbol *symbol = dso__function_at(dso, address);

	if (!symbol && place->kind == PLACE_DATA)
		symbol = dso__variable_at(dso, address);
	if (!symbol) {
		if (place->kind != PLACE_DATA && place->location.dso_id != DSO_ID_UNKNOWN &&
		    dso->identity.kind != DSO_MEMORY && dso__problem(dso))
			notes__warn(session->notes, "%s", dso__problem(dso));
		add_symbol(out, place->fields, NULL, 0);
		return;
	}
	if (place->kind == PLACE_CODE_WITH_INLINED)
		add_inlined(out, session->machine, place, address - symbol->start);
	add_symbol(out, place->fields, dso__symbol_name(dso, symbol), address - symbol->start);
}

static void make_text(void *context, const void *key, struct strbuf *out)
{
	const struct frame_printer *printer = context;
	const struct place *place = key;
	struct dso *dso = machine__dso(printer->session->machine, (u32)place->location.dso_id);

	if (place->fields & FIELD_SYMBOL) {
		pthread_mutex_lock(printer->lock);
		add_functions(printer->session, place, dso, out);
		pthread_mutex_unlock(printer->lock);
	}
	if (place->fields & FIELD_DSO) {
		strbuf__puts(out, " (");
		text__add(out, dso->identity.kind == DSO_MODULE ? dso->name : dso->identity.path);
		strbuf__puts(out, ")");
	}
}

static struct cached_text name_place(struct frame_printer *printer, const struct subject *subject,
				     struct location location, enum place_kind kind)
{
	const struct place place = { location, subject->fields, kind };

	return text_cache__get(&printer->cache, &place, sizeof(place), make_text, printer);
}

static struct location locate(struct frame_printer *printer, const struct subject *subject,
			      u8 cpumode, u64 address)
{
	return resolver__locate(printer->resolver, subject->task, cpumode, address,
				subject->sample->stamp.time);
}

void frame_printer__name_ip(struct frame_printer *printer, const struct subject *subject,
			    struct strbuf *out)
{
	const struct sample *sample = subject->sample;
	struct location location = locate(printer, subject, sample->stamp.cpumode, sample->ip);
	struct cached_text text = name_place(printer, subject, location, PLACE_CODE);

	strbuf__add(out, text.bytes, text.length);
}

void frame_printer__name_data(struct frame_printer *printer, const struct subject *subject,
			      struct strbuf *out)
{
	u64 address = subject->sample->addr;
	struct location location = locate(printer, subject, PERF_RECORD_MISC_USER, address);

	if (location.dso_id == DSO_ID_UNKNOWN)
		location = locate(printer, subject, PERF_RECORD_MISC_KERNEL, address);

	struct cached_text text = name_place(printer, subject, location, PLACE_DATA);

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

static u8 context_cpumode(u64 context)
{
	switch (context) {
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_USER:
		return PERF_RECORD_MISC_USER;
	default:
		return PERF_RECORD_MISC_HYPERVISOR; /* or a guest: nothing is known of either */
	}
}

/* Returns the number of frames. With @kernel_only, it stops where user space starts. */
static size_t add_chain(struct frame_printer *printer, const struct subject *subject, size_t most,
			bool kernel_only, struct strbuf *out)
{
	const struct sample_words *chain = &subject->sample->callchain;
	u8 cpumode = subject->sample->stamp.cpumode;
	size_t count = 0;

	for (size_t i = 0; i < chain->count && count < most; i++) {
		u64 word = chain->words[i];

		if (word >= (u64)PERF_CONTEXT_MAX) {
			cpumode = context_cpumode(word);
			continue;
		}
		if (kernel_only && cpumode == PERF_RECORD_MISC_USER)
			break;
		add_frame(out, word,
			  name_place(printer, subject, locate(printer, subject, cpumode, word),
				     PLACE_CODE));
		count++;
	}
	return count;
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
static u64 run_time_address(struct frame_printer *printer, const struct subject *subject,
			    struct location location)
{
	struct recent_mapping *recent = &printer->recent[location.dso_id % RECENT_MAPPINGS];
	const struct address_space *space = subject->task->space;
	u64 time = resolver__time(subject->sample->stamp.time);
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

static void add_unwound(struct frame_printer *printer, const struct subject *subject, size_t most,
			struct strbuf *out)
{
	enum place_kind kind =
		printer->options->hides_inlined ? PLACE_CODE : PLACE_CODE_WITH_INLINED;
	struct location frames[MOST_UNWOUND_FRAMES];
	size_t count = unwinder__user_stack(printer->unwinder, subject->task, subject->sample,
					    frames, MIN(most, ARRAY_SIZE(frames)));

	for (size_t i = 0; i < count; i++) {
		/* A return address may belong to the next line or function; the call does not. */
		frames[i].offset -= i > 0;
		add_frame(out, run_time_address(printer, subject, frames[i]),
			  name_place(printer, subject, frames[i], kind));
	}
}

void frame_printer__add_stack(struct frame_printer *printer, const struct subject *subject,
			      struct strbuf *out)
{
	const struct sample *sample = subject->sample;
	bool has_snapshot = evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER) &&
			    evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER) &&
			    sample->user_registers.mask && cursor__left(&sample->user_stack);
	size_t most = printer->options->max_stack ?: SIZE_MAX;
	size_t count = add_chain(printer, subject, most, has_snapshot, out);

	if (has_snapshot && count < most)
		add_unwound(printer, subject, most - count, out);
}
