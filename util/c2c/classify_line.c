// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies the uses of one line. Bytes are shared truly where one CPU writes them while another
 * uses them. CPUs share falsely where each writes bytes of its own, even if they read each other's
 * as in a ring buffer, or where one writes bytes that the other has no use for.
 *
 * Threads may use a line in turn for most of the run, and at the same time only briefly. Such a
 * line is judged by its *episodes* alone: the runs of samples in which the threads keep meeting.
 */
#include "c2c/classifier.h"
#include "c2c/thresholds.h"

struct line_bytes {
	byte_set shared;    /* one CPU writes them while another uses them */
	byte_set cowritten; /* two write them at the same time */
	byte_set rivals;    /* one writes them while another writes bytes of its own */
	byte_set written;
};

struct line_test {
	struct classifier *classifier;
	const struct used_line *line;
	const struct line_group *group;
	const struct line_sample *samples; /* These are all the line's, or those of its episodes. */
	size_t sample_count;
	byte_field_list fields;
};

static struct overlap run(const struct line_test *test, struct byte_use first,
			  struct byte_use second)
{
	return overlap_tester__run(test->classifier->tester, test->samples, test->sample_count,
				   first, second);
}

/* Bytes that another thread touched only now and then are as good as one thread's. */
static struct overlap_verdict judge_field(const struct line_test *test, struct byte_use use)
{
	struct overlap overlap = run(test, use, use);

	if (overlap.cross_pairs * MINOR_USER_RATIO <= overlap.own_pairs)
		return (struct overlap_verdict){ false, SCALE_WHOLE_RUN };
	return overlap__judge_part(&overlap, &test->group->same_bytes);
}

/*
 * Whether writes of @field meet writes of @others. Bytes that threads write in turn look
 * simultaneous at a scale longer than the turns, so the test must decide at @longest or below.
 */
static bool has_rival(const struct line_test *test, byte_set field, byte_set others,
		      enum time_scale longest)
{
	const struct byte_use own = { field, true }, other = { others, true };
	struct overlap sum = run(test, own, other), reverse = run(test, other, own);
	u64 fewer = MIN(sum.first_count, sum.second_count);
	u64 more = MAX(sum.first_count, sum.second_count);

	overlap__add(&sum, &reverse);

	struct overlap_verdict verdict = overlap__judge_part(&sum, &test->group->any_bytes);

	return verdict.is_simultaneous && fewer >= FEWEST_SAMPLES_PER_SIDE &&
	       fewer * RARE_WRITE_RATIO >= more &&
	       verdict.scale <= MIN(MAX(longest, SCALE_4_PERIODS), SCALE_64_PERIODS) &&
	       (verdict.scale <= longest ||
		overlap__judge(&test->group->any_bytes).scale <= longest);
}

static struct line_bytes classify_bytes(const struct line_test *test)
{
	AUTO_VECTOR(enum time_scale) scales = { 0 };
	struct line_bytes bytes = { 0 };

	vector__for_each(field, &test->fields) {
		struct overlap_verdict writes =
			judge_field(test, (struct byte_use){ *field, true });

		bytes.written |= *field;
		if (writes.is_simultaneous)
			bytes.cowritten |= *field;
		if (writes.is_simultaneous ||
		    judge_field(test, (struct byte_use){ *field, false }).is_simultaneous)
			bytes.shared |= *field;
		vector__push(&scales, writes.scale);
	}
	for (size_t i = 0; i < scales.count; i++) {
		byte_set field = test->fields.items[i];
		byte_set others = bytes.written & ~bytes.cowritten & ~field;

		if (!(field & bytes.cowritten) && others &&
		    has_rival(test, field, others, scales.items[i]))
			bytes.rivals |= field;
	}
	return bytes;
}

/* What one thread did on the line. */
struct line_user {
	byte_set used;
	u64 samples, writes;
	u64 costly,
		contended; /* its samples that have a cost, and those of them beside another's */
	u64 since, until;  /* the first and the last of its samples that were beside another's */
};

DEFINE_MAP(line_users, u32, struct line_user);

/* Notes which of the @count samples, taken with this @step, come soon after another thread's. */
static void mark_contended(const struct line_test *test, bool *is_contended, ptrdiff_t step)
{
	const struct line_sample *samples = test->samples;
	struct latest_samples latest = { 0 };
	u64 longest = overlap_tester__length(test->classifier->tester, SCALE_64_PERIODS);
	size_t count = test->sample_count;

	for (size_t at = step > 0 ? 0 : count - 1; at < count; at += (size_t)step) {
		const struct line_sample *sample = &samples[at];

		latest_samples__add(&latest, sample);
		is_contended[at] |= latest.other && sample->is_parallel &&
				    (u64)step * (sample->time - latest.other->time) <= longest;
	}
}

static void find_users(const struct line_test *test, struct line_users *users)
{
	AUTO_FREE bool *is_contended = xcalloc(test->sample_count, sizeof(*is_contended));

	mark_contended(test, is_contended, 1);
	mark_contended(test, is_contended, -1);
	for (size_t at = 0; at < test->sample_count; at++) {
		const struct line_sample *sample = &test->samples[at];
		struct line_user *user = line_users__at(users, sample->thread);

		user->used |= sample->used;
		user->samples++;
		user->writes += sample->written != 0;
		user->contended += sample->has_cost && is_contended[at];
		user->since = user->since || !is_contended[at] ? user->since : sample->time;
		user->until = is_contended[at] ? sample->time : user->until;
	}
	for (size_t at = 0; at < test->line->sample_count; at++) {
		const struct line_sample *sample = &test->line->samples[at];

		line_users__at(users, sample->thread)->costly += sample->has_cost;
	}
}

/* Returns the share of a thread's cost on the line that other threads are to blame for. */
static double share_of(const struct line_user *user, const struct line_user *all)
{
	u64 others = user->writes ? all->samples - user->samples : all->writes;

	if (!user->costly)
		return others ? 1 : 0;
	return (double)MIN(user->contended, others * MOST_COST_PER_OTHER_SAMPLE) /
	       (double)user->costly;
}

/* The memory may have had another use before or afterwards, as when it was set up. */
static bool is_at_other_time(const struct use *use, const struct line_user *user)
{
	return user->until && (use->last_time < user->since || use->time > user->until);
}

static bool takes_part(const struct use *use, const struct line_user *user)
{
	return !is_at_other_time(use, user) &&
	       (use->cost || use->observations * RARE_WRITE_RATIO >= user->samples);
}

/* The contended samples all belong to the uses that take part, so only those may dilute them. */
static void discount_other_times(const struct used_line *line, struct line_users *users)
{
	for (const struct line_use *use = line->uses; use < line->uses + line->use_count; use++) {
		struct line_user *user = line_users__at(users, use->thread);

		if (is_at_other_time(use->use, user))
			user->costly -= MIN(use->use->cost, user->costly - user->contended);
	}
}

static struct overlap_verdict judge_any_bytes(const struct line_test *test)
{
	const struct byte_use any = { .bytes = ALL_BYTES };
	const struct overlap overlap = run(test, any, any);

	return overlap__judge_part(&overlap, &test->group->any_bytes);
}

static bool shows_conflict(struct overlap_verdict verdict)
{
	return verdict.is_simultaneous && verdict.scale <= SCALE_64_PERIODS;
}

/* In an episode, every sample comes within a period after one of another thread. */
static void find_episodes(const struct line_test *test, line_sample_list *episodes)
{
	u64 period_ns = overlap_tester__length(test->classifier->tester, SCALE_PERIOD);
	struct latest_samples latest = { 0 };
	size_t kept = 0;

	for (size_t at = 0; at < test->sample_count; at++) {
		const struct line_sample *sample = &test->samples[at];
		const struct line_sample *other = latest_samples__of_other_cpu(&latest, sample);

		if (other && sample->time - other->time <= period_ns) {
			vector__push(episodes, *sample);
		} else {
			if (episodes->count - kept >= SHORTEST_EPISODE)
				kept = episodes->count;
			episodes->count = kept;
		}
		latest_samples__add(&latest, sample);
	}
	if (episodes->count - kept < SHORTEST_EPISODE)
		episodes->count = kept;
}

/* If only its @episodes show the conflict, this narrows the test down to them. */
static bool timer_shows_conflict(struct line_test *test, line_sample_list *episodes)
{
	const struct overlap_verdict verdict = judge_any_bytes(test);

	/* Turns that show only within an instant are so short that they look like episodes. */
	if (shows_conflict(verdict) || verdict.scale == SCALE_INSTANT)
		return shows_conflict(verdict);
	find_episodes(test, episodes);
	test->samples = episodes->items;
	test->sample_count = episodes->count;
	return episodes->count && shows_conflict(judge_any_bytes(test));
}

/* A HITM is itself the proof that another CPU has just written the line. */
static bool hitms_show_conflict(const struct line_test *test)
{
	u64 hitms = 0;

	for (size_t i = 0; i < test->line->use_count; i++)
		hitms += test->line->uses[i].use->cost;
	if (hitms >= FEWEST_HITMS && !test->sample_count)
		test->classifier->evidence->untested_cost += hitms;
	return hitms >= FEWEST_HITMS && test->sample_count;
}

static void charge_uses(const struct line_test *test, struct conflict *conflicts)
{
	GUARD(line_users__exit) struct line_users users = { 0 };
	const struct line_bytes bytes = classify_bytes(test);
	struct line_user all = { 0 };

	find_users(test, &users);
	discount_other_times(test->line, &users);
	map__for_each(user, &users) {
		all.samples += user->value.samples;
		all.writes += user->value.writes;
	}
	for (const struct line_use *use = test->line->uses;
	     use < test->line->uses + test->line->use_count; use++) {
		const struct line_user *user = line_users__at(&users, use->thread);
		struct charged_use charge = { use, .share = test->classifier->evidence->is_timed
								    ? share_of(user, &all)
								    : 1 };
		bool is_false = use->bytes & bytes.rivals || !(user->used & bytes.shared);

		/* Where the thread shares other bytes truly, the line would travel anyway. */
		charge.is_bystander = !is_false && !(use->bytes & bytes.shared);
		if (charge.share > 0 && takes_part(use->use, user))
			vector__push(&conflicts[is_false ? FALSE_SHARING : TRUE_SHARING].charges,
				     charge);
	}
}

void classifier__classify_line(struct classifier *classifier, const struct used_line *line)
{
	struct line_test test = { classifier, line, &classifier->groups.items[line->group],
				  line->samples, .sample_count = line->sample_count };
	struct conflict conflicts[VERDICTS] = { 0 };
	AUTO_FREE line_sample_list episodes = { 0 };

	if (!(classifier->evidence->is_timed ? timer_shows_conflict(&test, &episodes)
					     : hitms_show_conflict(&test)))
		return;
	used_line__find_fields(line, &test.fields);
	charge_uses(&test, conflicts);
	vector__exit(&test.fields);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++) {
		conflicts[verdict].verdict = verdict;
		conflicts[verdict].lines = 1;
		if (conflicts[verdict].charges.count)
			vector__push(&classifier->conflicts, conflicts[verdict]);
	}
}
