// SPDX-License-Identifier: GPL-2.0-only
#include "session/counters.h"

static const unaligned_u64 *counter_at(const struct sample_counters *counters, size_t position)
{
	return counters->first_value + position * counters->stride;
}

static struct counter_key key_of(const struct stamp *stamp, const struct sample_counters *counters,
				 size_t position)
{
	u32 tid = stamp->evsel->attr.inherit ? stamp->tid : 0;

	if (counters->id_after)
		return (struct counter_key){ counter_at(counters, position)[counters->id_after], 0,
					     tid };
	return (struct counter_key){ stamp->id ?: stamp->cpu, (u32)position, tid };
}

void counters__track(struct counter_values *latest, const struct sample *sample,
		     struct counter_baseline *baseline)
{
	for (size_t i = 0; i < sample->counters.count; i++) {
		struct counter_key key = key_of(&sample->stamp, &sample->counters, i);
		struct counter_value *counter = counter_values__at(latest, key);

		if (counter->tracked_for != baseline)
			vector__push(&baseline->values,
				     (struct counter_values_entry){ key, *counter });
		*counter = (struct counter_value){ *counter_at(&sample->counters, i), baseline };
	}
}

void counters__rewind(struct counter_values *latest, const struct counter_baseline *baseline)
{
	vector__for_each(start, &baseline->values)
		*counter_values__at(latest, start->key) = start->value;
}

/* Without ids, counters come in the order of the group's events. */
static const struct evsel *member_at(const struct evlist *evlist, const struct evsel *sampled,
				     size_t position)
{
	bool is_group = sampled->attr.read_format & PERF_FORMAT_GROUP;
	size_t index = (is_group ? sampled->leader : sampled)->index + position;

	return index < evlist->evsels.count ? evlist->evsels.items[index] : NULL;
}

void counters__visit(struct counter_values *latest, const struct evlist *evlist,
		     struct sample *sample, sample_visitor *visit, void *context)
{
	const struct stamp stamp = sample->stamp;

	for (size_t i = 0; i < sample->counters.count; i++) {
		struct counter_key key = key_of(&stamp, &sample->counters, i);
		struct counter_value *counter = counter_values__at(latest, key);
		u64 value = *counter_at(&sample->counters, i);

		/* A counter that falls is a new thread's, under a tid that was used before. */
		sample->period = value >= counter->value ? value - counter->value : value;
		counter->value = value;
		if (sample->counters.id_after) {
			sample->stamp.id = key.id;
			sample->stamp.evsel = evlist__by_id(evlist, key.id);
		} else {
			sample->stamp.evsel = member_at(evlist, stamp.evsel, i);
		}
		if (sample->period && sample->stamp.evsel)
			visit(context, sample);
	}
}
