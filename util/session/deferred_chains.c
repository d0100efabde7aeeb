// SPDX-License-Identifier: GPL-2.0-only
#include "session/deferred_chains.h"

static bool add_record(struct deferred_chains *deferred, const struct evlist *evlist,
		       const struct record *record, chain_buffer *words)
{
	struct cursor body = record__body(record);
	const struct deferral deferral = { cursor__u64(&body),
					   stamp__of_record(evlist, record).tid };
	u64 count = cursor__u64(&body);

	if (body.overrun || count > cursor__left(&body) / sizeof(u64))
		return false;
	words->count = 0;
	vector__push(words, (u64)PERF_CONTEXT_USER);
	while (count--)
		vector__push(words, cursor__u64(&body));
	*chain_by_deferral__at(&deferred->by_deferral, deferral) =
		interner__add(&deferred->chains, words->items, words->count * sizeof(u64));
	return true;
}

static void chain_buffer__exit(chain_buffer *buffer)
{
	vector__exit(buffer);
}

struct error *deferred_chains__read(struct deferred_chains *deferred, const struct perf_data *data,
				    struct notes *notes)
{
	GUARD(record_reader__exit) struct record_reader reader;
	GUARD(chain_buffer__exit) chain_buffer words = { 0 };
	struct record record;
	u64 damaged = 0;

	record_reader__init(&reader, data);
	vector__for_each(part, &data->parts) {
		record_reader__seek(&reader, part);
		while (record_reader__next(&reader, &record))
			if (record.type == RECORD_CALLCHAIN_DEFERRED)
				damaged += !add_record(deferred, &data->evlist, &record, &words);
		TRY(record_reader__error(&reader, data->path));
	}
	if (damaged)
		notes__warn(notes, "%s: left out %" PRIu64 " damaged call chain%s", data->path,
			    damaged, plural(damaged));
	return NULL;
}

void deferred_chains__exit(struct deferred_chains *deferred)
{
	chain_by_deferral__exit(&deferred->by_deferral);
	interner__exit(&deferred->chains);
}

void deferred_chains__join(const struct deferred_chains *deferred, struct sample *sample,
			   chain_buffer *buffer)
{
	struct sample_words *chain = &sample->callchain;
	size_t kept = chain->count - 2;
	const struct deferral deferral = {
		chain->words[kept + 1],
		sample->stamp.evsel->attr.sample_id_all ? sample->stamp.tid : ID_UNKNOWN,
	};
	const struct interned *const *rest =
		chain_by_deferral__find(&deferred->by_deferral, deferral);

	chain->count = kept;
	if (!rest)
		return;
	chain->count += (*rest)->size / sizeof(u64);
	vector__reserve(buffer, chain->count);
	memcpy(buffer->items, chain->words, kept * sizeof(u64));
	memcpy(buffer->items + kept, (*rest)->bytes, (*rest)->size);
	chain->words = buffer->items;
}
