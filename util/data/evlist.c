// SPDX-License-Identifier: GPL-2.0-only
#include "data/evlist.h"

enum {
	/* More than a kernel has tracepoints; it bounds what a small file can make us allocate. */
	EVENT_LIMIT = 1 << 16,

	FLAGS_OFFSET = offsetof(struct perf_event_attr, read_format) + sizeof(u64),
};

static void reverse_bytes(u8 *bytes, size_t size)
{
	for (size_t low = 0, high = size - 1; low < high; low++, high--) {
		u8 byte = bytes[low];

		bytes[low] = bytes[high];
		bytes[high] = byte;
	}
}

static u8 reverse_bits(u8 byte)
{
	u8 reversed = 0;

	for (int bit = 0; bit < 8; bit++)
		reversed = (u8)(reversed << 1 | (byte >> bit & 1));
	return reversed;
}

static void swap_attr(struct perf_event_attr *attr)
{
	/* The widths of the fields, from `type` to `config4`. */
	static const u8 widths[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8,
				     8, 4, 4, 8, 4, 2, 2, 4, 4, 8, 8, 8 };
	u8 *bytes = (u8 *)attr;

	for (size_t i = 0, at = 0; i < ARRAY_SIZE(widths) && at < sizeof(*attr); at += widths[i++])
		if (at != FLAGS_OFFSET)
			reverse_bytes(bytes + at, widths[i]);

	/* Bit-fields fill each byte from its other end, which turns the one wide field around. */
	for (size_t at = FLAGS_OFFSET; at < FLAGS_OFFSET + sizeof(u64); at++)
		bytes[at] = reverse_bits(bytes[at]);
	attr->precise_ip = (attr->precise_ip >> 1 | attr->precise_ip << 1) & 3;
}

/* Gives a leading field the next word, if it is sampled. */
static u16 place(struct sample_offsets *offsets, u64 is_sampled)
{
	if (!is_sampled)
		return 0;
	offsets->end += sizeof(u64);
	return offsets->end - sizeof(u64);
}

static struct sample_offsets plan_offsets(u64 type)
{
	struct sample_offsets offsets = { .end = sizeof(struct perf_event_header) };
	u16 identifier = place(&offsets, type & PERF_SAMPLE_IDENTIFIER);

	offsets.ip = place(&offsets, type & PERF_SAMPLE_IP);
	offsets.tid = place(&offsets, type & PERF_SAMPLE_TID);
	offsets.time = place(&offsets, type & PERF_SAMPLE_TIME);
	offsets.addr = place(&offsets, type & PERF_SAMPLE_ADDR);
	offsets.id = place(&offsets, type & PERF_SAMPLE_ID);
	offsets.stream_id = place(&offsets, type & PERF_SAMPLE_STREAM_ID);
	offsets.cpu = place(&offsets, type & PERF_SAMPLE_CPU);
	offsets.period = place(&offsets, type & PERF_SAMPLE_PERIOD);
	offsets.id = identifier ?: offsets.id;
	return offsets;
}

struct error *evlist__add(struct evlist *evlist, struct cursor attr, struct cursor ids)
{
	if (cursor__left(&attr) < PERF_ATTR_SIZE_VER0)
		return error__new("has damaged event attributes; record it again");
	if (evlist->evsels.count == EVENT_LIMIT)
		return error__new("has more than %d events; record fewer", EVENT_LIMIT);

	struct evsel *evsel = xcalloc(1, sizeof(*evsel));

	cursor__copy(&attr, &evsel->attr, MIN(cursor__left(&attr), sizeof(evsel->attr)));
	if (attr.swapped)
		swap_attr(&evsel->attr);
	evsel->index = (u32)evlist->evsels.count;
	evsel->offsets = plan_offsets(evsel->attr.sample_type);
	evsel->fixed_period = evsel->attr.freq ? 1 : MAX(evsel->attr.sample_period, 1);
	evsel->leader = evsel;
	evsel->group_size = 1;
	vector__push(&evlist->evsels, evsel);

	while (cursor__left(&ids) >= sizeof(u64))
		evlist__add_id(evlist, evsel, cursor__u64(&ids));
	return NULL;
}

void evlist__exit(struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		free((*evsel)->name);
		free((*evsel)->group_name);
		free(*evsel);
	}
	vector__exit(&evlist->evsels);
	evsel_by_id__exit(&evlist->by_id);
}

void evlist__add_id(struct evlist *evlist, const struct evsel *evsel, u64 id)
{
	const struct evsel **owner = evsel_by_id__at(&evlist->by_id, id);

	if (!*owner)
		*owner = evsel;
	evlist->by_low_bits[id % EVLIST_QUICK_IDS] = (struct evsel_by_id_entry){ id, *owner };
}

void evsel__rename(struct evsel *evsel, const char *name)
{
	if (!*name)
		return;
	free(evsel->name);
	evsel->name = xstrdup(name);
}

bool evlist__rename(struct evlist *evlist, u64 id, const char *name)
{
	const struct evsel *const *owner = evsel_by_id__find(&evlist->by_id, id);

	if (owner)
		evsel__rename(evlist->evsels.items[(*owner)->index], name);
	return owner;
}

static u16 id_from_end(const struct perf_event_attr *attr)
{
	u64 type = attr->sample_id_all ? attr->sample_type : 0;
	u64 id_and_later = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	if (type & PERF_SAMPLE_IDENTIFIER)
		return sizeof(u64);
	if (type & PERF_SAMPLE_ID)
		return (u16)(sizeof(u64) * (size_t)__builtin_popcountll(type & id_and_later));
	return 0;
}

struct error *evlist__locate_ids(struct evlist *evlist)
{
	const struct evsel *first = evlist->evsels.items[0];

	evlist->id_offset = first->offsets.id;
	evlist->id_from_end = id_from_end(&first->attr);
	vector__for_each(evsel, &evlist->evsels) {
		bool is_alike = (*evsel)->attr.sample_type == first->attr.sample_type;

		if (!is_alike && (!evlist->id_offset || (*evsel)->offsets.id != evlist->id_offset))
			return error__new(
				"its events' samples can't be told apart; record it again");
	}
	return NULL;
}

bool evsel__is_dummy(const struct evsel *evsel)
{
	return evsel->attr.type == PERF_TYPE_SOFTWARE && evsel->attr.config == PERF_COUNT_SW_DUMMY;
}
