// SPDX-License-Identifier: GPL-2.0-only
#include "cli/spin_count.h"

#include "code/spin_loops.h"
#include "session/scan.h"

struct spin_counter {
	struct run_totals *totals;
	const struct machine *machine;
	struct spin_loops loops;
};

/* Binaries serve one thread at a time, so the workers only pass these on. */
struct queued_sample {
	struct location code;
	u64 abi, mask;
	u64 registers[];
};

static bool wants_event(void *context UNUSED, const struct evsel *evsel)
{
	return !evsel__is_dummy(evsel);
}

static void visit_sample(void *worker UNUSED, const struct sample *sample,
			 struct scan_thread *thread)
{
	const struct stamp *stamp = &sample->stamp;
	const struct sample_registers registers =
		evsel__samples(stamp->evsel, PERF_SAMPLE_REGS_USER)
			? sample->user_registers
			: (struct sample_registers){ 0 };
	size_t size = (size_t)__builtin_popcountll(registers.mask) * sizeof(u64);
	struct queued_sample *item = scan_thread__queue(thread, stamp->time, sizeof(*item) + size);

	*item = (struct queued_sample){
		resolver__locate(&thread->resolver, resolver__task(&thread->resolver, stamp),
				 stamp->cpumode, sample->ip, stamp->time),
		registers.abi,
		registers.mask,
	};
	if (registers.values)
		memcpy(item->registers, registers.values, size);
}

static struct error *consume(void *context, u64 time UNUSED, const void *item, size_t size UNUSED)
{
	struct spin_counter *counter = context;
	const struct queued_sample *sample = item;
	const struct sample_registers registers = { sample->abi, sample->mask, sample->registers };
	struct dso *dso = machine__dso(counter->machine, (u32)sample->code.dso_id);
	const struct spin_point *point =
		dso->identity.kind == DSO_FILE
			? spin_loops__find(&counter->loops, dso__binary(dso),
					   dso__address(dso, sample->code.offset))
			: NULL;

	counter->totals->samples++;
	counter->totals->spinning_samples +=
		point && spin_point__judge(point, &registers) != SPIN_SUCCEEDS;
	return NULL;
}

struct error *run_totals__count_spinning(struct run_totals *totals, struct session *session)
{
	struct spin_counter counter = { totals, .machine = session->machine };
	AUTO_SCAN scan = { .session = session };

	scan__add(&scan, &(struct scan_consumer){
				 .context = &counter,
				 .wants_event = wants_event,
				 .visit_sample = visit_sample,
				 .consume = consume,
			 });

	struct error *error = scan__run(&scan);

	spin_loops__exit(&counter.loops);
	return error;
}
