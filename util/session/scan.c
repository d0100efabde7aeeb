// SPDX-License-Identifier: GPL-2.0-only
#include "session/scan.h"

#include <stdatomic.h>

#include "session/chunks.h"

struct unordered_scan {
	struct chunk_team team;
	sample_visitor *visit;
	atomic_size_t next_chunk;
};

static struct error *visit_chunks(void *context, unsigned int worker)
{
	struct unordered_scan *scan = context;
	const struct chunk_index *index = scan->team.session->chunks;
	struct chunk_reader *reader = &scan->team.readers[worker];
	size_t taken;

	while ((taken = atomic_fetch_add(&scan->next_chunk, 1)) < index->chunks.count)
		TRY(chunk_reader__visit(reader, &index->chunks.items[taken], scan->visit,
					reader->worker));
	return NULL;
}

struct error *session__scan(struct session *session, const struct scan_workers *workers,
			    sample_visitor *visit)
{
	struct unordered_scan scan = { .visit = visit };

	chunk_team__init(&scan.team, session, workers);

	struct error *error = parallel__run(scan.team.size, visit_chunks, &scan);

	chunk_team__exit(&scan.team);
	return error;
}
