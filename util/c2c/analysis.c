// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/analysis.h"

#include <assert.h>

#include "c2c/timer_scan.h"

static void start(struct c2c_analysis *analysis, struct analysis_input *input)
{
	analysis->evidence = (struct evidence){
		.input = input,
		.line_size = MIN(c2c__line_size(&input->session->data->env), LARGEST_LINE),
		.period_ns = USUAL_PERIOD_NS,
	};
}

void c2c_analysis__subscribe(struct c2c_analysis *analysis, struct analysis_input *input,
			     struct scan *scan)
{
	start(analysis, input);
	timer_scan__subscribe(&analysis->evidence, &analysis->conflicts, scan);
	heap__subscribe(&analysis->evidence.heap, input, scan);
}

void c2c_analysis__find(struct c2c_analysis *analysis)
{
	analysis->has_findings = true;
	conflicts__add_stretch(&analysis->conflicts, &analysis->evidence);
	conflicts__seal(&analysis->conflicts);
	if (analysis->has_tables)
		evidence__count_hardware(&analysis->evidence, &analysis->tables.totals);
	findings__init(&analysis->findings, &analysis->evidence, &analysis->conflicts);
}

static struct error *read_timer_samples(struct c2c_analysis *analysis, struct analysis_input *input,
					const struct c2c_options *options)
{
	AUTO_SCAN scan = { .session = input->session };

	c2c_analysis__subscribe(analysis, input, &scan);
	analysis->evidence.keeps_stacks = options->exports_stacks;
	return scan__run(&scan);
}

static struct error *read_memory_samples(struct c2c_analysis *analysis,
					 struct analysis_input *input,
					 const struct c2c_options *options)
{
	start(analysis, input);
	analysis->evidence.keeps_stacks = options->exports_stacks;
	analysis->tables.options = *options;
	return c2c__analyse(&analysis->tables, &analysis->evidence);
}

struct error *c2c_analysis__run(struct c2c_analysis *analysis, struct analysis_input *input,
				const struct c2c_options *options)
{
	analysis->has_tables = !evlist__is_timed(&input->session->data->evlist);
	TRY(analysis->has_tables ? read_memory_samples(analysis, input, options)
				 : read_timer_samples(analysis, input, options));
	if (!analysis->has_tables || !options->only_statistics)
		c2c_analysis__find(analysis);
	return NULL;
}

void c2c_analysis__exit(struct c2c_analysis *analysis)
{
	findings__exit(&analysis->findings);
	conflicts__exit(&analysis->conflicts);
	evidence__exit(&analysis->evidence);
	c2c__exit(&analysis->tables);
}

size_t c2c_analysis__view(struct c2c_analysis *analysis, struct view *view)
{
	if (analysis->has_tables)
		c2c__view(&analysis->tables, view);

	size_t table_sections = view->sections.count;

	if (analysis->has_findings)
		findings__view(&analysis->findings, view);
	return table_sections;
}

struct error *c2c_analysis__check_limit(const struct c2c_analysis *analysis, double percent)
{
	const char *path = analysis->evidence.input->session->data->path;
	double found = findings__costly_percent(&analysis->findings);

	assert(analysis->has_findings);
	if (found > percent)
		return error__new("%s: false sharing has %.1f%% of the %s, which is above %g%%",
				  path, found, analysis->evidence.is_timed ? "CPU time" : "HITMs",
				  percent);
	if (findings__doubt(&analysis->findings))
		return error__new("%s: has too few usable samples to check --fail-above: %s", path,
				  findings__doubt(&analysis->findings));
	return NULL;
}
