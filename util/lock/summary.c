// SPDX-License-Identifier: GPL-2.0-only
#include "lock/summary.h"

/* What the tallies of one row have in common. Texts are interned, so they compare as pointers. */
struct row_key {
	u64 address;
	const char *name;
	const char *type;
};

struct row_sum {
	struct tally tally;
	u64 lowest_address;
	bool has_many_addresses;
	enum lock_type type;
	size_t tally_count;
};

DEFINE_MAP(row_sums, struct row_key, struct row_sum);

static PRINTF(2, 3) const char *text(struct lock_summary *summary, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	AUTO_FREE char *formatted = xvasprintf(format, values);
	va_end(values);
	return interner__string(&summary->texts, formatted);
}

static const char *frame_text(struct lock_summary *summary, struct kernel_frame frame)
{
	if (frame.function)
		return text(summary, "%s+%#" PRIx64, frame.function, frame.offset);
	return frame.offset ? text(summary, "%#" PRIx64, frame.offset) : "[unknown]";
}

const char *lock_summary__waiter(struct lock_summary *summary, const struct tally_key *key)
{
	struct kernel_frame caller = kernel_names__caller(&summary->kernel_names, key->stack);

	return interner__string(&summary->texts, caller.function ?: frame_text(summary, caller));
}

static const char *lock_name(struct lock_summary *summary, const struct lock_identity *lock)
{
	if (lock->name)
		return lock->name->bytes;

	const char *variable = kernel_names__lock(&summary->kernel_names, lock->address);

	return variable ? interner__string(&summary->texts, variable) : NULL;
}

static struct row_key row_key_of(struct lock_summary *summary, const struct tally_key *key)
{
	if (summary->options.grouping == GROUP_BY_CALLER) {
		struct kernel_frame caller =
			kernel_names__caller(&summary->kernel_names, key->stack);

		return (struct row_key){ 0, frame_text(summary, caller),
					 lock_type__name(key->type) };
	}

	const char *name = lock_name(summary, &key->lock);

	if (name && summary->options.grouping == GROUP_BY_NAME)
		return (struct row_key){ 0, name, NULL };
	return (struct row_key){ key->lock.address, name, lock_type__family(key->type) };
}

static void row_sum__add(struct row_sum *sum, const struct tallies_entry *entry)
{
	u64 address = entry->key.lock.address;

	sum->has_many_addresses |= sum->tally_count && address != sum->lowest_address;
	sum->lowest_address = sum->tally_count ? MIN(sum->lowest_address, address) : address;
	sum->type = MAX(sum->type, entry->key.type);
	sum->tally_count++;
	tally__add(&sum->tally, &entry->value);
}

static struct lock_row make_row(struct lock_summary *summary, const struct row_key *key,
				const struct row_sum *sum)
{
	const struct tally *tally = &sum->tally;
	const char *type = key->type ?: lock_type__family(sum->type);

	return (struct lock_row){
		.name = key->name ?: text(summary, "%#" PRIx64, key->address),
		.type = type,
		.label = type ? text(summary, "%s (%s)", key->name ?: "", type) : key->name,
		.address = sum->has_many_addresses ? CELL_ABSENT : sum->lowest_address,
		/* A wait's request may have come before the recording, or have been lost. */
		.acquired = MAX(tally->requests, tally->waits + tally->failures) - tally->failures,
		.contended = tally->waits,
		.wait_total_ns = tally->total_ns,
		.wait_average_ns = tally->waits ? tally->total_ns / tally->waits : 0,
		.wait_max_ns = tally->longest_ns,
		.wait_min_ns = tally->shortest_ns,
		.tally_count = sum->tally_count,
	};
}

static int compare_rows(const void *left, const void *right, void *order)
{
	const struct lock_row *a = left, *b = right;

	return column__compare(order, 0, a, b) ?: COMPARE(b->wait_total_ns, a->wait_total_ns) ?:
		strcmp(a->name, b->name) ?: COMPARE(a->address, b->address) ?:
		strcmp(a->type ?: "", b->type ?: "");
}

/* Lays the tallies out row by row. @row_of has the position in @sums for each of them. */
static void make_rows(struct lock_summary *summary, const struct row_sums *sums, const u32 *row_of)
{
	const struct tallies *tallies = &summary->profile->tallies;
	AUTO_FREE size_t *next_place = xcalloc(map__count(sums), sizeof(*next_place));

	vector__reserve(&summary->tallies, map__count(tallies));
	map__for_each(entry, sums) {
		struct lock_row row = make_row(summary, &entry->key, &entry->value);

		row.tallies = summary->tallies.items + summary->tallies.count;
		next_place[entry - sums->entries.items] = summary->tallies.count;
		summary->tallies.count += row.tally_count;
		if (row.contended || !summary->options.contention)
			vector__push(&summary->rows, row);
	}
	for (size_t i = 0; i < map__count(tallies); i++)
		summary->tallies.items[next_place[row_of[i]]++] = &tallies->entries.items[i];
}

void lock_summary__init(struct lock_summary *summary, const struct lock_profile *profile,
			const struct lock_summary_options *options)
{
	const struct tallies *tallies = &profile->tallies;
	AUTO_FREE u32 *row_of = xcalloc(map__count(tallies), sizeof(*row_of));
	GUARD(row_sums__exit) struct row_sums sums = { 0 };

	*summary = (struct lock_summary){
		.profile = profile,
		.options = *options,
		.kernel_names = { profile->session->machine, profile->session->notes },
	};
	if (options->grouping == GROUP_BY_CALLER && !profile->has_stacks) {
		notes__warn(profile->session->notes,
			    "%s: has no stacks, so locks stand in for callers",
			    profile->session->data->path);
		summary->options.grouping = GROUP_BY_LOCK;
	}

	for (size_t i = 0; i < map__count(tallies); i++) {
		const struct tallies_entry *entry = &tallies->entries.items[i];
		struct row_key key = row_key_of(summary, &entry->key);

		row_sum__add(row_sums__at(&sums, key), entry);
		row_of[i] = row_sums__index(&sums, key);
	}
	make_rows(summary, &sums, row_of);
	if (summary->rows.count)
		qsort_r(summary->rows.items, summary->rows.count, sizeof(struct lock_row),
			compare_rows, (void *)options->order);
}

void lock_summary__exit(struct lock_summary *summary)
{
	vector__exit(&summary->rows);
	vector__exit(&summary->tallies);
	kernel_names__exit(&summary->kernel_names);
	interner__exit(&summary->texts);
}
