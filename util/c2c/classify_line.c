// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judges one line by who writes which bytes. Two threads share truly where one writes bytes that
 * the other uses. They share falsely where each writes bytes of its own, even if they read each
 * other's as in a ring buffer, or where one writes bytes that the other has no use for.
 */
#include "c2c/classifier.h"

enum {
	/* How often a use is seen, as a part of the thread's commonest, says how much it means. */
	HABIT = 25,
	RARE_HABIT =
		200, /* is enough, given SURE_OBSERVATIONS: a store seldom stands near a sample */
	SURE_OBSERVATIONS = 10,
	ACCIDENT = 2000,

	FEWEST_OVERLAPS = 8,
	FEWEST_HITMS = 5,
	MOST_THREADS = 256, /* of one line, that are compared with each other */
};

struct line_user {
	const struct line_use *uses;
	size_t use_count;
	u32 thread;
	u64 commonest;
	byte_set written;		  /* by habit */
	byte_set ever_written, ever_used; /* but by accident */
};

typedef VECTOR(struct line_user) user_list;

static void line_user__weigh(struct line_user *one)
{
	const struct line_use *end = one->uses + one->use_count;

	for (const struct line_use *each = one->uses; each < end; each++)
		one->commonest = MAX(one->commonest, each->use->observations);
	for (const struct line_use *each = one->uses; each < end; each++) {
		byte_set written = each->writes ? each->bytes : 0;

		if (each->use->observations *
			    (each->use->observations < SURE_OBSERVATIONS ? HABIT : RARE_HABIT) >=
		    one->commonest)
			one->written |= written;
		if (each->use->observations * ACCIDENT >= one->commonest) {
			one->ever_written |= written;
			one->ever_used |= each->bytes;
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
	vector__for_each(one, users)
		line_user__weigh(one);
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

static u64 overlaps_of(const struct classifier *classifier, const struct line_user *one,
		       const struct line_user *other)
{
	struct thread_pair pair = { one->uses->key->line, one->thread, other->thread };
	const u64 *count = line_overlaps__find(&classifier->evidence->line_overlaps, pair);

	return count ? *count : 0;
}

struct conflict_strength {
	u64 overlaps, hitms;
	double most_share;
};

static void add_charges(const struct classifier *classifier, const user_list *users,
			const struct line_user *one, struct conflict *conflict,
			struct conflict_strength *notes)
{
	bool is_timed = classifier->evidence->is_timed;
	u64 most_overlaps = 0;

	for (const struct line_use *use = one->uses; use < one->uses + one->use_count; use++) {
		u64 overlaps = 0;

		if (use->use->observations * ACCIDENT < one->commonest && !use->use->cost)
			continue;
		vector__for_each(other, users) {
			if (other == one ||
			    !(conflict->verdict == TRUE_SHARING ? is_true : is_false)(use, one,
										      other))
				continue;
			overlaps += is_timed ? overlaps_of(classifier, one, other) : 1;
			if (!is_timed)
				break;
		}
		if (!overlaps)
			continue;

		double share =
			is_timed ? MIN((double)overlaps / (double)overlaps_of(classifier, one, one),
				       1)
				 : 1;

		vector__push(&conflict->charges, (struct charged_use){ use, share });
		most_overlaps = MAX(most_overlaps, overlaps);
		notes->hitms += use->use->cost;
		if (overlaps >= FEWEST_OVERLAPS / 2)
			notes->most_share = MAX(notes->most_share, share);
	}
	notes->overlaps += most_overlaps;
}

void classifier__classify_line(struct classifier *classifier, const struct used_line *line)
{
	AUTO_FREE user_list users = { 0 };

	find_users(line, &users);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
		struct conflict conflict = { .verdict = verdict, .lines = 1 };
		struct conflict_strength notes = { 0 };

		vector__for_each(one, &users)
			add_charges(classifier, &users, one, &conflict, &notes);
		if (classifier->evidence->is_timed
			    ? notes.overlaps >= FEWEST_OVERLAPS &&
				      notes.most_share >=
					      evidence__least_overlap(classifier->evidence)
			    : notes.hitms >= FEWEST_HITMS)
			vector__push(&classifier->conflicts, conflict);
		else
			vector__exit(&conflict.charges);
	}
}
