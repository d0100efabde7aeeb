// SPDX-License-Identifier: GPL-2.0-only
/* The rows and columns of the report. The headings are upstream's. */
#include <math.h>

#include "c2c/chains.h"

/* Over all samples, or over those of the shared lines. */
struct totals_row {
	struct c2c_counts counts;
	u64 lines;
	double to_local_dram, to_remote_dram, to_remote_hit, to_remote_hitm; /* of LLC misses */
};

struct cache_line_row {
	struct c2c_counts counts;
	u64 rank;
	u64 address;
	double percent;
	struct c2c_placement placement;
};

/* The code of an offset's row. */
struct code_cells {
	const char *dso;
	const char *function, *file; /* NULL if unknown */
	u64 line;		     /* CELL_ABSENT if unknown */
	const char *symbol, *source; /* as upstream's text has them */
};

struct offset_row {
	struct c2c_counts counts;
	double percents[C2C_COUNTERS]; /* of the line's counts */
	u64 cycles[C2C_LATENCIES];
	u64 offset;
	u64 pid, tid;
	const char *thread;
	u64 ip;
	struct c2c_placement placement;
	struct code_cells name;
	const struct c2c_site *site;
	struct location code;
};

/* clang-format off */
#define CELL(name, heading, type, role, member, width, help) \
	{ name, heading, CELL_##type, ROLE_##role, offsetof(ROW, member), width, help }
#define COUNT(name, heading, counter, width, help) \
	CELL(name, heading, COUNT, MEASURE, counts.of[C2C_##counter], width, help)
#define SHARE(name, heading, counter, help) \
	CELL(name, heading, PERCENT, MEASURE, percents[C2C_##counter], 7, help)
#define TOTAL(name, heading, counter) COUNT(name, heading, counter, 10, heading)
#define MISSES(name, heading, member) CELL(name, heading, PERCENT, MEASURE, member, 10, heading)

#define ROW struct totals_row
static const struct column total_columns[] = {
	TOTAL("records", "Total records", RECORDS),
	TOTAL("locked", "Locked Load/Store Operations", LOCKED),
	TOTAL("loads", "Load Operations", LOADS),
	TOTAL("load_uncached", "Loads - uncacheable", LOAD_UNCACHED),
	TOTAL("load_io", "Loads - IO", LOAD_IO),
	TOTAL("load_miss", "Loads - Miss", LOAD_MISS),
	TOTAL("load_no_address", "Loads - no mapping", LOAD_NO_ADDRESS),
	TOTAL("fill_buffer_hit", "Load Fill Buffer Hit", FILL_BUFFER_HIT),
	TOTAL("l1_hit", "Load L1D hit", L1_HIT),
	TOTAL("l2_hit", "Load L2D hit", L2_HIT),
	TOTAL("llc_hit", "Load LLC hit", LLC_HIT),
	TOTAL("local_hitm", "Load Local HITM", LOCAL_HITM),
	TOTAL("remote_hitm", "Load Remote HITM", REMOTE_HITM),
	TOTAL("remote_hit", "Load Remote HIT", REMOTE_HIT),
	TOTAL("local_dram", "Load Local DRAM", LOCAL_DRAM),
	TOTAL("remote_dram", "Load Remote DRAM", REMOTE_DRAM),
	TOTAL("state_exclusive", "Load MESI State Exclusive", STATE_EXCLUSIVE),
	TOTAL("state_shared", "Load MESI State Shared", STATE_SHARED),
	TOTAL("llc_miss", "Load LLC Misses", LLC_MISS),
	TOTAL("blocked_by_data", "Load access blocked by data", BLOCKED_BY_DATA),
	TOTAL("blocked_by_address", "Load access blocked by address", BLOCKED_BY_ADDRESS),
	TOTAL("local_peer", "Load HIT Local Peer", LOCAL_PEER),
	TOTAL("remote_peer", "Load HIT Remote Peer", REMOTE_PEER),
	MISSES("local_dram_percent", "LLC Misses to Local DRAM", to_local_dram),
	MISSES("remote_dram_percent", "LLC Misses to Remote DRAM", to_remote_dram),
	MISSES("remote_hit_percent", "LLC Misses to Remote cache (HIT)", to_remote_hit),
	MISSES("remote_hitm_percent", "LLC Misses to Remote cache (HITM)", to_remote_hitm),
	TOTAL("stores", "Store Operations", STORES),
	TOTAL("store_uncached", "Store - uncacheable", STORE_UNCACHED),
	TOTAL("store_no_address", "Store - no mapping", STORE_NO_ADDRESS),
	TOTAL("store_l1_hit", "Store L1D Hit", STORE_L1_HIT),
	TOTAL("store_l1_miss", "Store L1D Miss", STORE_L1_MISS),
	TOTAL("store_no_level", "Store No available memory level", STORE_NO_LEVEL),
	TOTAL("unmapped", "No Page Map Rejects", UNMAPPED),
	TOTAL("unparsed", "Unable to parse data source", UNPARSED),
};

static const struct column shared_columns[] = {
	CELL("lines", "Total Shared Cache Lines", COUNT, MEASURE, lines, 10, "lines with a HITM or a peer snoop"),
	TOTAL("loads", "Load HITs on shared lines", LOADS),
	TOTAL("fill_buffer_hit", "Fill Buffer Hits on shared lines", FILL_BUFFER_HIT),
	TOTAL("l1_hit", "L1D hits on shared lines", L1_HIT),
	TOTAL("l2_hit", "L2D hits on shared lines", L2_HIT),
	TOTAL("llc_hit", "LLC hits on shared lines", LLC_HIT),
	TOTAL("peer", "Load hits on peer cache or nodes", PEER),
	TOTAL("locked", "Locked Access on shared lines", LOCKED),
	TOTAL("blocked", "Blocked Access on shared lines", BLOCKED),
	TOTAL("stores", "Store HITs on shared lines", STORES),
	TOTAL("store_l1_hit", "Store L1D hits on shared lines", STORE_L1_HIT),
	TOTAL("store_no_level", "Store No available memory level", STORE_NO_LEVEL),
	TOTAL("hitm_and_stores", "Total Merged records", HITM_AND_STORES),
};
#undef ROW

#define ROW struct cache_line_row
static const struct column line_columns[] = {
	CELL("index", "Index", COUNT, LABEL, rank, 5, "the line's rank"),
	CELL("address", "Address", ADDRESS, NAME, address, 18, "the line's first byte"),
	CELL("memory_nodes", "Node", TEXT, LABEL, placement.memory_nodes, 4, "the nodes of its memory"),
	CELL("physical_addresses", "PA cnt", COUNT, MEASURE, placement.physical_addresses, 6,
	     "distinct physical addresses"),
	CELL("percent", "Hitm", PERCENT, MEASURE, percent, 7, "its share of what lines are ranked by"),
	COUNT("hitm", "Total", HITM, 7, "loads that found it modified in another cache"),
	COUNT("local_hitm", "LclHitm", LOCAL_HITM, 7, "HITMs within a node"),
	COUNT("remote_hitm", "RmtHitm", REMOTE_HITM, 7, "HITMs between nodes"),
	COUNT("peer", "Total", PEER, 7, "loads that a peer's cache served"),
	COUNT("local_peer", "Local", LOCAL_PEER, 7, "peer snoops within a node"),
	COUNT("remote_peer", "Remote", REMOTE_PEER, 7, "peer snoops between nodes"),
	COUNT("records", "records", SERVED, 7, "loads and stores, summed over the levels"),
	COUNT("loads", "Loads", SERVED_LOADS, 7, "loads, summed over the levels"),
	COUNT("stores", "Stores", STORES, 7, "stores"),
	COUNT("store_l1_hit", "L1Hit", STORE_L1_HIT, 7, "stores that hit L1"),
	COUNT("store_l1_miss", "L1Miss", STORE_L1_MISS, 7, "stores that missed L1"),
	COUNT("store_no_level", "N/A", STORE_NO_LEVEL, 7, "stores of no known level"),
	COUNT("fill_buffer_hit", "FB", FILL_BUFFER_HIT, 7, "loads from a fill buffer"),
	COUNT("l1_hit", "L1", L1_HIT, 7, "loads from L1"),
	COUNT("l2_hit", "L2", L2_HIT, 7, "loads from L2"),
	COUNT("local_hit", "LclHit", LOCAL_HIT, 8, "clean loads from the last-level cache"),
	COUNT("remote_hit", "RmtHit", REMOTE_HIT, 8, "clean loads from another node's cache"),
	COUNT("local_dram", "Lcl", LOCAL_DRAM, 8, "loads from this node's memory"),
	COUNT("remote_dram", "Rmt", REMOTE_DRAM, 8, "loads from another node's memory"),
};
#undef ROW

#define ROW struct offset_row
static const struct column offset_columns[] = {
	SHARE("remote_hitm_percent", "RmtHitm", REMOTE_HITM, "of the line's remote HITMs"),
	SHARE("local_hitm_percent", "LclHitm", LOCAL_HITM, "of the line's local HITMs"),
	SHARE("remote_peer_percent", "Rmt", REMOTE_PEER, "of the line's remote peer snoops"),
	SHARE("local_peer_percent", "Lcl", LOCAL_PEER, "of the line's local peer snoops"),
	SHARE("store_l1_hit_percent", "L1 Hit", STORE_L1_HIT, "of its stores that hit L1"),
	SHARE("store_l1_miss_percent", "L1 Miss", STORE_L1_MISS, "of its stores that missed L1"),
	SHARE("store_no_level_percent", "N/A", STORE_NO_LEVEL, "of its stores of no known level"),
	CELL("offset", "Offset", ADDRESS, KEY, offset, 18, "of the access, in the line"),
	CELL("memory_nodes", "Node", TEXT, LABEL, placement.memory_nodes, 4, "the nodes of the memory"),
	CELL("physical_addresses", "PA cnt", COUNT, MEASURE, placement.physical_addresses, 6,
	     "distinct physical addresses"),
	CELL("pid", "Pid", COUNT, KEY, pid, 7, "the process"),
	CELL("thread", "Tid", TEXT, LABEL, thread, 14, "the thread and its name"),
	CELL("code_address", "Code address", ADDRESS, LABEL, ip, 18, "of the instruction"),
	CELL("remote_hitm_cycles", "rmt hitm", COUNT, MEASURE, cycles[C2C_LATENCY_REMOTE_HITM], 8,
	     "mean latency of remote HITMs"),
	CELL("local_hitm_cycles", "lcl hitm", COUNT, MEASURE, cycles[C2C_LATENCY_LOCAL_HITM], 8,
	     "mean latency of local HITMs"),
	CELL("remote_peer_cycles", "rmt peer", COUNT, MEASURE, cycles[C2C_LATENCY_REMOTE_PEER], 8,
	     "mean latency of remote peer snoops"),
	CELL("local_peer_cycles", "lcl peer", COUNT, MEASURE, cycles[C2C_LATENCY_LOCAL_PEER], 8,
	     "mean latency of local peer snoops"),
	CELL("load_cycles", "load", COUNT, MEASURE, cycles[C2C_LATENCY_LOAD], 8,
	     "mean latency of other loads"),
	COUNT("records", "records", SERVED, 7, "loads and stores, summed over the levels"),
	CELL("cpus", "cnt", COUNT, MEASURE, placement.cpus, 8, "distinct CPUs"),
	CELL("symbol", "Symbol", TEXT, NAME, name.symbol, -6, "the function, or else the address"),
	CELL("dso", "Object", TEXT, KEY, name.dso, -6, "the binary"),
	CELL("source", "Source:Line", TEXT, KEY, name.source, -11, "the source line, or else the address"),
	CELL("cpu_nodes", "Node", TEXT, LABEL, placement.cpu_nodes, -4, "the nodes of the CPUs"),
	CELL("tid", NULL, COUNT, KEY, tid, 0, "the thread"),
	CELL("function", NULL, TEXT, LABEL, name.function, 0, "the function"),
	CELL("file", NULL, TEXT, LABEL, name.file, 0, "the source file"),
	CELL("line", NULL, COUNT, LABEL, name.line, 0, "the line in that file"),
	COUNT("local_hitm", NULL, LOCAL_HITM, 0, "HITMs within a node"),
	COUNT("remote_hitm", NULL, REMOTE_HITM, 0, "HITMs between nodes"),
	COUNT("local_peer", NULL, LOCAL_PEER, 0, "peer snoops within a node"),
	COUNT("remote_peer", NULL, REMOTE_PEER, 0, "peer snoops between nodes"),
	COUNT("store_l1_hit", NULL, STORE_L1_HIT, 0, "stores that hit L1"),
	COUNT("store_l1_miss", NULL, STORE_L1_MISS, 0, "stores that missed L1"),
	COUNT("store_no_level", NULL, STORE_NO_LEVEL, 0, "stores of no known level"),
};
#undef ROW
/* clang-format on */

static const struct column event_columns[] = {
	{ "name", "Events", CELL_TEXT, ROLE_NAME, 0, 0, "the recorded events" },
};

static u64 c2c_mean__rounded(const struct c2c_mean *mean)
{
	return mean->count ? (u64)llrint((double)mean->sum / (double)mean->count) : 0;
}

/* What the sites are not grouped by is absent. */
static struct code_cells name_code(const struct c2c *c2c, struct location location,
				   struct arena *arena)
{
	struct namer *namer = &c2c->input->namer;
	struct code_name code = namer__code(
		namer, location, CODE_FUNCTION | (c2c->options.no_source ? 0 : CODE_LINE));

	if (dso__problem(code.dso))
		notes__warn(c2c->input->session->notes, "%s", dso__problem(code.dso));
	return (struct code_cells){
		.dso = code.dso->name,
		.function = code.function,
		.file = code.source.file,
		.line = code.source.file ? code.source.line : CELL_ABSENT,
		.symbol = namer__upstream_symbol(namer, code.function, code.address,
						 code.is_in_kernel),
		.source =
			code.symbol && !code.source.file
				? arena__printf(arena, "%s+%" PRIu64, code.function,
						code.address - code.symbol->start)
				: namer__upstream_line(namer, code.source, code.dso, code.address),
	};
}

static void offset_row__identify(struct offset_row *row, struct c2c *c2c,
				 const struct c2c_site_key *key, struct arena *arena)
{
	unsigned int by = c2c->options.grouping;

	row->offset = key->offset;
	row->pid = by & C2C_BY_PID ? key->pid : CELL_ABSENT;
	row->tid = by & C2C_BY_TID ? key->tid : CELL_ABSENT;
	row->ip = by & C2C_BY_CODE ? key->ip : CELL_ABSENT;
	row->name.line = CELL_ABSENT;
	if (by & C2C_BY_TID)
		row->thread = arena__printf(arena, "%d:%s", (int)key->tid, row->site->task->comm);
	row->code = key->code;
	if (by & C2C_BY_CODE)
		row->name = name_code(c2c, key->code, arena);
	else if (by & C2C_BY_DSO)
		row->name.dso =
			machine__dso(c2c->input->session->machine, (u32)key->code.dso_id)->name;
}

static void offset_row__fill(struct offset_row *row, struct c2c *c2c,
			     const struct c2c_sites_entry *entry, struct arena *arena)
{
	const struct c2c_counts *of_line = &c2c->lines.items[entry->key.rank].counts;
	const struct c2c_site *site = &entry->value;

	row->counts = site->counts;
	for (size_t i = 0; i < C2C_COUNTERS; i++)
		row->percents[i] = percent_of(site->counts.of[i], of_line->of[i]);
	for (size_t i = 0; i < C2C_LATENCIES; i++)
		row->cycles[i] = c2c_mean__rounded(&site->latencies[i]);
	row->site = site;
	row->placement =
		c2c_placement__of(site->origins.items, site->origins.count,
				  c2c->options.node_detail, &c2c->input->session->data->env, arena);
	offset_row__identify(row, c2c, &entry->key, arena);
}

static struct error *open_offset(void *context, const void *row, struct view *detail)
{
	const struct c2c *c2c = context;

	c2c_site__view_chains(((const struct offset_row *)row)->site, &c2c->input->namer,
			      !c2c->options.no_source, detail);
	return NULL;
}

/* Shows the sites that store, or that suffer what lines are ranked by. */
static bool code_of_offset(void *context, const void *row, struct code_ref *code)
{
	const struct c2c *c2c = context;
	struct location location = ((const struct offset_row *)row)->code;
	struct dso *dso = machine__dso(c2c->input->session->machine, (u32)location.dso_id);

	*code = (struct code_ref){ dso, dso__address(dso, location.offset) };
	return location.offset;
}

static struct error *open_line(void *context, const void *row, struct view *detail)
{
	struct c2c *c2c = context;
	const struct c2c_line *line = &c2c->lines.items[((const struct cache_line_row *)row)->rank];
	struct offset_row *rows = arena__new(&detail->arena, struct offset_row, line->sites.count);
	size_t count = 0;

	vector__for_each(site, &line->sites) {
		const u64 *of = (*site)->value.counts.of;

		if (of[C2C_STORES] || of[c2c_rankings[c2c->options.display].counter])
			offset_row__fill(&rows[count++], c2c, *site, &detail->arena);
	}
	view__add(detail, &(struct section){
				  .name = "offsets",
				  SECTION_COLUMNS(offset_columns),
				  SECTION_ROWS(rows, count),
				  .open = c2c->options.call_chains ? open_offset : NULL,
				  .code = code_of_offset,
				  .context = c2c,
			  });
	return NULL;
}

static struct c2c_placement placement_of_line(const struct c2c_line *line, const struct env *env,
					      struct arena *arena)
{
	AUTO_VECTOR(struct c2c_origin) origins = { 0 };

	vector__for_each(site, &line->sites) {
		vector__for_each(origin, &(*site)->value.origins)
			vector__push(&origins, *origin);
	}
	return c2c_placement__of(origins.items, origins.count, C2C_NODE_NUMBERS, env, arena);
}

static void add_lines(struct c2c *c2c, struct view *view)
{
	struct cache_line_row *rows =
		arena__new(&view->arena, struct cache_line_row, c2c->lines.count);
	enum c2c_counter ranked = c2c_rankings[c2c->options.display].counter;

	for (size_t rank = 0; rank < c2c->lines.count; rank++) {
		const struct c2c_line *line = &c2c->lines.items[rank];

		rows[rank] = (struct cache_line_row){
			.counts = line->counts,
			.rank = rank,
			.address = line->address,
			.percent = percent_of(line->counts.of[ranked], c2c->totals.of[ranked]),
			.placement = placement_of_line(line, &c2c->input->session->data->env,
						       &view->arena),
		};
	}
	view__add(view, &(struct section){
				.name = "lines",
				.title = "Shared Data Cache Line Table",
				SECTION_COLUMNS(line_columns),
				SECTION_ROWS(rows, c2c->lines.count),
				.open = open_line,
				.context = c2c,
			});
}

static void add_summaries(const struct c2c *c2c, struct view *view)
{
	struct totals_row *totals = arena__new(&view->arena, struct totals_row, 1);
	struct totals_row *shared = arena__new(&view->arena, struct totals_row, 1);
	const u64 *of = c2c->totals.of;

	totals->counts = c2c->totals;
	totals->to_local_dram = percent_of(of[C2C_LOCAL_DRAM], of[C2C_LLC_MISS]);
	totals->to_remote_dram = percent_of(of[C2C_REMOTE_DRAM], of[C2C_LLC_MISS]);
	totals->to_remote_hit = percent_of(of[C2C_REMOTE_HIT], of[C2C_LLC_MISS]);
	totals->to_remote_hitm = percent_of(of[C2C_REMOTE_HITM], of[C2C_LLC_MISS]);
	view__add(view, &(struct section){
				.kind = SECTION_RECORD,
				.name = "totals",
				.title = "Trace Event Information",
				SECTION_COLUMNS(total_columns),
				SECTION_ROWS(totals, 1),
			});

	shared->counts = c2c->on_shared_lines;
	shared->lines = c2c->shared_lines.count;
	view__add(view, &(struct section){
				.kind = SECTION_RECORD,
				.name = "shared",
				.title = "Global Shared Cache Line Event Information",
				SECTION_COLUMNS(shared_columns),
				SECTION_ROWS(shared, 1),
			});
}

static void add_events(const struct evlist *evlist, struct view *view)
{
	const char **names = arena__new(&view->arena, const char *, evlist->evsels.count);

	for (size_t i = 0; i < evlist->evsels.count; i++)
		names[i] = evlist->evsels.items[i]->name;
	view__add(view, &(struct section){
				.kind = SECTION_LIST,
				.name = "events",
				SECTION_COLUMNS(event_columns),
				SECTION_ROWS(names, evlist->evsels.count),
			});
}

void c2c__view(struct c2c *c2c, struct view *view)
{
	add_summaries(c2c, view);
	add_events(&c2c->input->session->data->evlist, view);
	if (!c2c->options.only_statistics)
		add_lines(c2c, view);
}
