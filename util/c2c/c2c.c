// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/c2c.h"

#include "c2c/scans.h"

enum {
	USUAL_LINE_SIZE = 64,
	SHOWN_SHARE = 1000, /* a line is shown if it has one in so many of the HITMs */
	MOST_USED_LINES = 8000,
};

u64 c2c__line_size(const struct env *env)
{
	return __builtin_popcount(env->cache_line_size) == 1 ? env->cache_line_size
							     : USUAL_LINE_SIZE;
}

static int compare_lines(const void *a, const void *b)
{
	const struct c2c_shared_lines_entry *left = *(void *const *)a, *right = *(void *const *)b;

	return COMPARE(right->value.hitm, left->value.hitm) ?: COMPARE(left->value.address, right->value.address) ?: c2c_memory__compare(&left->key, &right->key);
}

static void c2c__rank_lines(struct c2c *c2c)
{
	AUTO_VECTOR(struct c2c_shared_lines_entry *) shown = { 0 };
	u64 hitm = 0;

	map__for_each(line, &c2c->shared_lines)
		hitm += line->value.hitm;
	map__for_each(line, &c2c->shared_lines) {
		if (hitm && line->value.hitm * SHOWN_SHARE >= hitm)
			vector__push(&shown, line);
	}
	vector__sort(&shown, compare_lines);
	for (u32 rank = 0; rank < shown.count; rank++) {
		struct c2c_shared_line *line = &shown.items[rank]->value;

		line->rank = rank;
		vector__push(&c2c->lines, (struct c2c_line){ .address = line->address });
	}
}

static int compare_costs(const void *a, const void *b)
{
	const struct c2c_shared_lines_entry *left = *(void *const *)a, *right = *(void *const *)b;

	return COMPARE(right->value.cost, left->value.cost) ?: compare_lines(a, b);
}

/* Sharing that is spread over an array shows in many lines, each too small for the tables. */
static void c2c__rank_hidden_lines(struct c2c *c2c)
{
	AUTO_VECTOR(struct c2c_shared_lines_entry *) hidden = { 0 };
	u32 rank = (u32)c2c->lines.count;

	map__for_each(line, &c2c->shared_lines) {
		if (line->value.rank == C2C_UNRANKED)
			vector__push(&hidden, line);
	}
	vector__sort(&hidden, compare_costs);
	for (size_t i = 0; i < hidden.count && rank < MOST_USED_LINES; i++)
		hidden.items[i]->value.rank = rank++;
}

static int compare_sites(const void *a, const void *b)
{
	const struct c2c_sites_entry *left = *(void *const *)a, *right = *(void *const *)b;
	int order = COMPARE(left->key.offset, right->key.offset);

	order = order ?: COMPARE(right->value.counts.of[C2C_HITM], left->value.counts.of[C2C_HITM]);
	order = order ?: COMPARE(left->key.ip, right->key.ip);
	order = order ?: COMPARE(left->key.code.dso_id, right->key.code.dso_id);
	return order ?: COMPARE(left->key.code.offset, right->key.code.offset);
}

static void c2c__sum_up(struct c2c *c2c)
{
	c2c_counts__sum_up(&c2c->totals);
	c2c_counts__sum_up(&c2c->on_shared_lines);
	map__for_each(site, &c2c->sites) {
		struct c2c_line *line = &c2c->lines.items[site->key.rank];

		c2c_counts__sum_up(&site->value.counts);
		c2c_counts__add(&line->counts, &site->value.counts);
		vector__push(&line->sites, site);
	}
	vector__for_each(line, &c2c->lines)
		vector__sort(&line->sites, compare_sites);
}

struct error *c2c__analyse(struct c2c *c2c, struct session *session, enum c2c_scope scope)
{
	const u64 *totals = c2c->totals.of;
	const char *path = session->data->path;

	c2c->session = session;
	c2c->line_size = c2c__line_size(&session->data->env);
	TRY(c2c__take_census(c2c));
	if (scope == C2C_SCOPE_LINES) {
		c2c__rank_lines(c2c);
		c2c__rank_hidden_lines(c2c);
	}
	TRY(c2c__count_details(c2c));
	c2c__sum_up(c2c);

	if (!totals[C2C_LOADS] && !totals[C2C_STORES])
		return error__new(
			"%s: has no memory samples; record them with 'perfline c2c record -- COMMAND'",
			path);
	if (scope == C2C_SCOPE_LINES && totals[C2C_PEER] && !totals[C2C_HITM])
		notes__warn(session->notes,
			    "%s: has %" PRIu64
			    " peer snoop%s but no HITM, and lines are ranked by HITMs alone",
			    path, totals[C2C_PEER], plural(totals[C2C_PEER]));
	return NULL;
}

void c2c__exit(struct c2c *c2c)
{
	vector__for_each(line, &c2c->lines)
		vector__exit(&line->sites);
	vector__exit(&c2c->lines);
	map__for_each(site, &c2c->sites)
		vector__exit(&site->value.sightings);
	c2c_sites__exit(&c2c->sites);
	c2c_shared_lines__exit(&c2c->shared_lines);
	uses__exit(&c2c->uses);
	c2c_names__exit(&c2c->names);
}
