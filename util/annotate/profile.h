// SPDX-License-Identifier: GPL-2.0-only
/*
 * Groups a recording's samples by function and by address, for `annotate`. First profile__count()
 * scans the samples. Then profile__choose() keeps the functions that pass a filter and whose code
 * can be read.
 */
#pragma once

#include "hists/addresses.h"

struct profile_filter {
	const char *dsos;   /* names or paths between commas; NULL for all */
	const char *symbol; /* NULL for all */
	bool skips_missing; /* say nothing of code that can't be read */
};

/* The samples of one event at one address. */
struct hit {
	const struct symbol *symbol;
	struct location location;
	u64 address;  /* the same place, as the linker gave it */
	u32 event;    /* the evsel's index */
	bool is_call; /* they fell in what was called here */
	struct hist_count count;
};

struct annotated_function {
	struct dso *dso;
	const struct symbol *symbol;
	const struct hit *hits; /* by ascending address */
	size_t hit_count;
};

/* All zeros is empty. The session must outlive it. */
struct profile {
	struct address_hists hists;
	struct hist_count *totals; /* of all code, by the evsel's index; NULL until counted */
	bool has_calls;
	VECTOR(struct annotated_function) functions;
	struct arena arena;
};

void profile__exit(struct profile *profile);

/* Scans the samples that pass the input's filter. Their stacks are walked only on request. */
MUST_CHECK struct error *profile__count(struct profile *profile, struct analysis_input *input,
					bool counts_calls);

/* Fills `functions`. Warns once of each dso that must be left out, and fails if all must. */
MUST_CHECK struct error *profile__choose(struct profile *profile, struct session *session,
					 const struct profile_filter *filter);

/* Returns the function of @symbol, even if it has no samples. Its hits are allocated in @arena. */
struct annotated_function profile__function(const struct profile *profile,
					    const struct session *session, struct dso *dso,
					    const struct symbol *symbol, struct arena *arena);
