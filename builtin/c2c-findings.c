// SPDX-License-Identifier: GPL-2.0-only
#include "builtin/c2c-findings.h"

#include "builtin/linking.h"
#include "c2c/findings.h"
#include "ui/render.h"

struct error *sharing_limit__parse(void *limit, const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
		return error__usage("'%s' is not a percentage", text);
	*(struct sharing_limit *)limit = (struct sharing_limit){ true, percent };
	return NULL;
}

static struct error *show(const struct reporting *reporting, const struct evidence *evidence,
			  struct view *view, const struct text_layout *layout,
			  const struct sharing_limit *limit)
{
	GUARD(findings__exit) struct findings findings;

	findings__init(&findings, evidence);
	findings__view(&findings, view);
	TRY(reporting__show_linked(reporting, evidence->session, "c2c report", view, layout));

	double percent = findings__costly_percent(&findings);

	if (limit->is_set && percent > limit->percent)
		return error__new("%s: false sharing has %.1f%% of the %s, which is above %g%%",
				  evidence->session->data->path, percent,
				  evidence->is_timed ? "CPU time" : "HITMs", limit->percent);
	if (limit->is_set && findings__doubt(&findings))
		return error__new("%s: has too few usable samples to check --fail-above: %s",
				  evidence->session->data->path, findings__doubt(&findings));
	return NULL;
}

struct error *c2c_findings__show_timed(const struct reporting *reporting, struct session *session,
				       const struct sharing_limit *limit)
{
	GUARD(evidence__exit)
	struct evidence evidence = {
		.session = session,
		.line_size = MIN(c2c__line_size(&session->data->env), LARGEST_LINE),
	};
	AUTO_VIEW view = { 0 };

	TRY(evidence__read_timer(&evidence));
	return show(reporting, &evidence, &view, NULL, limit);
}

struct tables_first {
	const struct text_layout *layout;
	size_t section_count; /* that the layout draws */
};

static struct error *print_tables_first(const void *context, const struct view *view, FILE *out)
{
	const struct tables_first *tables = context;
	struct view findings = { .sections = { view->sections.items + tables->section_count,
					       view->sections.count - tables->section_count, 0 } };
	static const char rule[] = "=================================================";

	TRY(tables->layout->print(tables->layout->context, view, out));
	fprintf(out, "%s\n%*s\n%s\n", rule, (int)(strlen(rule) + strlen("Findings")) / 2,
		"Findings", rule);
	view__render_text(&findings, out);
	return NULL;
}

struct error *c2c_findings__show_after(const struct reporting *reporting, struct c2c *c2c,
				       struct view *view, const struct text_layout *layout,
				       const struct sharing_limit *limit)
{
	struct tables_first tables = { layout, view->sections.count };
	GUARD(evidence__exit)
	struct evidence evidence = {
		.session = c2c->session,
		.line_size = c2c__line_size(&c2c->session->data->env),
		.uses = c2c->uses,
	};

	c2c->uses = (struct uses){ 0 };
	evidence__count_hardware(&evidence, &c2c->totals);
	return show(reporting, &evidence, view,
		    &(struct text_layout){ print_tables_first, &tables }, limit);
}
