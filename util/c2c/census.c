// SPDX-License-Identifier: GPL-2.0-only
/* The first scan: which lines are shared, and how many HITMs each has. */
#include "c2c/scans.h"
#include "session/scan.h"

struct census {
	u64 line_size;
	enum c2c_display display;
	struct c2c_tallies tallies;
	struct c2c_shared_lines lines;
	struct resolver resolver;
};

static void census__start(void *context, void *worker)
{
	const struct c2c *c2c = context;
	struct census *census = worker;

	census->line_size = c2c->shown_size;
	census->display = c2c->options.display;
	resolver__init(&census->resolver, c2c->session->machine);
}

static void census__visit(void *worker, const struct sample *sample)
{
	struct census *census = worker;
	const struct c2c_source *source = &c2c_tallies__add(&census->tallies, sample)->source;

	if (!source->cost)
		return;

	const struct address_space *space =
		resolver__task(&census->resolver, &sample->stamp)->space;
	const struct mapping *mapping =
		resolver__mapping(&census->resolver, space, sample->addr, sample->stamp.time);
	struct c2c_shared_line part = {
		.address = sample->addr & -census->line_size,
		.ranked = source->ranked[census->display],
		.cost = source->cost,
	};

	c2c_shared_lines__add(&census->lines, c2c_memory__at(space, mapping, part.address), &part,
			      c2c_physical_address(sample) & -census->line_size,
			      sample->stamp.time);
}

static void census__finish(void *context, void *worker)
{
	struct c2c *c2c = context;
	struct census *census = worker;

	c2c_shared_lines__merge(&c2c->shared_lines, &census->lines);
	c2c_shared_lines__exit(&census->lines);
	c2c_tallies__exit(&census->tallies);
}

struct error *c2c__take_census(struct c2c *c2c)
{
	struct scan_workers workers = {
		.context = c2c,
		.size = sizeof(struct census),
		.start = census__start,
		.finish = census__finish,
	};

	TRY(session__scan(c2c->session, &workers, census__visit));
	c2c_shared_lines__seal(&c2c->shared_lines);
	return NULL;
}
