// SPDX-License-Identifier: GPL-2.0-only
/* The first scan: which lines are shared, and how many HITMs each has. */
#include "c2c/scans.h"
#include "session/scan.h"

struct census {
	u64 line_size;
	struct c2c_tallies tallies;
	struct c2c_shared_lines lines;
	struct resolver resolver;
};

static void add_line(struct c2c_shared_lines *lines, struct c2c_memory memory,
		     struct c2c_shared_line part)
{
	struct c2c_shared_line *line = c2c_shared_lines__at(lines, memory);

	line->address = line->cost ? MIN(line->address, part.address) : part.address;
	line->hitm += part.hitm;
	line->cost += part.cost;
	line->rank = C2C_UNRANKED;
}

static void census__start(void *context, void *worker)
{
	const struct c2c *c2c = context;
	struct census *census = worker;

	census->line_size = c2c->line_size;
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
	u64 address = sample->addr & -census->line_size;

	add_line(&census->lines, c2c_memory__at(space, mapping, address),
		 (struct c2c_shared_line){
			 .address = address, .hitm = source->hitm, .cost = source->cost });
}

static void census__finish(void *context, void *worker)
{
	struct c2c *c2c = context;
	struct census *census = worker;

	map__for_each(line, &census->lines)
		add_line(&c2c->shared_lines, line->key, line->value);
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

	return session__scan(c2c->session, &workers, census__visit);
}
