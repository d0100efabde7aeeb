// SPDX-License-Identifier: GPL-2.0-only
#include "record/sources/memory.h"

#include <string.h>

#include "base/strbuf.h"
#include "record/host.h"
#include "record/open_events.h"
#include "record/pmu.h"
#include "record/registers.h"

enum {
	INTEL_DEFAULT_LATENCY = 30,
	IBS_LATENCY_STEP = 128,
	IBS_LONGEST_LATENCY = 2048,
	SNAPSHOT_SIZE = 384, /* enough to get out of a lock and its unoptimized wrappers */
	KERNEL_FRAMES = 8,
	TIMER_FREQUENCY = 3000, /* a sample takes about 10 microseconds in a virtual machine */
	MEMORY_FIELDS =
		PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CPU,
};

static const char *privilege(const struct memory_options *options)
{
	if (options->only_user == options->only_kernel)
		return "";
	return options->only_user ? "u" : "k";
}

static struct error *add_events(event_list *events, const struct event_sources *sources,
				const char *text, u64 weight_field)
{
	size_t first = events->count;

	TRY(event_list__parse(events, sources, text));
	for (size_t i = first; i < events->count; i++) {
		events->items[i].attr.sample_type |= MEMORY_FIELDS | weight_field;
		events->items[i].is_default = true;
	}
	return NULL;
}

static struct error *add_intel(event_list *events, const struct event_sources *sources,
			       const struct pmu *pmu, const struct memory_options *options)
{
	const char *name = pmu->name, *level = privilege(options);
	unsigned int latency = options->latency ?: INTEL_DEFAULT_LATENCY;
	bool needs_leader = pmu__has_alias(pmu, "mem-loads-aux");
	AUTO_STRBUF text = { 0 };

	/* From Sapphire Rapids on, a load's source is right only behind an auxiliary leader. */
	if (needs_leader)
		strbuf__printf(&text, "{%s/mem-loads-aux/,%s/mem-loads,ldlat=%u/}:P%s", name, name,
			       latency, level);
	else
		strbuf__printf(&text, "%s/mem-loads,ldlat=%u/P%s", name, latency, level);
	if (pmu__has_alias(pmu, "mem-stores"))
		strbuf__printf(&text, ",%s/mem-stores/P%s", name, level);

	/* Those cores also time the whole instruction, and any kernel that knows them says so. */
	return add_events(events, sources, text.bytes,
			  needs_leader ? PERF_SAMPLE_WEIGHT_STRUCT : PERF_SAMPLE_WEIGHT);
}

static struct error *check_ibs_latency(const struct pmu *pmu, unsigned int latency)
{
	if (!pmu__has_format(pmu, "ldlat"))
		return error__usage("this machine's IBS can't filter loads by latency; drop -l");
	if (latency % IBS_LATENCY_STEP || latency > IBS_LONGEST_LATENCY)
		return error__usage("IBS takes a latency that is a multiple of %d, up to %d",
				    IBS_LATENCY_STEP, IBS_LONGEST_LATENCY);
	return NULL;
}

static struct error *add_ibs(event_list *events, const struct event_sources *sources,
			     const struct pmu *pmu, const struct memory_options *options)
{
	const char *level = privilege(options);
	AUTO_STRBUF terms = { 0 };

	if (options->latency) {
		TRY(check_ibs_latency(pmu, options->latency));
		strbuf__printf(&terms, "ldlat=%u", options->latency);
	}
	if (*level) {
		if (!pmu__has_format(pmu, "swfilt"))
			return error__usage("this kernel's IBS can't filter by privilege; drop -%s",
					    level);
		strbuf__printf(&terms, "%sswfilt=1", terms.length ? "," : "");
	}

	AUTO_FREE char *text = xasprintf("%s/%s/%s", pmu->name, strbuf__text(&terms), level);

	TRY(add_events(events, sources, text, PERF_SAMPLE_WEIGHT));

	/* IBS refuses to leave out guests or the hypervisor, and so a fallback to ":u" too. */
	struct event *event = vector__last(events);

	event->attr.exclude_guest = false;
	event->attr.exclude_hv = false;
	event->has_privilege = true;
	return NULL;
}

struct error *memory_events__add(event_list *events, const struct event_sources *sources,
				 const struct memory_options *options)
{
	AUTO_PMUS pmus = { 0 };

	pmu_list__load(&pmus, sources);
	vector__for_each(pmu, &pmus) {
		if (!strcmp(pmu->name, "ibs_op"))
			TRY(add_ibs(events, sources, pmu, options));
		else if (pmu__has_alias(pmu, "mem-loads") && pmu__has_format(pmu, "ldlat"))
			TRY(add_intel(events, sources, pmu, options));
	}
	return NULL;
}

/* An imprecise event opens, and then gives no addresses. The auxiliary leader gives none anyway. */
static void ask_for_addresses(event_list *events)
{
	vector__for_each(event, events) {
		event->attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC |
					   PERF_SAMPLE_WEIGHT | PERF_SAMPLE_CPU;
		event->needs_precision =
			event->wants_most_precise && !strstr(event->name, "mem-loads-aux");
	}
}

static bool may_sample_kernel(const struct memory_request *request)
{
	GUARD(event_list__exit) event_list events = { 0 };
	struct error *error = event_list__parse(&events, request->sources, "cpu-clock:k")
				      ?: open_events__probe(request->settings, &events);

	error__free(error);
	return !error;
}

/*
 * The report must know how much CPU time went to the kernel. Where that is not sampled, it is the
 * timer's final count less its samples. For a whole CPU the count includes idle time, so there the
 * kernel is always sampled, which takes no further rights.
 */
static const char *timer_name(const struct memory_request *request)
{
	const struct memory_options *options = &request->options;

	if (options->only_kernel && !options->only_user)
		return "cpu-clock:kI";
	if (record_settings__is_system_wide(request->settings))
		return "cpu-clock:I";
	return options->only_user == options->only_kernel && may_sample_kernel(request)
		       ? "cpu-clock"
		       : "cpu-clock:u";
}

void timer__sample_accesses(struct event *timer, const struct record_settings *settings)
{
	timer->attr.sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER;
	timer->attr.sample_regs_user = registers__all();
	if (!timer->attr.exclude_kernel) {
		timer->attr.sample_type |= PERF_SAMPLE_REGS_INTR;
		timer->attr.sample_regs_intr = registers__all();
	}
	timer->keeps = KEEP_OPERANDS;
	timer->drifts = true;
	timer->needs_data_mappings = true;
	timer->saves_count = !record_settings__is_system_wide(settings);
}

static struct error *add_timer(event_list *events, const struct memory_request *request)
{
	if (request->options.latency)
		return error__usage(
			"-l needs hardware that samples memory, and a timer is in use; drop it");
	TRY(event_list__parse(events, request->sources, timer_name(request)));

	struct event *timer = vector__last(events);

	timer__sample_accesses(timer, request->settings);
	if (request->options.only_user) {
		timer->attr.sample_type &= ~(u64)PERF_SAMPLE_REGS_INTR;
		timer->attr.sample_regs_intr = 0;
	}
	if (request->settings->stacks.method == STACKS_AS_OTHERS) {
		timer->stacks = (struct stack_choice){ STACKS_REDACTED_SNAPSHOT,
						       .snapshot_size = SNAPSHOT_SIZE };
		timer->attr.sample_max_stack = KERNEL_FRAMES;
	}
	if (!request->settings->frequency && !request->settings->period) {
		timer->attr.freq = 1;
		timer->attr.sample_freq = TIMER_FREQUENCY;
	}
	return NULL;
}

/* They are tried as they will be opened: before Linux 6.2, IBS takes CPUs but no processes. */
static struct error *probe_hardware(const struct memory_request *request)
{
	GUARD(event_list__exit) event_list events = { 0 };

	TRY(memory_events__add(&events, request->sources, &request->options));
	ask_for_addresses(&events);
	return open_events__probe(request->settings, &events);
}

/* Why the hardware's @events won't do, or NULL if they will. */
static const char *hardware_flaw(const event_list *events, const struct memory_request *request,
				 struct notes *notes)
{
	if (!events->count)
		return "this machine can't sample loads and stores";
	if (env__is_zen3(request->host))
		return "the memory samples of AMD Zen 3 never show a shared cache line";

	/* With -l no timer will do, so the user is better served by the refusal itself. */
	struct error *error = request->options.latency ? NULL : probe_hardware(request);

	if (!error)
		return NULL;
	notes__detail(notes, "%s", error->message);
	error__free(error);
	return "the kernel refuses to sample loads and stores (-v says why)";
}

struct error *memory_events__choose(event_list *events, const struct memory_request *request,
				    struct notes *notes)
{
	const char *flaw = NULL;

	if (request->options.forces_timer)
		return events->count
			       ? error__usage("--timer and -e both choose what to sample; give one")
			       : add_timer(events, request);
	if (!events->count) {
		TRY(memory_events__add(events, request->sources, &request->options));
		flaw = hardware_flaw(events, request, notes);
	}
	if (!flaw) {
		ask_for_addresses(events);
		return NULL;
	}
	event_list__truncate(events, 0);
	TRY(error__wrap(add_timer(events, request), "%s", flaw));
	notes__warn(notes, "%s, so a timer sampled registers instead", flaw);
	return NULL;
}

static struct error *add_host_events(void *options, event_list *events,
				     const struct record_settings *settings, struct notes *notes)
{
	GUARD(env__exit) struct env host = { 0 };
	const struct memory_request request = { &(struct event_sources){ 0 }, &host,
						*(const struct memory_options *)options, settings };

	host__describe_processor(&host);
	return memory_events__choose(events, &request, notes);
}

struct record_source memory_source(struct memory_options *options)
{
	return (struct record_source){ options, .add_events = add_host_events };
}
