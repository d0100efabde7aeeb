// SPDX-License-Identifier: GPL-2.0-only
/* The functions of a recording that have samples and can be annotated, and where those fell. */
#pragma once

#include "hists/hists.h"

struct profile_filter {
	const char *dsos;   /* names or paths between commas; NULL for all */
	const char *symbol; /* NULL for all */
};

/* The samples of one event at one address. */
struct hit {
	const struct symbol *symbol;
	u64 address;
	u32 event; /* the evsel's index */
	struct hist_count count;
};

struct function {
	struct dso *dso;
	const struct symbol *symbol;
	const struct hit *hits; /* by ascending address */
	size_t hit_count;
};

/* All zeros is empty. The session must outlive it. */
struct profile {
	VECTOR(struct function) functions;
	struct arena arena;
};

#define AUTO_PROFILE GUARD(profile__exit) struct profile

void profile__exit(struct profile *profile);

/* Warns once of each dso whose samples must be left out, and fails if all must. */
MUST_CHECK struct error *profile__collect(struct profile *profile, struct session *session,
					  const struct profile_filter *filter);
