// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies one line by who writes which bytes. Two threads share truly where one writes bytes
 * that the other uses. They share falsely where each writes bytes of its own, even if they read
 * each other's as in a ring buffer, or where one writes bytes that the other has no use for.
 */
#include "c2c/classifier.h"

enum {
	/*
	 * A use is compared with its thread's most frequent one. A write is regular if it has 1/25
	 * as many observations. Once it has SURE_OBSERVATIONS, 1/200 is enough, because a store is
	 * seldom near a sample. A use with under 1/2000 as many is noise.
	 */
	REGULAR_WRITE_RATIO = 25,
	RARE_WRITE_RATIO = 200,
	SURE_OBSERVATIONS = 10,
	NOISE_RATIO = 2000,

	FEWEST_OVERLAPS = 8,
	FEWEST_HITMS = 5,
	MOST_THREADS = 256, /* of one line, that are compared with each other */
};

struct line_user {
	const struct line_use *uses;
	size_t use_count;
	u32 thread;
	u64 most_observations;
	byte_set written;		  /* regularly */
	byte_set ever_written, ever_used; /* leaving out noise */
};

typedef VECTOR(struct line_user) user_list;

static void line_user__weigh(struct line_user *user)
{
	const struct line_use *end = user->uses + user->use_count;

	for (const struct line_use *each = user->uses; each < end; each++)
		user->most_observations = MAX(user->most_observations, each->use->observations);
	for (const struct line_use *each = user->uses; each < end; each++) {
		byte_set written = each->writes ? each->bytes : 0;

		if (each->use->observations * (each->use->observations < SURE_OBSERVATIONS
						       ? REGULAR_WRITE_RATIO
						       : RARE_WRITE_RATIO) >=
		    user->most_observations)
			user->written |= written;
		if (each->use->observations * NOISE_RATIO >= user->most_observations) {
			user->ever_written |= written;
			user->ever_used |= each->bytes;
		}
	}
}

static void find_users(const struct used_line *line, user_list *users)
{
	for (const struct line_use *each = line->uses; each < line->uses + line->use_count;
	     each++) {
		if (!users->count || vector__last(users)->thread != each->thread) {
			if (users->count == MOST_THREADS)
				break;
			vector__push(users,
				     (struct line_user){ .uses = each, .thread = each->thread });
		}
		vector__last(users)->use_count++;
	}
	vector__for_each(user, users)
		line_user__weigh(user);
}

static bool is_true(const struct line_use *use, const struct line_user *user,
		    const struct line_user *other)
{
	return (use->bytes & other->written) ||
	       (use->writes && (use->bytes & user->written & other->ever_used));
}

static bool is_false(const struct line_use *use, const struct line_user *user,
		     const struct line_user *other)
{
	byte_set mine = user->written & ~other->ever_written,
		 theirs = other->written & ~user->ever_written;

	if (mine && theirs)
		return (use->bytes & (mine | theirs)) || !is_true(use, user, other);

	/* Where they share truly too, the line would travel anyway. */
	if ((user->written & other->ever_used) || (other->written & user->ever_used))
		return false;
	return (use->bytes & mine) || theirs;
}

static u64 overlaps_of(const struct classifier *classifier, const struct line_user *user,
		       const struct line_user *other)
{
	struct thread_pair pair = { user->uses->key->line, user->thread, other->thread };
	const u64 *count = line_overlaps__find(&classifier->evidence->line_overlaps, pair);

	return count ? *count : 0;
}

struct conflict_strength {
	u64 overlaps, hitms;
	double most_share;
};

static void add_charges(const struct classifier *classifier, const user_list *users,
			const struct line_user *user, struct conflict *conflict,
			struct conflict_strength *strength)
{
	bool is_timed = classifier->evidence->is_timed;
	u64 most_overlaps = 0;

	for (const struct line_use *use = user->uses; use < user->uses + user->use_count; use++) {
		u64 overlaps = 0;

		if (use->use->observations * NOISE_RATIO < user->most_observations &&
		    !use->use->cost)
			continue;
		vector__for_each(other, users) {
			if (other == user ||
			    !(conflict->verdict == TRUE_SHARING ? is_true : is_false)(use, user,
										      other))
				continue;
			overlaps += is_timed ? overlaps_of(classifier, user, other) : 1;
			if (!is_timed)
				break;
		}
		if (!overlaps)
			continue;

		double share = is_timed ? MIN((double)overlaps /
						      (double)overlaps_of(classifier, user, user),
					      1)
					: 1;

		vector__push(&conflict->charges, (struct charged_use){ use, share });
		most_overlaps = MAX(most_overlaps, overlaps);
		strength->hitms += use->use->cost;
		if (overlaps >= FEWEST_OVERLAPS / 2)
			strength->most_share = MAX(strength->most_share, share);
	}
	strength->overlaps += most_overlaps;
}

void classifier__classify_line(struct classifier *classifier, const struct used_line *line)
{
	AUTO_FREE user_list users = { 0 };

	find_users(line, &users);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
		struct conflict conflict = { .verdict = verdict, .lines = 1 };
		struct conflict_strength strength = { 0 };

		vector__for_each(user, &users)
			add_charges(classifier, &users, user, &conflict, &strength);
		if (classifier->evidence->is_timed
			    ? strength.overlaps >= FEWEST_OVERLAPS &&
				      strength.most_share >=
					      evidence__least_overlap(classifier->evidence)
			    : strength.hitms >= FEWEST_HITMS)
			vector__push(&classifier->conflicts, conflict);
		else
			vector__exit(&conflict.charges);
	}
}
