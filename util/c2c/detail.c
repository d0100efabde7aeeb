// SPDX-License-Identifier: GPL-2.0-only
/* The second scan: the totals, those of the shared lines, and the sites of the lines shown. */
#include "c2c/scans.h"
#include "session/scan.h"

struct sighting_key {
	u64 physical_address;
	u32 cpu;
	u32 site; /* its position in the worker's own map */
};

DEFINE_MAP(sighting_set, struct sighting_key, struct c2c_activity);

struct chain_key {
	u32 site, stack; /* positions in the worker's own tables */
};

DEFINE_MAP(chain_counts, struct chain_key, u64);

struct detail {
	const struct c2c *c2c;
	u64 unmapped;
	struct c2c_tallies tallies;
	struct c2c_sites sites;
	struct sighting_set sightings;
	struct uses uses;
	struct interner stacks;
	struct chain_counts chains;
	struct stack_walker *walker; /* NULL unless call chains are wanted */
	struct resolver resolver;
};

static void detail__start(void *context, void *worker)
{
	struct detail *detail = worker;

	detail->c2c = context;
	resolver__init(&detail->resolver, detail->c2c->session->machine);
	if (detail->c2c->options.call_chains)
		detail->walker = stack_walker__new(&detail->resolver);
}

static struct c2c_site_key site_key(const struct c2c *c2c, u32 rank, struct location code,
				    const struct sample *sample)
{
	unsigned int by = c2c->options.grouping;

	return (struct c2c_site_key){
		.rank = rank,
		.offset = (u32)(sample->addr & (c2c->shown_size - 1)),
		.pid = by & C2C_BY_PID ? sample->stamp.pid : 0,
		.tid = by & C2C_BY_TID ? sample->stamp.tid : 0,
		.ip = by & C2C_BY_CODE ? sample->ip : 0,
		.code.offset = by & C2C_BY_CODE ? code.offset : 0,
		.code.dso_id = by & (C2C_BY_CODE | C2C_BY_DSO) ? code.dso_id : 0,
	};
}

static void c2c_site__see_task(struct c2c_site *site, const struct task *task)
{
	const struct task *last = site->task;

	if (!last ||
	    (COMPARE(task->first_time, last->first_time) ?: COMPARE(task->id, last->id)) > 0)
		site->task = task;
}

static void detail__add_to_site(struct detail *detail, struct c2c_site_key key,
				const struct task *task, const struct c2c_source *source,
				const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;
	struct sighting_key sighting = {
		.physical_address = c2c_physical_address(sample),
		.cpu = sample->stamp.cpu,
		.site = c2c_sites__index(&detail->sites, key),
	};
	struct c2c_site *site = &detail->sites.entries.items[sighting.site].value;

	c2c_source__count(source, 1, &site->counts);
	if (evsel__samples(evsel, PERF_SAMPLE_WEIGHT_TYPE)) {
		site->latencies[source->latency].sum += sample->weight;
		site->latencies[source->latency].count++;
	}
	c2c_site__see_task(site, task);

	struct c2c_activity *activity = sighting_set__at(&detail->sightings, sighting);

	activity->ranked += source->ranked[detail->c2c->options.display];
	activity->stores += source->is_store;
	if (detail->walker) {
		const struct interned *stack = c2c_chain__capture(
			&detail->stacks, &detail->resolver, detail->walker, sample);

		++*chain_counts__at(&detail->chains,
				    (struct chain_key){ sighting.site, stack->id });
	}
}

static void detail__add_use(struct detail *detail, u32 use_rank, struct location code,
			    const struct task *task, const struct c2c_source *source,
			    const struct sample *sample)
{
	const struct c2c *c2c = detail->c2c;
	bool is_second_half = sample->addr & (c2c->shown_size - c2c->line_size);
	struct use_key key = {
		.code_offset = code.offset,
		.dso_id = (u32)code.dso_id,
		.line = use_rank << c2c->options.double_lines | is_second_half,
		.task = task->id,
		.offset = (u16)(sample->addr & (c2c->line_size - 1)),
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

	const struct c2c *c2c = detail->c2c;
	struct c2c_memory memory =
		c2c_memory__at(task->space, mapping, sample->addr & -c2c->shown_size);
	const struct c2c_shared_line *line = c2c_shared_lines__find(
		&c2c->shared_lines, memory, c2c_physical_address(sample) & -c2c->shown_size,
		stamp->time);

	if (!line)
		return;
	tally->on_shared_lines++;
	if (line->rank != C2C_UNRANKED)
		detail__add_to_site(detail, site_key(c2c, line->rank, code, sample), task,
				    &tally->source, sample);
	if (line->use_rank != C2C_UNRANKED && tally->source.is_access)
		detail__add_use(detail, line->use_rank, code, task, &tally->source, sample);
}

static void merge_sites(struct c2c_sites *sites, const struct detail *detail)
{
	map__for_each(entry, &detail->sites) {
		struct c2c_site *site = c2c_sites__at(sites, entry->key);

		c2c_counts__add(&site->counts, &entry->value.counts);
		c2c_site__see_task(site, entry->value.task);
		for (size_t i = 0; i < C2C_LATENCIES; i++) {
			site->latencies[i].sum += entry->value.latencies[i].sum;
			site->latencies[i].count += entry->value.latencies[i].count;
		}
	}
	map__for_each(entry, &detail->sightings) {
		const struct sighting_key *seen = &entry->key;
		struct c2c_site *site =
			c2c_sites__at(sites, detail->sites.entries.items[seen->site].key);

		vector__push(&site->sightings, (struct c2c_sighting){ seen->physical_address,
								      seen->cpu, entry->value });
	}
}

static void merge_chains(struct c2c *c2c, const struct detail *detail)
{
	map__for_each(entry, &detail->chains) {
		const struct interned *stack = detail->stacks.by_id.items[entry->key.stack];
		struct c2c_site *site = c2c_sites__at(
			&c2c->sites, detail->sites.entries.items[entry->key.site].key);

		stack = interner__add(&c2c->stacks, stack->bytes, stack->size);
		vector__push(&site->chains, (struct c2c_chain){ stack, entry->value });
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
	merge_chains(c2c, detail);
	map__for_each(use, &detail->uses)
		use__add(uses__at(&c2c->uses, use->key), &use->value);

	if (detail->walker)
		stack_ends__add(&c2c->stack_ends, stack_walker__ends(detail->walker));
	stack_walker__delete(detail->walker);
	chain_counts__exit(&detail->chains);
	interner__exit(&detail->stacks);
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

	TRY(session__scan(c2c->session, &workers, detail__visit));
	session__tell_of_stacks(c2c->session, &c2c->stack_ends);
	return NULL;
}
