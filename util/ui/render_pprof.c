// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>

#include "base/text.h"
#include "ui/outlets.h"
#include "ui/pprof.pb-c.h"
#include "ui/stack_set.h"

enum {
	MEASURES_PER_STACKS = 2, /* samples, then weight */
	GZIP_WINDOW = MAX_WBITS + 16,
	MEMORY_LEVEL = 8,
	BLOCK_SIZE = 16 << 10,
};

struct encoder {
	Pprof__Profile profile;
	struct stack_set set;
	struct interner strings;
	u64 *location_ids; /* by the id of a name in the set; 0 until it is first used */
	struct arena arena;
};

/* Compresses what protobuf-c appends. */
struct gzip_buffer {
	ProtobufCBuffer base;
	z_stream stream;
	FILE *out;
};

#define NEW_MESSAGE(encoder, type, initial) \
	arena__copy(&(encoder)->arena, &(type)initial, sizeof(type)) /* NOLINT(*-parentheses) */

static void encoder__exit(struct encoder *encoder)
{
	stack_set__exit(&encoder->set);
	interner__exit(&encoder->strings);
	arena__exit(&encoder->arena);
}

static u32 add_string(struct encoder *encoder, const char *text)
{
	return interner__add(&encoder->strings, text, strlen(text))->id;
}

static void add_measure(struct encoder *encoder, const char *name, const char *suffix,
			const char *unit)
{
	Pprof__Measure *measure = NEW_MESSAGE(encoder, Pprof__Measure, PPROF__MEASURE__INIT);
	AUTO_STRBUF escaped = { 0 };

	text__add(&escaped, name);
	strbuf__puts(&escaped, suffix);
	measure->name_text = add_string(encoder, strbuf__text(&escaped));
	measure->unit_text = add_string(encoder, unit);
	encoder->profile.measures[encoder->profile.n_measures++] = measure;
}

/* A name is one function, at one location, and the two have the same id. */
static u64 add_location(struct encoder *encoder, const char *name)
{
	Pprof__Profile *profile = &encoder->profile;
	Pprof__Function *function = NEW_MESSAGE(encoder, Pprof__Function, PPROF__FUNCTION__INIT);
	Pprof__Location *location = NEW_MESSAGE(encoder, Pprof__Location, PPROF__LOCATION__INIT);
	Pprof__Line *line = NEW_MESSAGE(encoder, Pprof__Line, PPROF__LINE__INIT);

	profile->functions[profile->n_functions++] = function;
	profile->locations[profile->n_locations++] = location;
	function->id = location->id = line->function_id = profile->n_functions;
	function->name_text = add_string(encoder, name);
	location->lines = arena__new(&encoder->arena, Pprof__Line *, 1);
	location->lines[location->n_lines++] = line;
	return location->id;
}

static void add_sample(struct encoder *encoder, const struct stack_sum *sum)
{
	Pprof__Sample *sample = NEW_MESSAGE(encoder, Pprof__Sample, PPROF__SAMPLE__INIT);

	sample->location_ids = arena__new(&encoder->arena, uint64_t, sum->depth);
	for (size_t i = sum->depth; i--;) {
		u64 *id = &encoder->location_ids[sum->frames[i]];

		*id = *id ?: add_location(encoder, stack_set__name(&encoder->set, sum->frames[i]));
		sample->location_ids[sample->n_location_ids++] = *id;
	}
	sample->n_values = encoder->profile.n_measures;
	sample->values = arena__new(&encoder->arena, int64_t, sample->n_values);
	sample->values[sum->origin * MEASURES_PER_STACKS] = (int64_t)MIN(sum->samples, INT64_MAX);
	sample->values[sum->origin * MEASURES_PER_STACKS + 1] =
		(int64_t)MIN(sum->weight, INT64_MAX);
	encoder->profile.samples[encoder->profile.n_samples++] = sample;
}

static void encode(struct encoder *encoder, const struct view *view)
{
	Pprof__Profile *profile = &encoder->profile;
	struct arena *arena = &encoder->arena;

	AUTO_VECTOR(struct stacks) all = { 0 };

	vector__for_each(stacks, &view->stacks) {
		vector__push(&all, *stacks);
		if (stacks->baseline) {
			vector__push(&all, *stacks->baseline);
			vector__last(&all)->name =
				arena__printf(arena, "baseline_%s", stacks->name);
		}
	}
	add_string(encoder, "");
	profile->measures = arena__new(arena, Pprof__Measure *, all.count * MEASURES_PER_STACKS);
	vector__for_each(stacks, &all) {
		add_measure(encoder, stacks->name, "_samples", "count");
		add_measure(encoder, stacks->name, "", stacks->unit);
		stack_set__add(&encoder->set, stacks, (u32)(stacks - all.items));
	}
	profile->default_measure_text = profile->measures[1]->name_text;
	stack_set__sort(&encoder->set);

	size_t names = encoder->set.names.by_id.count;

	encoder->location_ids = arena__new(arena, u64, names);
	profile->functions = arena__new(arena, Pprof__Function *, names);
	profile->locations = arena__new(arena, Pprof__Location *, names);
	profile->samples = arena__new(arena, Pprof__Sample *, encoder->set.sums.count);
	vector__for_each(sum, &encoder->set.sums)
		add_sample(encoder, sum);

	profile->strings = arena__new(arena, char *, encoder->strings.by_id.count);
	vector__for_each(string, &encoder->strings.by_id)
		profile->strings[profile->n_strings++] = (char *)(*string)->bytes;
}

static void gzip_buffer__drain(struct gzip_buffer *buffer, int flush)
{
	u8 block[BLOCK_SIZE];

	do {
		buffer->stream.next_out = block;
		buffer->stream.avail_out = sizeof(block);
		deflate(&buffer->stream, flush);
		fwrite(block, 1, sizeof(block) - buffer->stream.avail_out, buffer->out);
	} while (!buffer->stream.avail_out);
}

static void gzip_buffer__append(ProtobufCBuffer *base, size_t size, const u8 *bytes)
{
	struct gzip_buffer *buffer = (struct gzip_buffer *)base;

	buffer->stream.next_in = (u8 *)bytes;
	buffer->stream.avail_in = (uInt)size;
	gzip_buffer__drain(buffer, Z_NO_FLUSH);
}

struct error *view__render_pprof(const struct view *view, FILE *out)
{
	GUARD(encoder__exit) struct encoder encoder = { .profile = PPROF__PROFILE__INIT };
	struct gzip_buffer buffer = { .base.append = gzip_buffer__append, .out = out };

	if (!view->stacks.count)
		return error__new("there are no stacks to make a profile of");

	int status = deflateInit2(&buffer.stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
				  MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

	if (status != Z_OK)
		return error__new("can't compress the profile: %s", zError(status));
	encode(&encoder, view);
	pprof__profile__pack_to_buffer(&encoder.profile, &buffer.base);
	gzip_buffer__drain(&buffer, Z_FINISH);
	deflateEnd(&buffer.stream);
	return NULL;
}
