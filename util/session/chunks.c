// SPDX-License-Identifier: GPL-2.0-only
#include "session/chunks.h"

void chunk_index__delete(struct chunk_index *index)
{
	if (!index)
		return;
	vector__for_each(chunk, &index->chunks)
		vector__exit(&chunk->baseline.values);
	vector__exit(&index->chunks);
	vector__for_each(run, &index->summed)
		sample_sums__exit(&run->sums);
	vector__exit(&index->summed);
	deferred_chains__exit(&index->deferred);
	free(index);
}

static bool has_counters(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__samples(*evsel, PERF_SAMPLE_READ))
			return true;
	}
	return false;
}

struct error *chunk_index__read_counters(struct chunk_index *index, const struct perf_data *data)
{
	GUARD(counter_values__exit) struct counter_values latest = { 0 };
	GUARD(record_reader__exit) struct record_reader reader;
	struct record record;
	struct sample sample;

	record_reader__init(&reader, data);
	if (!has_counters(&data->evlist))
		return NULL;

	vector__for_each(chunk, &index->chunks) {
		record_reader__seek(&reader, &chunk->range);
		while (record_reader__next(&reader, &record)) {
			if (record.type == PERF_RECORD_SAMPLE &&
			    sample__decode(&sample, &data->evlist, &record) &&
			    evsel__samples(sample.stamp.evsel, PERF_SAMPLE_READ))
				counters__track(&latest, &sample, &chunk->baseline);
		}
		TRY(record_reader__error(&reader, data->path));
	}
	return NULL;
}
