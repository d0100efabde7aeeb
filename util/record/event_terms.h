// SPDX-License-Identifier: GPL-2.0-only
/*
 * Applies the terms of an event, which stand between the slashes in "cpu/event=0x3c,period=1000/".
 */
#pragma once

#include "record/pmu.h"

/* The length of @text up to the first of @stops that is not between single quotes. */
size_t terms__span(const char *text, const char *stops);

/* Applies "TERM[=VALUE],...". With a @pmu, its formats and aliases are terms too. */
MUST_CHECK struct error *event__apply_terms(struct event *event, const struct pmu *pmu,
					    const char *text);

/* Makes @event the generic or raw one called @name, on @core if given. False if none is. */
bool event__set_generic(struct event *event, const struct pmu *core, const char *name);
