// SPDX-License-Identifier: GPL-2.0-only
/* A recording that a test has opened, with a reader at the start of its first part. */
#pragma once

#include "data/sample.h"
#include "tests/unit/support/recording_builder.h"
#include "tests/unit/support/unit.h"

struct reading {
	struct notes notes;
	struct error *error;
	struct perf_data *data; /* NULL if there is an error */
	struct record_reader reader;
	struct record record;
};

static inline void reading__exit(struct reading *reading)
{
	record_reader__exit(&reading->reader);
	perf_data__close(reading->data);
	error__free(reading->error);
	notes__exit(&reading->notes);
}

#define AUTO_READING GUARD(reading__exit) struct reading

static inline bool reading__try(struct reading *reading, const char *path)
{
	*reading = (struct reading){ .notes = NOTES_INIT };
	reading->error = perf_data__open(path, false, &reading->notes, &reading->data);
	if (reading->error)
		return false;
	record_reader__init(&reading->reader, reading->data);
	record_reader__seek(&reading->reader, &reading->data->parts.items[0]);
	return true;
}

static inline void reading__open(struct reading *reading, struct recording *recording)
{
	if (!reading__try(reading, recording__write(recording)))
		fail_msg("%s", reading->error->message);
}

/* Moves to the next record of @type. */
static inline bool reading__find(struct reading *reading, u32 type)
{
	while (record_reader__next(&reading->reader, &reading->record))
		if (reading->record.type == type)
			return true;
	return false;
}

static inline struct sample reading__sample(struct reading *reading)
{
	struct sample sample;

	assert_true(reading__find(reading, PERF_RECORD_SAMPLE));
	assert_true(sample__decode(&sample, &reading->data->evlist, &reading->record));
	return sample;
}

static inline const struct evsel *reading__event(const struct reading *reading, size_t index)
{
	assert_true(index < reading->data->evlist.evsels.count);
	return reading->data->evlist.evsels.items[index];
}

#define assert_contains(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("\"%s\" lacks \"%s\"", text, part); \
	} while (0)

static inline void reading__assert_warned(const struct reading *reading, const char *part)
{
	assert_int_equal(reading->notes.list.count, 1);
	vector__for_each(note, &reading->notes.list)
		assert_contains(note->text, part);
}
