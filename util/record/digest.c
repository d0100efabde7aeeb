// SPDX-License-Identifier: GPL-2.0-only
#include "record/digest.h"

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

void digest__open(struct digest *digest, struct writer_options options)
{
	options.path = NAME;
	options.is_pipe = false;
	options.compression_level = COMPRESSION_LEVEL;
	options.fd = digest->fd = memfd_create("digest", MFD_CLOEXEC);
	digest->error = digest->fd < 0 ? error__system(errno, NAME)
				       : writer__open(&options, &digest->writer);
	if (digest->error)
		file__close(&digest->fd);
}

/* Returns how often that place has been seen, this time included. */
static u64 count_sighting(struct digest *digest, u64 process, u64 place)
{
	return ++*count_by_number__at(&digest->sightings, process ^ place);
}

static bool shows_something_new(struct digest *digest, const struct sample *sample)
{
	const u64 *generation = count_by_number__find(&digest->generations, sample->stamp.pid);
	const u64 spread = 0x9e3779b97f4a7c15;
	u64 process = ((generation ? *generation : 0) << 32 | sample->stamp.pid) * spread;
	bool is_new = count_sighting(digest, process, sample->ip / CODE_ALIGNMENT) == 1;

	for (size_t i = 0; i < sample->callchain.count; i++)
		is_new |= count_sighting(digest, process,
					 sample->callchain.words[i] / CODE_ALIGNMENT) == 1;
	u64 stack_pointer;

	if (!evsel__samples(sample->stamp.evsel, PERF_SAMPLE_STACK_USER) ||
	    !evsel__samples(sample->stamp.evsel, PERF_SAMPLE_REGS_USER) ||
	    !sample_registers__get(&sample->user_registers, registers__stack_pointer(),
				   &stack_pointer))
		return is_new;

	u64 count = count_sighting(digest, process, ~stack_pointer);

	return is_new || ++digest->copied_stacks <= STACKS_KEPT_ANYWAY || !(count & (count - 1));
}

/* Once other code may be at an address, the address is new again. */
static void note_mapping(struct digest *digest, const struct record *record)
{
	struct mmap_record mapping;

	if (mmap_record__decode(&mapping, record) && mapping.protection & PROT_EXEC &&
	    mapping.path[0] == '/' && !str__starts_with(mapping.path, "//anon"))
		++*count_by_number__at(&digest->generations, mapping.pid);
}

static bool is_needed(struct digest *digest, const struct evlist *evlist, struct record *record)
{
	struct sample sample;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return sample__decode(&sample, evlist, record) &&
		       shows_something_new(digest, &sample);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		note_mapping(digest, record);
		return true;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_KSYMBOL:
		return true;
	default:
		return false;
	}
}

void digest__note(struct digest *digest, const struct evlist *evlist, struct record record)
{
	if (digest->writer && !digest->error && is_needed(digest, evlist, &record))
		digest->error = writer__add(digest->writer, record.bytes, record.size);
}

struct error *digest__seal(struct digest *digest)
{
	return MOVE(digest->error) ?: writer__seal(digest->writer);
}

void digest__exit(struct digest *digest)
{
	if (digest->writer)
		file__close(&digest->fd);
	writer__close(digest->writer);
	error__free(digest->error);
	count_by_number__exit(&digest->sightings);
	count_by_number__exit(&digest->generations);
}
