// SPDX-License-Identifier: GPL-2.0-only
#include "record/excerpt.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/str.h"
#include "data/side_band.h"
#include "record/registers.h"

#define NAME "the list of sampled code"

enum {
	COMPRESSION_LEVEL = -4,
	CODE_ALIGNMENT = 16, /* of functions, and so of compilation units */
	STACKS_KEPT_ANYWAY = 4096,
};

void excerpt__open(struct excerpt *excerpt, struct writer_options options)
{
	options.path = NAME;
	options.is_pipe = false;
	options.compression_level = COMPRESSION_LEVEL;
	options.fd = excerpt->fd = memfd_create("excerpt", MFD_CLOEXEC);
	excerpt->error = excerpt->fd < 0 ? error__system(errno, NAME)
					 : writer__open(&options, &excerpt->writer);
	if (excerpt->error)
		file__close(&excerpt->fd);
}

/* Returns how often that place has been seen, this time included. */
static u64 count_sighting(struct excerpt *excerpt, u64 process, u64 place)
{
	return ++*count_by_number__at(&excerpt->sightings, process ^ place);
}

static bool shows_something_new(struct excerpt *excerpt, const struct sample *sample)
{
	const u64 *generation = count_by_number__find(&excerpt->generations, sample->stamp.pid);
	const u64 spread = 0x9e3779b97f4a7c15;
	u64 process = ((generation ? *generation : 0) << 32 | sample->stamp.pid) * spread;
	bool is_new = count_sighting(excerpt, process, sample->ip / CODE_ALIGNMENT) == 1;

	for (size_t i = 0; i < sample->callchain.count; i++)
		is_new |= count_sighting(excerpt, process,
					 sample->callchain.words[i] / CODE_ALIGNMENT) == 1;
	u64 stack_pointer;

	if (!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER) ||
	    !evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER) ||
	    !sample_registers__get(&sample->user_registers, registers__stack_pointer(),
				   &stack_pointer))
		return is_new;

	u64 count = count_sighting(excerpt, process, ~stack_pointer);

	return is_new || ++excerpt->copied_stacks <= STACKS_KEPT_ANYWAY || !(count & (count - 1));
}

/* Once other code may be at an address, the address is new again. */
static void note_mapping(struct excerpt *excerpt, const struct record *record)
{
	struct mmap_record mapping;

	if (mmap_record__decode(&mapping, record) && mapping.protection & PROT_EXEC &&
	    mapping.path[0] == '/' && !str__starts_with(mapping.path, "//anon"))
		++*count_by_number__at(&excerpt->generations, mapping.pid);
}

static bool is_needed(struct excerpt *excerpt, const struct evlist *evlist, struct record *record)
{
	struct sample sample;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return sample__decode(&sample, evlist, record) &&
		       shows_something_new(excerpt, &sample);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		note_mapping(excerpt, record);
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
		return true;
	default:
		return false;
	}
}

void excerpt__note(struct excerpt *excerpt, const struct evlist *evlist, struct record record)
{
	if (excerpt->writer && !excerpt->error && is_needed(excerpt, evlist, &record))
		excerpt->error = writer__add(excerpt->writer, record.bytes, record.size);
}

struct error *excerpt__seal(struct excerpt *excerpt)
{
	return MOVE(excerpt->error) ?: writer__seal(excerpt->writer);
}

void excerpt__exit(struct excerpt *excerpt)
{
	if (excerpt->writer)
		file__close(&excerpt->fd);
	writer__close(excerpt->writer);
	error__free(excerpt->error);
	count_by_number__exit(&excerpt->sightings);
	count_by_number__exit(&excerpt->generations);
}
