// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a diagnosis's view that have files of their own. */
#pragma once

#include "diagnose/causes.h"

typedef VECTOR(const char *) line_vector;

#define SAY(lines, view, ...) vector__push(lines, arena__printf(&(view)->arena, __VA_ARGS__))

/* Returns a time with two or three digits, as befits a prediction: "1.4 s" or "230 ms". */
const char *rough_time(double ns, struct view *view);

/* Adds "conclusion", the sentences at the top of the screen. */
void diagnosis__view_conclusion(struct diagnosis *diagnosis, enum diagnosis_audience audience,
				struct view *view);

/* Adds "summary", with the outcome. */
void diagnosis__view_summary(const struct diagnosis *diagnosis, struct view *view);

/* Adds "critical_path" and "processes". */
void diagnosis__view_path(struct diagnosis *diagnosis, struct view *view);

/* Adds "forecast" and "ceiling". */
void diagnosis__view_forecast(const struct diagnosis *diagnosis, enum diagnosis_audience audience,
			      struct view *view);
