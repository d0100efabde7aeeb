// SPDX-License-Identifier: GPL-2.0-only
#include "annotate/profile.h"

#include "names/outline.h"
#include "symbol/elf/build_cache.h"

struct function_collector {
	struct profile *profile;
	const struct profile_filter *filter;
	struct notes *notes;
	VECTOR(const char *) omissions;

	/* Samples outside any symbol. Most stripped libraries have a few, so they are summed. */
	u64 unnamed_samples, most_unnamed;
	const struct dso *most_unnamed_dso;

	/*
	 * Why one of the user's own files could not be used. Of several, it is the one with the
	 * most.
	 */
	const char *worst_problem;
	u64 worst_problem_samples;
};

void profile__exit(struct profile *profile)
{
	address_hists__exit(&profile->hists);
	vector__exit(&profile->functions);
	arena__exit(&profile->arena);
}

static bool wants_symbol(const struct profile_filter *filter, struct dso *dso,
			 const struct symbol *symbol)
{
	return !filter->symbol || !strcmp(filter->symbol, symbol->raw_name) ||
	       name__matches(dso__symbol_name(dso, symbol), filter->symbol);
}

static u64 own_samples(const struct address_entry *entry)
{
	return entry->key.is_call ? 0 : entry->count.samples;
}

static struct hit hit_of(const struct address_entry *entry, const struct symbol *symbol,
			 u64 address)
{
	return (struct hit){ symbol,
			     { entry->key.offset, entry->key.dso_id },
			     address,
			     entry->key.event,
			     entry->key.is_call,
			     entry->count };
}

static int compare_hits(const void *left, const void *right)
{
	const struct hit *a = left, *b = right;

	return ORDER_BY(COMPARE(a->symbol->start, b->symbol->start),
			COMPARE(a->address, b->address));
}

static void leave_out(struct function_collector *collector, u64 samples, const char *reason)
{
	if (samples)
		vector__push(&collector->omissions,
			     arena__printf(&collector->profile->arena,
					   "%" PRIu64 " sample%s not annotated: %s", samples,
					   plural(samples), reason));
}

/* One who asked for a function, and got it, has no need to hear of the rest. */
static void note_omissions(struct function_collector *collector)
{
	bool is_answered = collector->filter->symbol && collector->profile->functions.count;

	if (collector->unnamed_samples)
		leave_out(
			collector, collector->unnamed_samples,
			arena__printf(
				&collector->profile->arena,
				"outside any symbol, chiefly in %s; if that is stripped, install its debug package",
				collector->most_unnamed_dso->identity.path));
	vector__for_each(text, &collector->omissions)
		notes__add(collector->notes,
			   is_answered || collector->filter->skips_missing ? NOTE_DETAIL
									   : NOTE_WARNING,
			   "%s", *text);
	vector__exit(&collector->omissions);
}

/* Tries one function, so that a dso with symbols but no code is spoken of only once. */
static bool has_code(struct function_collector *collector, struct dso *dso, const struct hit *hits,
		     size_t count)
{
	AUTO_MACHINE_CODE code = { 0 };
	struct error *error = dso__read_code(dso, hits[0].symbol, &code);
	u64 samples = 0;

	if (!error)
		return true;
	for (size_t i = 0; i < count; i++)
		samples += hits[i].is_call ? 0 : hits[i].count.samples;
	leave_out(collector, samples, error->message);
	error__free(error);
	return false;
}

static void add_functions(struct profile *profile, struct dso *dso, struct hit *hits, size_t count)
{
	qsort(hits, count, sizeof(*hits), compare_hits);
	for (size_t i = 0; i < count; i++) {
		if (!i || hits[i].symbol != hits[i - 1].symbol)
			vector__push(
				&profile->functions,
				(struct annotated_function){ dso, hits[i].symbol, &hits[i], 0 });
		vector__last(&profile->functions)->hit_count++;
	}
}

static void leave_out_unnamed(struct function_collector *collector, struct dso *dso, u64 samples)
{
	const char *problem = dso__problem(dso);

	if (problem) {
		leave_out(collector, samples, problem);
		if (samples > collector->worst_problem_samples && dso->identity.kind == DSO_FILE &&
		    path__is_users_own(dso->identity.path) && !dso__binary(dso)->segments.count) {
			collector->worst_problem = problem;
			collector->worst_problem_samples = samples;
		}
		return;
	}
	notes__detail(collector->notes, "%s: has %" PRIu64 " sample%s outside its symbols",
		      dso->identity.path, samples, plural(samples));
	collector->unnamed_samples += samples;
	if (samples > collector->most_unnamed) {
		collector->most_unnamed = samples;
		collector->most_unnamed_dso = dso;
	}
}

static void add_dso(struct function_collector *collector, struct dso *dso,
		    const struct address_entry *entries, size_t count)
{
	struct hit *hits = arena__new(&collector->profile->arena, struct hit, count);
	size_t hit_count = 0;
	u64 unnamed = 0;

	for (const struct address_entry *entry = entries; entry < entries + count; entry++) {
		u64 address = dso__address(dso, entry->key.offset);
		const struct symbol *symbol = dso__function_at(dso, address);

		if (!symbol)
			unnamed += own_samples(entry);
		else if (wants_symbol(collector->filter, dso, symbol))
			hits[hit_count++] = hit_of(entry, symbol, address);
	}
	if (unnamed)
		leave_out_unnamed(collector, dso, unnamed);
	if (hit_count && has_code(collector, dso, hits, hit_count))
		add_functions(collector->profile, dso, hits, hit_count);
}

static void skip_kernel(struct function_collector *collector, const struct dso *dso,
			const struct address_entry *entries, size_t count)
{
	AUTO_FREE char *reason = xasprintf(
		"%s: %s", dso->name,
		dso->identity.kind == DSO_KERNEL
			? "its code is in the recorded kernel's vmlinux; name that with -k"
			: "its code is in a .ko file of the recorded build, which /lib/modules lacks; give --symfs a folder that has it");
	u64 samples = 0;

	for (size_t i = 0; i < count; i++)
		samples += own_samples(&entries[i]);
	leave_out(collector, samples, reason);
}

static struct error *nothing_to_annotate(const char *path,
					 const struct function_collector *collector)
{
	const struct profile_filter *filter = collector->filter;

	if (collector->worst_problem)
		return error__new("can't annotate %s: %s", filter->symbol ?: path,
				  collector->worst_problem);
	if (!filter->symbol && !filter->dsos)
		return error__new("%s: has no samples in code that can be read", path);
	return error__new(
		"%s: has no samples to annotate in %s%s%s; leave out the filter to see those that it has",
		path, filter->symbol ?: "", filter->symbol && filter->dsos ? " of " : "",
		filter->dsos ?: "");
}

struct error *profile__count(struct profile *profile, struct analysis_input *input,
			     bool counts_calls)
{
	const struct session *session = input->session;

	TRY(address_hists__collect(&profile->hists, input, counts_calls));
	profile->totals =
		arena__new(&profile->arena, struct hist_count, session->data->evlist.evsels.count);
	vector__for_each(entry, &profile->hists.entries) {
		profile->has_calls |= entry->key.is_call;
		if (!entry->key.is_call)
			hist_count__add(&profile->totals[entry->key.event], entry->count);
	}
	if (profile->hists.entries.count)
		return NULL;
	if (!input->filter.passes_all)
		return error__new(
			"%s: has no samples that pass the filter; leave it out to see them all",
			session->data->path);
	return error__new("%s: has no samples; record some with 'perfline record -- COMMAND'",
			  session->data->path);
}

struct annotated_function profile__function(const struct profile *profile,
					    const struct session *session, struct dso *dso,
					    const struct symbol *symbol, struct arena *arena)
{
	AUTO_VECTOR(struct hit) hits = { 0 };

	vector__for_each(entry, &profile->hists.entries) {
		if (machine__dso(session->machine, entry->key.dso_id) != dso)
			continue;

		u64 address = dso__address(dso, entry->key.offset);

		if (dso__function_at(dso, address) == symbol)
			vector__push(&hits, hit_of(entry, symbol, address));
	}
	return (struct annotated_function){
		dso, symbol,
		hits.count ? arena__copy(arena, hits.items, hits.count * sizeof(*hits.items))
			   : arena__new(arena, struct hit, 1),
		hits.count
	};
}

struct error *profile__choose(struct profile *profile, struct session *session,
			      const struct profile_filter *filter)
{
	struct function_collector collector = { .profile = profile,
						.filter = filter,
						.notes = session->notes };
	const struct address_hists *hists = &profile->hists;

	for (size_t first = 0, count; first < hists->entries.count; first += count) {
		const struct address_entry *entries = &hists->entries.items[first];
		struct dso *dso = machine__dso(session->machine, entries->key.dso_id);

		count = PARTITION_POINT(i, hists->entries.count - first,
					entries[i].key.dso_id == entries->key.dso_id);
		if (!dso__is_among(dso, filter->dsos))
			continue;
		if (dso__uses_kallsyms(dso))
			skip_kernel(&collector, dso, entries, count);
		else
			add_dso(&collector, dso, entries, count);
	}
	note_omissions(&collector);
	return profile->functions.count ? NULL
					: nothing_to_annotate(session->data->path, &collector);
}
