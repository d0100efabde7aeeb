// SPDX-License-Identifier: GPL-2.0-only
#include "execution/stream.h"

#include "base/radix_sort.h"

enum {
	/* Each flush looks at every actor, so it must have several periods for each. */
	FEWEST_HELD_PERIODS = 1 << 15,
	HELD_PERIODS_PER_ACTOR = 2,
};

/* Periods are numbered from 1, in the order in which they end. */
struct held_period {
	struct period period;
	u64 previous; /* the number of the actor's period before it, or 0 */
};

struct stream_actor {
	struct period present;
	u64 latest;	     /* the number of its last period that has ended, or 0 */
	bool has_been_shown; /* The passes know of it, and must hear when it is gone. */
};

struct due_period {
	u64 start;
	const struct period *period;
};

struct period_stream {
	struct execution *execution;
	sleep_estimator *estimate;
	void *context;
	struct stream_actor *actors;

	VECTOR(struct held_period) held;
	size_t most_held;
	u64 dropped;	/* so many periods came before those */
	u64 sent_until; /* The passes have had every period that starts before this time. */
	VECTOR(struct due_period) due;
	u64 on_cpu_ns;
};

struct period_stream *period_stream__new(struct execution *execution, sleep_estimator *estimate,
					 void *context)
{
	struct period_stream *stream = xmalloc(sizeof(*stream));

	*stream = (struct period_stream){
		execution,
		estimate,
		context,
		xcalloc(execution->actor_count, sizeof(*stream->actors)),
		.most_held = MAX(execution->actor_count * HELD_PERIODS_PER_ACTOR,
				 (size_t)FEWEST_HELD_PERIODS),
	};
	return stream;
}

void period_stream__delete(struct period_stream *stream)
{
	if (!stream)
		return;
	vector__exit(&stream->held);
	vector__exit(&stream->due);
	free(stream->actors);
	free(stream);
}

struct period *period_stream__present(struct period_stream *stream, const struct task *task)
{
	return &stream->actors[task->thread].present;
}

static void hold_back(struct period_stream *stream, struct stream_actor *actor,
		      const struct period *period)
{
	vector__push(&stream->held, (struct held_period){ *period, actor->latest });
	actor->latest = stream->dropped + stream->held.count;
}

static void cut_open_periods(struct period_stream *stream, u64 time)
{
	for (size_t i = 0; i < stream->execution->actor_count; i++) {
		struct stream_actor *actor = &stream->actors[i];
		struct period piece = actor->present;

		if (piece.state == ACTOR_GONE || piece.start >= time)
			continue;
		piece.end = time;
		if (piece.state == ACTOR_ASLEEP && piece.provenance == PROVENANCE_UNKNOWN)
			stream->estimate(stream->context, &piece);
		hold_back(stream, actor, &piece);
		actor->present.start = time;
		actor->present.is_continued = true;
	}
}

/* Cuts @period to what the filter lets through, and returns whether the passes are to get it. */
static bool apply_filter(const struct execution *execution, struct stream_actor *actor,
			 struct period *period)
{
	const struct sample_filter *filter = execution->filter;
	bool was_shown = actor->has_been_shown;

	if (!filter->passes_all) {
		period->stack = period__is_on_cpu(period) && period->end > execution->end
					? NULL
					: period->stack;
		period->start = MIN(MAX(period->start, execution->start), execution->end);
		period->end = MIN(MAX(period->end, execution->start), execution->end);
		if (!period__length(period) || !sample_filter__passes_task(filter, period->task))
			*period = (struct period){ period->start, period->start,
						   .task = period->task };
	}
	actor->has_been_shown = period->state != ACTOR_GONE;
	return was_shown || actor->has_been_shown;
}

static void send(struct period_stream *stream, struct period period)
{
	const struct execution *execution = stream->execution;

	if (!apply_filter(execution, &stream->actors[period.task->thread], &period))
		return;
	stream->on_cpu_ns += period__is_on_cpu(&period) ? period__length(&period) : 0;
	vector__for_each(pass, &execution->passes) {
		if (pass->see_period)
			pass->see_period(pass->context, &period);
	}
}

/* The sort keeps the order of equal times, and so each actor's own order. */
static void send_until(struct period_stream *stream, u64 time)
{
	stream->due.count = 0;
	vector__for_each(held, &stream->held) {
		if (held->period.start >= stream->sent_until && held->period.start < time)
			vector__push(&stream->due,
				     (struct due_period){ held->period.start, &held->period });
	}
	RADIX_SORT(stream->due.items, stream->due.count, start);
	vector__for_each(due, &stream->due)
		send(stream, *due->period);
	stream->sent_until = time;
}

/* Sends and drops the older half, along with whatever started before those did. */
static void flush(struct period_stream *stream)
{
	size_t older = stream->held.count / 2;
	u64 time = stream->sent_until;

	for (size_t i = 0; i < older; i++)
		time = MAX(time, stream->held.items[i].period.start + 1);
	cut_open_periods(stream, time);
	send_until(stream, time);
	stream->dropped += older;
	stream->held.count -= older;
	memmove(stream->held.items, stream->held.items + older,
		stream->held.count * sizeof(*stream->held.items));
}

void period_stream__enter(struct period_stream *stream, const struct period *next)
{
	struct stream_actor *actor = &stream->actors[next->task->thread];
	struct period *present = &actor->present;
	u64 time = MAX(next->start, MAX(present->start, stream->sent_until));

	present->end = time;
	if (present->state != ACTOR_GONE && period__length(present))
		hold_back(stream, actor, present);
	*present = *next;
	present->start = present->end = time;
	if (present->state == ACTOR_GONE)
		hold_back(stream, actor, present);
	if (stream->held.count >= stream->most_held)
		flush(stream);
}

void period_stream__finish(struct period_stream *stream)
{
	send_until(stream, UINT64_MAX);
}

u64 period_stream__on_cpu_ns(const struct period_stream *stream)
{
	return stream->on_cpu_ns;
}

struct recent_periods period_stream__recent(const struct period_stream *stream,
					    const struct task *task, u64 now)
{
	const struct stream_actor *actor = &stream->actors[task->thread];
	struct recent_periods recent = { actor->present, stream, actor->latest };

	recent.period.end = MAX(now, recent.period.start);
	return recent;
}

bool recent_periods__step_back(struct recent_periods *recent)
{
	const struct period_stream *stream = recent->stream;

	if (recent->previous <= stream->dropped)
		return false;

	const struct held_period *held =
		&stream->held.items[recent->previous - stream->dropped - 1];

	recent->period = held->period;
	recent->previous = held->previous;
	return true;
}
