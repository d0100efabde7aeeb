// SPDX-License-Identifier: GPL-2.0-only
/* Shows the forecast: as sentences in text, and as a table that the page plots. */
#include "diagnose/sections.h"

/* clang-format off */
#define AT(member) offsetof(struct forecast_point, member)
static const struct column point_columns[] = {
	{ "cpus", "CPUs", CELL_COUNT, ROLE_NAME, AT(cpus), 5, "that the program may use" },
	{ "wall_ns", "time", CELL_NANOSECONDS, ROLE_MEASURE, AT(wall_ns), 10, "that the recorded work would take, with the same threads" },
	{ "speedup", NULL, CELL_PERCENT, ROLE_MEASURE, AT(speedup), 0, "a number: how many times as fast as on one CPU" },
};
#undef AT

#define AT(member) offsetof(struct forecast, member)
static const struct column ceiling_columns[] = {
	{ "wall_ns", NULL, CELL_NANOSECONDS, ROLE_MEASURE, AT(ceiling_ns), 0, "the least time, if the pools grew with the machine" },
	{ "limit", NULL, CELL_TEXT, ROLE_LABEL, AT(ceiling_limit), 0, "what would take most of it" },
};
/* clang-format on */

static bool is_same(u64 a, u64 b)
{
	return gain_between((double)MAX(a, b), (double)MIN(a, b)) < SAME_FORECAST_PERCENT;
}

static const char *list_points(const struct forecast *forecast, struct view *view)
{
	const struct forecast_point *last = vector__last(&forecast->points);
	AUTO_STRBUF text = { 0 };

	vector__for_each(point, &forecast->points) {
		bool is_flat = point < last && is_same(point->wall_ns, last->wall_ns);

		strbuf__printf(&text, "%s%s on %" PRIu64 "%s%s", text.length ? ", " : "",
			       rough_time((double)point->wall_ns, view), point->cpus,
			       text.length ? "" : " CPU", is_flat ? " or more" : "");
		if (is_flat)
			break;
	}
	return arena__strdup(&view->arena, text.bytes);
}

static void tell(const struct diagnosis *diagnosis, enum diagnosis_audience audience,
		 struct view *view)
{
	const struct forecast *forecast = &diagnosis->forecast;
	AUTO_FREE line_vector lines = { 0 };

	if (audience == FOR_TEXT_AND_DATA)
		SAY(&lines, view, "With the same threads, this work would take %s.",
		    list_points(forecast, view));
	if (is_same(forecast->ceiling_ns, vector__last(&forecast->points)->wall_ns))
		SAY(&lines, view, "More threads would not help either, because of %s.",
		    forecast->ceiling_limit);
	else
		SAY(&lines, view,
		    "If its pools grew with the machine, it would take at least %s, because of %s.",
		    rough_time((double)forecast->ceiling_ns, view), forecast->ceiling_limit);
	SAY(&lines, view,
	    "A forecast can't see the locks, cache lines and memory bandwidth that only more CPUs would contend for.");
	view__add_prose(view, audience == FOR_TEXT_AND_DATA ? NULL : "outlook",
			audience == FOR_TEXT_AND_DATA ? "Forecast" : NULL, lines.items,
			lines.count);
}

void diagnosis__view_forecast(const struct diagnosis *diagnosis, enum diagnosis_audience audience,
			      struct view *view)
{
	const struct forecast *forecast = &diagnosis->forecast;

	view__add(view, &(struct section){
				.name = "forecast",
				.title = "Forecast",
				.data_only = audience == FOR_TEXT_AND_DATA,
				.shape = SHAPE_CURVE,
				SECTION_COLUMNS(point_columns),
				SECTION_ROWS(forecast->points.items, forecast->points.count) });
	if (audience == FOR_TEXT_AND_DATA)
		view__add(view, &(struct section){ .kind = SECTION_RECORD,
						   .name = "ceiling",
						   .data_only = true,
						   SECTION_COLUMNS(ceiling_columns),
						   SECTION_ROWS(forecast, 1) });
	if (diagnosis->profile.budget.wall_ns >= SHORTEST_DIAGNOSED_NS)
		tell(diagnosis, audience, view);
}
