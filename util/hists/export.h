// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds the entries of a hists table to a view as named stacks, for a flame graph, --folded and
 * --pprof. Each stack reads "thread;outermost function;...;the program's own function;object". The
 * object is what the key's `subject` identifies, such as a lock.
 */
#pragma once

#include "hists/hists.h"
#include "names/namer.h"
#include "ui/view.h"

struct hists_export {
	const char *name, *unit; /* as in struct stacks */
	const struct hists *hists;
	struct namer *namer;

	/* Returns the name of the key's subject, or NULL to leave the entry out. */
	const char *(*name_subject)(const void *context, const struct hist_key *key);
	const void *context;
};

/* Copies @export. What it points at must outlive the view. */
void hists_export__add_to_view(const struct hists_export *export, struct view *view);
