// SPDX-License-Identifier: GPL-2.0-only
/* The second scan: the totals, those of the shared lines, and the sites of the lines shown. */
#include "c2c/scans.h"
#include "session/scan.h"

struct sighting_key {
	u64 physical_address;
	u32 cpu;
	u32 site; /* its position in the worker's own map */
};

DEFINE_MAP(sighting_set, struct sighting_key, bool);

struct detail {
	const struct c2c *c2c;
	u64 unmapped;
	struct c2c_tallies tallies;
	struct c2c_sites sites;
	struct sighting_set sightings;
	struct uses uses;
	struct resolver resolver;
};

static void detail__start(void *context, void *worker)
{
	struct detail *detail = worker;

	detail->c2c = context;
	resolver__init(&detail->resolver, detail->c2c->session->machine);
}

static void detail__add_to_site(struct detail *detail, struct c2c_site_key key,
				const struct c2c_source *source, const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;
	struct sighting_key sighting = {
		.physical_address =
			evsel__samples(evsel, PERF_SAMPLE_PHYS_ADDR) ? sample->physical_address : 0,
		.cpu = sample->stamp.cpu,
		.site = c2c_sites__index(&detail->sites, key),
	};
	struct c2c_site *site = &detail->sites.entries.items[sighting.site].value;

	c2c_source__count(source, 1, &site->counts);
	if (evsel__samples(evsel, PERF_SAMPLE_WEIGHT_TYPE)) {
		site->latencies[source->latency].sum += sample->weight;
		site->latencies[source->latency].count++;
	}
	sighting_set__at(&detail->sightings, sighting);
}

static void detail__add_use(struct detail *detail, struct c2c_site_key site,
			    const struct task *task, const struct c2c_source *source,
			    const struct sample *sample)
{
	struct use_key key = {
		.code_offset = site.code.offset,
		.dso_id = (u32)site.code.dso_id,
		.line = site.rank,
		.task = task->id,
		.offset = (u16)site.offset,
	};
	struct use use = {
		.address = sample->addr,
		.time = sample->stamp.time,
		.sightings = 1,
		.writes = source->writes,
		.cost = source->cost,
		.stalls = source->cost,
		.reads = source->reads,
		.is_atomic = source->is_atomic,
	};

	use__add(uses__at(&detail->uses, key), &use);
}

/* Data counts as mapped only on the side that ran: @own is what the process had there. */
static bool detail__is_mapped(struct detail *detail, const struct sample *sample,
			      const struct mapping *own)
{
	struct resolver *resolver = &detail->resolver;
	const struct mapping *mapping = own;

	if (sample->stamp.cpumode == PERF_RECORD_MISC_KERNEL)
		mapping = resolver__mapping(resolver, resolver->kernel_space, sample->addr,
					    sample->stamp.time);
	return mapping && sample->addr < mapping->recorded_end;
}

static void detail__visit(void *worker, const struct sample *sample)
{
	struct detail *detail = worker;
	struct resolver *resolver = &detail->resolver;
	const struct stamp *stamp = &sample->stamp;
	struct c2c_tally *tally = c2c_tallies__add(&detail->tallies, sample);
	const struct task *task = resolver__task(resolver, stamp);
	const struct mapping *mapping =
		resolver__mapping(resolver, task->space, sample->addr, stamp->time);
	struct location code =
		resolver__locate(resolver, task, stamp->cpumode, sample->ip, stamp->time);

	if (code.dso_id == DSO_ID_UNKNOWN || !detail__is_mapped(detail, sample, mapping))
		detail->unmapped += tally->source.is_access;

	u64 address = sample->addr & -detail->c2c->line_size;
	const struct c2c_shared_line *line = c2c_shared_lines__find(
		&detail->c2c->shared_lines, c2c_memory__at(task->space, mapping, address));

	if (!line)
		return;
	tally->on_shared_lines++;

	struct c2c_site_key key = { line->rank, (u32)(sample->addr - address), sample->ip, code };

	if (line->rank < detail->c2c->lines.count)
		detail__add_to_site(detail, key, &tally->source, sample);
	if (line->rank != C2C_UNRANKED && tally->source.is_access)
		detail__add_use(detail, key, task, &tally->source, sample);
}

static void merge_sites(struct c2c_sites *sites, const struct detail *detail)
{
	map__for_each(entry, &detail->sites) {
		struct c2c_site *site = c2c_sites__at(sites, entry->key);

		c2c_counts__add(&site->counts, &entry->value.counts);
		for (size_t i = 0; i < C2C_LATENCIES; i++) {
			site->latencies[i].sum += entry->value.latencies[i].sum;
			site->latencies[i].count += entry->value.latencies[i].count;
		}
	}
	map__for_each(entry, &detail->sightings) {
		const struct sighting_key *seen = &entry->key;
		struct c2c_site *site =
			c2c_sites__at(sites, detail->sites.entries.items[seen->site].key);

		vector__push(&site->sightings,
			     (struct c2c_sighting){ seen->physical_address, seen->cpu });
	}
}

static void detail__finish(void *context, void *worker)
{
	struct c2c *c2c = context;
	struct detail *detail = worker;

	map__for_each(entry, &detail->tallies) {
		const struct c2c_tally *tally = &entry->value;

		c2c_source__count(&tally->source, tally->samples, &c2c->totals);
		c2c_source__count(&tally->source, tally->on_shared_lines, &c2c->on_shared_lines);
	}
	c2c->totals.of[C2C_UNMAPPED] += detail->unmapped;
	merge_sites(&c2c->sites, detail);
	map__for_each(use, &detail->uses)
		use__add(uses__at(&c2c->uses, use->key), &use->value);

	uses__exit(&detail->uses);
	c2c_tallies__exit(&detail->tallies);
	c2c_sites__exit(&detail->sites);
	sighting_set__exit(&detail->sightings);
}

struct error *c2c__count_details(struct c2c *c2c)
{
	struct scan_workers workers = {
		.context = c2c,
		.size = sizeof(struct detail),
		.start = detail__start,
		.finish = detail__finish,
	};

	return session__scan(c2c->session, &workers, detail__visit);
}
