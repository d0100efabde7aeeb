// SPDX-License-Identifier: GPL-2.0-only
/* The second scan: the totals, those of the shared lines, and the sites of the lines shown. */
#include "c2c/scans.h"
#include "stack/walker.h"

struct origin_key {
	u64 physical_address;
	u32 cpu;
	u32 site; /* its position in the worker's own map */
};

DEFINE_MAP(origin_set, struct origin_key, struct c2c_activity);

struct site_counter {
	const struct c2c *c2c;
	u64 unmapped;
	struct c2c_tallies tallies;
	struct c2c_sites sites;
	struct origin_set origins;
	struct uses uses;
	struct hists chains; /* a key's subject is the position of its site here */
	line_sample_list line_samples;
	struct stack_walker *walker;
	struct resolver *resolver;
};

static void site_counter__start(void *context, void *worker, struct scan_thread *thread)
{
	const struct c2c *c2c = context;
	struct site_counter *counter = worker;

	counter->c2c = c2c;
	counter->resolver = &thread->resolver;
	counter->walker = stack_walker__new(&thread->resolver, &c2c->input->stacks);
}

static const struct stack *stack_of(struct site_counter *counter, const struct task *task,
				    const struct sample *sample, size_t depth)
{
	return stack_walker__keep(counter->walker, stack_walker__walk(counter->walker, task, sample,
								      STACK_WHOLE, depth));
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

static void site_counter__add_to_site(struct site_counter *counter, struct c2c_site_key key,
				      const struct task *task, const struct c2c_source *source,
				      const struct sample *sample)
{
	const struct evsel *evsel = sample->stamp.evsel;
	struct origin_key origin = {
		.physical_address = c2c_physical_address(sample),
		.cpu = sample->stamp.cpu,
		.site = c2c_sites__index(&counter->sites, key),
	};
	struct c2c_site *site = &counter->sites.entries.items[origin.site].value;

	c2c_source__count(source, 1, &site->counts);
	if (evsel__samples(evsel, PERF_SAMPLE_WEIGHT_TYPE)) {
		site->latencies[source->latency].sum += sample->weight;
		site->latencies[source->latency].count++;
	}
	c2c_site__see_task(site, task);

	struct c2c_activity *activity = origin_set__at(&counter->origins, origin);

	activity->ranked += source->ranked[counter->c2c->options.display];
	activity->stores += source->is_store;
	if (counter->c2c->options.call_chains)
		hists__add(&counter->chains,
			   (struct hist_key){ stack_of(counter, task, sample, DEEPEST_STACK),
					      .subject = origin.site },
			   (struct hist_count){ .samples = 1 });
}

static void site_counter__add_use(struct site_counter *counter, u32 use_rank, struct location code,
				  const struct task *task, const struct c2c_source *source,
				  const struct sample *sample)
{
	const struct c2c *c2c = counter->c2c;
	bool is_second_half = sample->addr & (c2c->shown_size - c2c->line_size);
	struct use_key key = {
		.stack = evsel__has_stacks(sample->stamp.evsel)
				 ? stack_of(counter, task, sample,
					    evidence__stack_depth(c2c->evidence))
				 : NULL,
		.code_offset = code.offset,
		.dso_id = (u32)code.dso_id,
		.line = use_rank << c2c->options.double_lines | is_second_half,
		.task = task->id,
		.offset = (u16)(sample->addr & (c2c->line_size - 1)),
	};
	struct use use = {
		.address = sample->addr,
		.time = sample->stamp.time,
		.observations = 1,
		.writes = source->writes,
		.cost = source->cost,
		.stalls = source->cost,
		.reads = source->reads,
		.is_atomic = source->is_atomic,
	};

	use__add(uses__at(&counter->uses, key), &use);
	if (sample_windows__have(c2c->windows, sample->stamp.time))
		vector__push(&counter->line_samples,
			     (struct line_sample){
				     .used = byte_set__of(key.offset, 0),
				     .written = source->writes ? byte_set__of(key.offset, 0) : 0,
				     .time = sample->stamp.time,
				     .line = key.line,
				     .thread = task->thread,
				     .cpu = sample->stamp.cpu,
				     .is_parallel = true,
				     .has_cost = source->cost,
			     });
}

/* Data counts as mapped only on the side that ran: @own is what the process had there. */
static bool site_counter__is_mapped(struct site_counter *counter, const struct sample *sample,
				    const struct mapping *own)
{
	struct resolver *resolver = counter->resolver;
	const struct mapping *mapping = own;

	if (sample->stamp.cpumode == PERF_RECORD_MISC_KERNEL)
		mapping = resolver__mapping(resolver, resolver->kernel_space, sample->addr,
					    sample->stamp.time);
	return mapping && sample->addr < mapping->recorded_end;
}

static void site_counter__visit(void *worker, const struct sample *sample,
				struct scan_thread *thread)
{
	struct site_counter *counter = worker;
	struct resolver *resolver = &thread->resolver;
	const struct stamp *stamp = &sample->stamp;
	const struct task *task = resolver__task(resolver, stamp);

	if (!sample_filter__passes(&counter->c2c->input->filter, stamp, task))
		return;

	struct c2c_tally *tally = c2c_tallies__add(&counter->tallies, sample);
	const struct mapping *mapping =
		resolver__mapping(resolver, task->space, sample->addr, stamp->time);
	struct location code =
		resolver__locate(resolver, task, stamp->cpumode, sample->ip, stamp->time);

	if (code.dso_id == DSO_ID_UNKNOWN || !site_counter__is_mapped(counter, sample, mapping))
		counter->unmapped += tally->source.is_access;

	const struct c2c *c2c = counter->c2c;
	struct c2c_memory memory =
		c2c_memory__at(task->space, mapping, sample->addr & -c2c->shown_size);
	const struct c2c_shared_line *line = c2c_shared_lines__find(
		&c2c->shared_lines, memory, c2c_physical_address(sample) & -c2c->shown_size,
		stamp->time);

	if (!line)
		return;
	tally->on_shared_lines++;
	if (line->rank != C2C_UNRANKED)
		site_counter__add_to_site(counter, site_key(c2c, line->rank, code, sample), task,
					  &tally->source, sample);
	if (line->use_rank != C2C_UNRANKED && tally->source.is_access)
		site_counter__add_use(counter, line->use_rank, code, task, &tally->source, sample);
}

static void merge_sites(struct c2c_sites *sites, const struct site_counter *counter)
{
	map__for_each(entry, &counter->sites) {
		struct c2c_site *site = c2c_sites__at(sites, entry->key);

		c2c_counts__add(&site->counts, &entry->value.counts);
		c2c_site__see_task(site, entry->value.task);
		for (size_t i = 0; i < C2C_LATENCIES; i++) {
			site->latencies[i].sum += entry->value.latencies[i].sum;
			site->latencies[i].count += entry->value.latencies[i].count;
		}
	}
	map__for_each(entry, &counter->origins) {
		const struct origin_key *seen = &entry->key;
		struct c2c_site *site =
			c2c_sites__at(sites, counter->sites.entries.items[seen->site].key);

		vector__push(&site->origins, (struct c2c_origin){ seen->physical_address, seen->cpu,
								  entry->value });
	}
}

static void merge_chains(struct c2c *c2c, const struct site_counter *counter)
{
	map__for_each(entry, &counter->chains) {
		struct hist_key key = entry->key;

		key.subject = c2c_sites__index(&c2c->sites,
					       counter->sites.entries.items[key.subject].key);
		hists__add(&c2c->chains, key, entry->value);
	}
}

static void site_counter__finish(void *context, void *worker)
{
	struct c2c *c2c = context;
	struct site_counter *counter = worker;

	map__for_each(entry, &counter->tallies) {
		const struct c2c_tally *tally = &entry->value;

		c2c_source__count(&tally->source, tally->samples, &c2c->totals);
		c2c_source__count(&tally->source, tally->on_shared_lines, &c2c->on_shared_lines);
	}
	c2c->totals.of[C2C_UNMAPPED] += counter->unmapped;
	merge_sites(&c2c->sites, counter);
	merge_chains(c2c, counter);
	map__for_each(use, &counter->uses)
		use__add(uses__at(&c2c->evidence->uses, use->key), &use->value);
	vector__for_each(sample, &counter->line_samples)
		vector__push(&c2c->evidence->line_samples, *sample);

	stack_walker__delete(counter->walker);
	hists__exit(&counter->chains);
	vector__exit(&counter->line_samples);
	uses__exit(&counter->uses);
	c2c_tallies__exit(&counter->tallies);
	c2c_sites__exit(&counter->sites);
	origin_set__exit(&counter->origins);
}

struct error *c2c__count_sites(struct c2c *c2c)
{
	const struct scan_consumer consumer = {
		.context = c2c,
		.worker_size = sizeof(struct site_counter),
		.wants_event = c2c__wants_event,
		.start_worker = site_counter__start,
		.visit_sample = site_counter__visit,
		.finish_worker = site_counter__finish,
	};

	TRY(session__scan(c2c->input->session, &consumer));
	evidence__sort_line_samples(c2c->evidence);
	if (c2c->options.call_chains || c2c->evidence->keeps_stacks)
		stack_table__warn_of_cut_stacks(&c2c->input->stacks, c2c->input->session->notes);
	map__for_each(chain, &c2c->chains)
		vector__push(&c2c->sites.entries.items[chain->key.subject].value.chains, chain);
	return NULL;
}
