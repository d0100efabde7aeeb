// SPDX-License-Identifier: GPL-2.0-only
/* What qualifies an event: the terms between its slashes, and the modifiers after it. */
#pragma once

#include "record/pmu.h"

/* The length of @text up to the first of @stops that is not between single quotes. */
size_t terms__span(const char *text, const char *stops);

/* Applies "TERM[=VALUE],...". With a @pmu, its formats and aliases are terms too. */
MUST_CHECK struct error *event__apply_terms(struct event *event, const struct pmu *pmu,
					    const char *text);

/* Makes @event the generic or raw one called @name, on @core if given. False if none is. */
bool event__set_generic(struct event *event, const struct pmu *core, const char *name);

/* Whether @text has only letters that upstream takes for modifiers. */
bool modifiers__are_known(const char *text);

/* Applies all of an event's modifiers at once: its own, with those of its group. */
MUST_CHECK struct error *event__apply_modifiers(struct event *event, const char *own,
						const char *of_group, bool is_leader);
