// SPDX-License-Identifier: GPL-2.0-only
/*
 * A *phase* is the work of one role (code_roles.h) within a work profile. One phase often has many
 * functions and processes, so it is named after the chief one, or else after the chief few.
 */
#pragma once

#include "diagnose/causes.h"
#include "diagnose/code_roles.h"

struct phase {
	double ns;
	const char *name;
	struct user_place
		place; /* It is the chief line of its chief function, in its chief process. */
	const struct task *task; /* One that ran there; NULL if the phase is empty. */
	u32 barrier; /* Threads waited at this one for most of the phase; or NO_OBJECT. */
};

/* Work counts as parallel, whatever its code, if other threads wait for it at a barrier. */
enum code_role diagnosis__role_of(struct diagnosis *diagnosis, const struct work_key *key);

/* With CODE_ROLES as @role, the phase is the whole profile. */
struct phase phase__of(struct diagnosis *diagnosis, const struct work_profile *profile,
		       enum code_role role);

/*
 * Returns, for each actor, the share of its work in @profile that has @role. The caller frees it.
 */
float *diagnosis__shares_of_role(struct diagnosis *diagnosis, const struct work_profile *profile,
				 enum code_role role);

static inline struct work_profile diagnosis__work(const struct diagnosis *diagnosis,
						  enum work_selection selection)
{
	return work_profile__of(&diagnosis->replay.windows, &diagnosis->samples, selection);
}
