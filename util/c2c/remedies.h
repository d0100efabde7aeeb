// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses what to advise for a finding, and words it in the program's own language. The advice
 * depends on what lies side by side: two members, two variables, two elements or two allocations.
 */
#pragma once

#include "c2c/objects.h"

/* A use that is charged to a finding, with all its names. */
struct named_use {
	struct charged_use charge;
	struct used_object object;
	struct access_site site;
	const char *member; /* as the finding shows it */
};

typedef VECTOR(struct named_use) named_use_list;

static inline double named_use__cost(const struct named_use *use)
{
	return use->charge.share * (double)use->charge.use->use->cost;
}

struct remedy_request {
	const named_use_list *uses; /* at least one, by address */
	const char *object;
	enum verdict verdict;
	bool is_array;
	u64 lines, line_size;
};

struct remedy {
	const char *cause; /* "members", "elements", "reference-count" and so on */
	const char *text;  /* whole sentences, in @texts */
	bool is_for_lock;  /* The shared bytes are a lock's own. */
};

struct remedy remedy__choose(const struct remedy_request *request, struct interner *texts);
