// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judges one line by who writes which bytes. Two threads share truly where one writes bytes that
 * the other uses. They share falsely where each writes bytes of its own, even if they read each
 * other's as in a ring buffer, or where one writes bytes that the other has no use for.
 */
#include "c2c/trial.h"

enum {
	/* How often a use is seen, as a part of the thread's commonest, says how much it means. */
	HABIT = 25,
	RARE_HABIT = 200, /* is enough, given SURE_SIGHTINGS: a store seldom stands near a sample */
	SURE_SIGHTINGS = 10,
	ACCIDENT = 2000,

	FEWEST_OVERLAPS = 8,
	FEWEST_HITMS = 5,
	MOST_THREADS = 256, /* of one line, that are compared with each other */
};

struct party {
	const struct line_use *uses;
	size_t use_count;
	u32 thread;
	u64 commonest;
	byte_set written;		  /* by habit */
	byte_set ever_written, ever_used; /* but by accident */
};

typedef VECTOR(struct party) party_list;

static void party__weigh(struct party *party)
{
	const struct line_use *end = party->uses + party->use_count;

	for (const struct line_use *each = party->uses; each < end; each++)
		party->commonest = MAX(party->commonest, each->use->sightings);
	for (const struct line_use *each = party->uses; each < end; each++) {
		byte_set written = each->writes ? each->bytes : 0;

		if (each->use->sightings *
			    (each->use->sightings < SURE_SIGHTINGS ? HABIT : RARE_HABIT) >=
		    party->commonest)
			party->written |= written;
		if (each->use->sightings * ACCIDENT >= party->commonest) {
			party->ever_written |= written;
			party->ever_used |= each->bytes;
		}
	}
}

static void call_parties(const struct used_line *line, party_list *parties)
{
	for (const struct line_use *each = line->uses; each < line->uses + line->use_count;
	     each++) {
		if (!parties->count || vector__last(parties)->thread != each->thread) {
			if (parties->count == MOST_THREADS)
				break;
			vector__push(parties,
				     (struct party){ .uses = each, .thread = each->thread });
		}
		vector__last(parties)->use_count++;
	}
	vector__for_each(party, parties)
		party__weigh(party);
}

static bool is_true(const struct line_use *use, const struct party *user, const struct party *other)
{
	return (use->bytes & other->written) ||
	       (use->writes && (use->bytes & user->written & other->ever_used));
}

static bool is_false(const struct line_use *use, const struct party *user,
		     const struct party *other)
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

static u64 overlaps_of(const struct trial *trial, const struct party *party,
		       const struct party *other)
{
	struct thread_pair pair = { party->uses->key->line, party->thread, other->thread };
	const u64 *count = line_overlaps__find(&trial->evidence->line_overlaps, pair);

	return count ? *count : 0;
}

struct case_notes {
	u64 overlaps, hitms;
	double most_share;
};

static void add_stakes(const struct trial *trial, const party_list *parties,
		       const struct party *party, struct conflict *conflict,
		       struct case_notes *notes)
{
	bool is_timed = trial->evidence->is_timed;
	u64 most_overlaps = 0;

	for (const struct line_use *use = party->uses; use < party->uses + party->use_count;
	     use++) {
		u64 overlaps = 0;

		if (use->use->sightings * ACCIDENT < party->commonest && !use->use->cost)
			continue;
		vector__for_each(other, parties) {
			if (other == party ||
			    !(conflict->verdict == TRUE_SHARING ? is_true : is_false)(use, party,
										      other))
				continue;
			overlaps += is_timed ? overlaps_of(trial, party, other) : 1;
			if (!is_timed)
				break;
		}
		if (!overlaps)
			continue;

		double share =
			is_timed ? MIN((double)overlaps / (double)overlaps_of(trial, party, party),
				       1)
				 : 1;

		vector__push(&conflict->stakes, (struct stake){ use, share });
		most_overlaps = MAX(most_overlaps, overlaps);
		notes->hitms += use->use->cost;
		if (overlaps >= FEWEST_OVERLAPS / 2)
			notes->most_share = MAX(notes->most_share, share);
	}
	notes->overlaps += most_overlaps;
}

void trial__judge_line(struct trial *trial, const struct used_line *line)
{
	AUTO_FREE party_list parties = { 0 };

	call_parties(line, &parties);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
		struct conflict conflict = { .verdict = verdict, .lines = 1 };
		struct case_notes notes = { 0 };

		vector__for_each(party, &parties)
			add_stakes(trial, &parties, party, &conflict, &notes);
		if (trial->evidence->is_timed
			    ? notes.overlaps >= FEWEST_OVERLAPS &&
				      notes.most_share >= evidence__least_overlap(trial->evidence)
			    : notes.hitms >= FEWEST_HITMS)
			vector__push(&trial->conflicts, conflict);
		else
			vector__exit(&conflict.stakes);
	}
}
