// SPDX-License-Identifier: GPL-2.0-only
/* The first scan: which lines are shared, and how many HITMs each has. */
#include "c2c/scans.h"
#include "session/scan.h"

struct line_counter {
	const struct sample_filter *filter;
	u64 line_size;
	enum c2c_display display;
	struct c2c_tallies tallies;
	struct c2c_shared_lines lines;
	struct hitm_histogram hitms;
};

static void line_counter__start(void *context, void *worker, struct scan_thread *thread UNUSED)
{
	const struct c2c *c2c = context;
	struct line_counter *counter = worker;

	counter->line_size = c2c->shown_size;
	counter->display = c2c->options.display;
	counter->filter = &c2c->input->filter;
	counter->hitms = c2c->windows->hitms;
}

static void line_counter__visit(void *worker, const struct sample *sample,
				struct scan_thread *thread)
{
	struct line_counter *counter = worker;
	const struct c2c_source *source = &c2c_tallies__add(&counter->tallies, sample)->source;

	if (!source->cost)
		return;

	const struct task *task = resolver__task(&thread->resolver, &sample->stamp);

	if (!sample_filter__passes(counter->filter, &sample->stamp, task))
		return;

	const struct address_space *space = task->space;
	const struct mapping *mapping =
		resolver__mapping(&thread->resolver, space, sample->addr, sample->stamp.time);
	struct c2c_shared_line part = {
		.address = sample->addr & -counter->line_size,
		.ranked = source->ranked[counter->display],
		.cost = source->cost,
	};

	hitm_histogram__add(&counter->hitms, sample->stamp.time);
	c2c_shared_lines__add(&counter->lines, c2c_memory__at(space, mapping, part.address), &part,
			      c2c_physical_address(sample) & -counter->line_size,
			      sample->stamp.time);
}

static void line_counter__finish(void *context, void *worker)
{
	struct c2c *c2c = context;
	struct line_counter *counter = worker;

	hitm_histogram__merge(&c2c->windows->hitms, &counter->hitms);
	c2c_shared_lines__merge(&c2c->shared_lines, &counter->lines);
	c2c_shared_lines__exit(&counter->lines);
	c2c_tallies__exit(&counter->tallies);
}

struct error *c2c__find_shared_lines(struct c2c *c2c)
{
	const struct scan_consumer consumer = {
		.context = c2c,
		.worker_size = sizeof(struct line_counter),
		.wants_event = c2c__wants_event,
		.start_worker = line_counter__start,
		.visit_sample = line_counter__visit,
		.finish_worker = line_counter__finish,
	};

	const struct session_totals *times = &c2c->input->session->totals;
	AUTO_SCAN scan = { .session = c2c->input->session };

	hitm_histogram__init(&c2c->windows->hitms,
			     MAX(times->first_sample_time, c2c->input->filter.first_time),
			     MIN(times->last_sample_time, c2c->input->filter.last_time));
	scan__add(&scan, &consumer);
	heap__subscribe(&c2c->evidence->heap, c2c->input, &scan);
	TRY(scan__run(&scan));
	c2c_shared_lines__seal(&c2c->shared_lines);
	return NULL;
}
