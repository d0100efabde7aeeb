// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/c2c.h"

#include "arch/architecture.h"
#include "c2c/scans.h"

enum {
	USUAL_LINE_SIZE = 64,
	SHOWN_SHARE = 1000, /* a line is shown if it has one in so many of what is ranked */
	MOST_USED_LINES = 8000,
	MOST_HITMS_WITH_TIMES = 8000,
};

u64 c2c__line_size(const struct env *env)
{
	return env->cache_line_size ?: USUAL_LINE_SIZE;
}

static void c2c__settle_options(struct c2c *c2c)
{
	const struct env *env = &c2c->input->session->data->env;
	struct c2c_options *options = &c2c->options;
	bool is_arm64 = architecture__named(env->arch, true) == &architecture__arm64;

	options->display = options->display ?: is_arm64 ? C2C_DISPLAY_PEER : C2C_DISPLAY_TOTAL;
	options->grouping = options->grouping ?: C2C_BY_OFFSET | C2C_BY_CODE;
	options->node_detail = MIN(options->node_detail, (unsigned int)C2C_NODE_CPUS);
	c2c->line_size = c2c__line_size(env);
	c2c->shown_size = c2c->line_size << options->double_lines;
}

static int compare_places(const struct c2c_line_names_entry *left,
			  const struct c2c_line_names_entry *right)
{
	return ORDER_BY(COMPARE(left->value.address, right->value.address),
			c2c_memory__compare(&left->key, &right->key));
}

static int compare_ranked(const void *a, const void *b)
{
	const struct c2c_line_names_entry *left = *(void *const *)a, *right = *(void *const *)b;

	return ORDER_BY(COMPARE(right->value.ranked, left->value.ranked),
			compare_places(left, right));
}

static int compare_costs(const void *a, const void *b)
{
	const struct c2c_line_names_entry *left = *(void *const *)a, *right = *(void *const *)b;

	return ORDER_BY(COMPARE(right->value.cost, left->value.cost), compare_places(left, right));
}

static void c2c__rank_lines(struct c2c *c2c)
{
	AUTO_VECTOR(struct c2c_line_names_entry *) lines = { 0 };
	u64 total = 0;

	map__for_each(line, &c2c->shared_lines.names) {
		total += line->value.ranked;
		if (line->value.cost)
			vector__push(&lines, line);
	}

	/* Sharing that is spread over an array shows in many lines, too small for the tables. */
	vector__sort(&lines, compare_costs);
	for (u32 rank = 0; rank < lines.count; rank++) {
		if (rank < MOST_USED_LINES)
			lines.items[rank]->value.use_rank = rank;
		else
			c2c->evidence->untested_cost += lines.items[rank]->value.cost;
	}

	vector__sort(&lines, compare_ranked);
	for (u32 rank = 0; rank < lines.count; rank++) {
		struct c2c_shared_line *line = &lines.items[rank]->value;

		if (!c2c->options.show_all && (!total || line->ranked * SHOWN_SHARE < total))
			break;
		line->rank = rank;
		vector__push(&c2c->lines, (struct c2c_line){ .address = line->address });
	}
}

static int compare_sites(const void *a, const void *b, void *display)
{
	const struct c2c_sites_entry *left = *(void *const *)a, *right = *(void *const *)b;
	const struct c2c_ranking *ranking = &c2c_rankings[*(enum c2c_display *)display];
	const u64 *of_left = left->value.counts.of, *of_right = right->value.counts.of;

	return ORDER_BY(COMPARE(left->key.offset, right->key.offset),
			COMPARE(of_right[ranking->counter], of_left[ranking->counter]),
			COMPARE(of_right[ranking->tie_breaker], of_left[ranking->tie_breaker]),
			COMPARE(left->key.pid, right->key.pid),
			COMPARE(left->key.tid, right->key.tid),
			COMPARE(left->key.ip, right->key.ip),
			COMPARE(left->key.code.dso_id, right->key.code.dso_id),
			COMPARE(left->key.code.offset, right->key.code.offset));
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
		vector__sort_with(&line->sites, compare_sites, &c2c->options.display);
}

/* How much of a path is shown depends on all the others, and rows are named one at a time. */
static void c2c__add_files(const struct c2c *c2c)
{
	struct namer *namer = &c2c->input->namer;
	AUTO_FREE source_stack frames = { 0 };

	map__for_each(site, &c2c->sites) {
		if (c2c->options.grouping & C2C_BY_CODE)
			namer__code(namer, site->key.code, CODE_LINE);
	}
	map__for_each(chain, &c2c->chains) {
		frames.count = 0;
		namer__expand_stack(namer, chain->key.stack, &frames);
	}
}

static bool has_call_chains(const struct evlist *evlist)
{
	vector__for_each(evsel, &evlist->evsels) {
		if (evsel__has_stacks(*evsel) && !evsel__is_allocation(*evsel))
			return true;
	}
	return false;
}

/* The tables may be empty only because of what they are ranked by. */
static void c2c__suggest_display(const struct c2c *c2c)
{
	const u64 *totals = c2c->totals.of;
	const struct c2c_ranking *chosen = &c2c_rankings[c2c->options.display];
	const struct c2c_ranking *other =
		&c2c_rankings[totals[C2C_HITM] ? C2C_DISPLAY_TOTAL : C2C_DISPLAY_PEER];

	if (!totals[chosen->counter] && totals[other->counter])
		notes__warn(c2c->input->session->notes,
			    "%s: has nothing for '-d %s' to rank lines by; try '-d %s'",
			    c2c->input->session->data->path, chosen->name, other->name);
}

struct error *c2c__analyse(struct c2c *c2c, struct evidence *evidence)
{
	const struct session *session = evidence->input->session;
	const u64 *totals = c2c->totals.of;
	const char *path = session->data->path;

	c2c->input = evidence->input;
	c2c->evidence = evidence;
	c2c__settle_options(c2c);
	if (c2c->options.call_chains && !has_call_chains(&session->data->evlist))
		return error__new("%s: has no call chains; record with -g, or report without it",
				  path);
	c2c->windows = xcalloc(1, sizeof(*c2c->windows));
	TRY(c2c__find_shared_lines(c2c));
	sample_windows__choose(c2c->windows, MOST_HITMS_WITH_TIMES);
	if (!c2c->options.only_statistics)
		c2c__rank_lines(c2c);
	TRY(c2c__count_sites(c2c));
	c2c__sum_up(c2c);

	if (!totals[C2C_LOADS] && !totals[C2C_STORES] && !c2c->input->filter.passes_all)
		return error__new(
			"%s: has no memory samples that pass the filter; leave it out to see them all",
			path);
	if (!totals[C2C_LOADS] && !totals[C2C_STORES])
		return error__new(
			"%s: has no memory samples; record them with 'perfline c2c record -- COMMAND'",
			path);
	if (!c2c->options.only_statistics)
		c2c__suggest_display(c2c);
	if (!c2c->options.no_source)
		c2c__add_files(c2c);
	return NULL;
}

void c2c__exit(struct c2c *c2c)
{
	vector__for_each(line, &c2c->lines)
		vector__exit(&line->sites);
	vector__exit(&c2c->lines);
	map__for_each(site, &c2c->sites) {
		vector__exit(&site->value.origins);
		vector__exit(&site->value.chains);
	}
	hists__exit(&c2c->chains);
	free(c2c->windows);
	c2c_sites__exit(&c2c->sites);
	c2c_shared_lines__exit(&c2c->shared_lines);
}
