// SPDX-License-Identifier: GPL-2.0-only
#include "record/event.h"

#include <linux/hw_breakpoint.h>
#include <string.h>

#include "base/spelling.h"
#include "record/event_modifiers.h"
#include "record/event_syntax.h"
#include "record/event_terms.h"
#include "record/generic_events.h"
#include "record/tracefs.h"

enum {
	MOST_TYPOS = 2
};

/* Turns the phrases of a clause into events. */
struct translator {
	event_list *events;
	const struct event_sources *sources;
	const pmu_list *pmus;
	const struct clause *clause;
	const struct pmu *core; /* on a hybrid machine, the kind of core that they are for */
	size_t first;		/* where they start in the list */
};

void event_list__truncate(event_list *events, size_t count)
{
	for (; events->count > count; events->count--) {
		struct event *event = vector__last(events);

		free(event->name);
		free(event->group_name);
		free(event->cpus);
		free(event->system);
		free(event->format);
		free(event->user_filter);
		free(event->cgroup);
	}
}

void event_list__exit(event_list *events)
{
	event_list__truncate(events, 0);
	vector__exit(events);
}

static struct error *unknown(const char *what, const char *word, const name_list *known)
{
	for (int typos = 1; typos <= MOST_TYPOS && 2 * (size_t)typos < strlen(word); typos++) {
		vector__for_each(name, known) {
			if (spelling__is_within(*name, word, typos))
				return error__unsupported("no such %s (did you mean '%s'?)", what,
							  *name);
		}
	}
	return error__unsupported("no such %s", what);
}

/* Appends an event, which takes @name. */
static struct event *start_event(const struct translator *translator, char *name,
				 const struct pmu *pmu)
{
	event_list *events = translator->events;
	struct event event = {
		.name = name,
		.attr = { .size = sizeof(event.attr), .type = pmu ? pmu->type : 0 },
		.leader = (u32)(translator->clause->is_group ? translator->first : events->count),
		.cpus = pmu && pmu->cpus ? xstrdup(pmu->cpus) : NULL,
	};

	vector__push(events, event);
	return vector__last(events);
}

/* Applies the terms and the modifiers to the event that was appended last. */
static struct error *qualify(const struct translator *translator, const struct pmu *pmu,
			     const char *terms, const char *modifiers)
{
	struct event *event = vector__last(translator->events);
	bool is_leader = event->leader == translator->events->count - 1;

	TRY(event__apply_terms(event, pmu, terms ?: ""));
	return event__apply_modifiers(event, modifiers ?: "", translator->clause->modifiers ?: "",
				      is_leader);
}

static struct error *add_breakpoint(const struct translator *translator,
				    const struct phrase *phrase)
{
	const char *access = phrase->access ?: "rw";
	u32 type = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
		   (strchr(access, 'w') ? HW_BREAKPOINT_W : 0) |
		   (strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
	u64 address, length = type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;

	if (!kernel_number__parse(phrase->word, &address))
		return error__usage("'%s' is not an address", phrase->word);
	if (phrase->detail && (!kernel_number__parse(phrase->detail, &length) || !length))
		return error__usage("'%s' is not a length", phrase->detail);
	if (strlen(access) != (size_t)__builtin_popcount(type) || type > HW_BREAKPOINT_X)
		return error__usage("the access is r, w, rw or x, not '%s'", access);

	char *name = xstrndup(phrase->text, strcspn(phrase->text, "/"));
	struct event *event = start_event(translator, name, NULL);

	event->attr.type = PERF_TYPE_BREAKPOINT;
	event->attr.bp_type = type;
	event->attr.bp_addr = address;
	event->attr.bp_len = length;
	return qualify(translator, NULL, phrase->terms, phrase->modifiers);
}

static struct error *add_tracepoints(const struct translator *translator,
				     const struct phrase *phrase)
{
	AUTO_NAMES names = { 0 };

	TRY(tracefs__match(translator->sources, phrase->word, phrase->detail, &names));
	if (!names.count) {
		AUTO_FREE char *name = xasprintf("%s:%s", phrase->word, phrase->detail);

		TRY(tracefs__match(translator->sources, "*", "*", &names));
		return unknown("tracepoint", name, &names);
	}
	vector__for_each(name, &names) {
		struct event *event = start_event(translator, xstrdup(*name), NULL);

		TRY(tracefs__describe(translator->sources, *name, event));
		TRY(qualify(translator, NULL, phrase->terms, phrase->modifiers));
	}
	return NULL;
}

static char *word_and_terms(const struct phrase *phrase)
{
	bool has_terms = phrase->terms && *phrase->terms;

	return xasprintf("%s%s%s", phrase->word, has_terms ? "," : "", phrase->terms ?: "");
}

/* The name of one of several events that a phrase stands for, as in "cpu_core/cycles/u". */
static char *name_on_pmu(const struct phrase *phrase, const struct pmu *pmu)
{
	AUTO_FREE char *terms = word_and_terms(phrase);

	return xasprintf("%s/%s/%s", pmu->name, terms, phrase->modifiers ?: "");
}

static struct error *add_generic(const struct translator *translator, const struct phrase *phrase,
				 u32 type)
{
	const struct pmu *core = type == PERF_TYPE_SOFTWARE ? NULL : translator->core;
	char *name = core ? name_on_pmu(phrase, core) : xstrdup(phrase->text);

	event__set_generic(start_event(translator, name, core), core, phrase->word);
	return qualify(translator, NULL, phrase->terms, phrase->modifiers);
}

static struct error *unknown_event(const pmu_list *pmus, const struct phrase *phrase)
{
	AUTO_NAMES known = { 0 };

	generic_events__list(&known);
	vector__for_each(pmu, pmus) {
		pmu__list_aliases(pmu, &known);
		if (phrase->terms)
			vector__push(&known, xstrdup(pmu->name));
	}
	return unknown(phrase->terms ? "event or PMU" : "event", phrase->word, &known);
}

static struct error *add_aliases(const struct translator *translator, const struct phrase *phrase)
{
	AUTO_FREE char *terms = word_and_terms(phrase);
	AUTO_VECTOR(const struct pmu *) owners = { 0 };

	vector__for_each(pmu, translator->pmus) {
		bool is_other_core = translator->core && pmu->is_core && pmu != translator->core;

		if (!is_other_core && pmu__has_alias(pmu, phrase->word))
			vector__push(&owners, pmu);
	}
	if (!owners.count)
		return unknown_event(translator->pmus, phrase);
	vector__for_each(owner, &owners) {
		bool is_only = owners.count == 1 && *owner != translator->core;

		start_event(translator,
			    is_only ? xstrdup(phrase->text) : name_on_pmu(phrase, *owner), *owner);
		TRY(qualify(translator, *owner, terms, phrase->modifiers));
	}
	return NULL;
}

static const struct pmu *named_pmu(const pmu_list *pmus, const struct phrase *phrase)
{
	return phrase->terms ? pmu_list__find(pmus, phrase->word) : NULL;
}

static struct error *add_phrase(const struct translator *translator, const struct phrase *phrase)
{
	const struct pmu *pmu = named_pmu(translator->pmus, phrase);
	struct event_code code;

	if (phrase->kind == PHRASE_BREAKPOINT)
		return add_breakpoint(translator, phrase);
	if (phrase->kind == PHRASE_TRACEPOINT)
		return add_tracepoints(translator, phrase);
	if (pmu) {
		start_event(translator, xstrdup(phrase->text), pmu);
		return qualify(translator, pmu, phrase->terms, phrase->modifiers);
	}
	if (event_code__parse(&code, phrase->word))
		return add_generic(translator, phrase, code.type);
	return add_aliases(translator, phrase);
}

/* A group is opened as a whole, so it goes only where its most choosy member can. */
static void share_cpus(event_list *events, size_t first)
{
	const char *cpus = NULL;

	for (size_t i = first; i < events->count && !cpus; i++)
		cpus = events->items[i].cpus;
	for (size_t i = first; i < events->count && cpus; i++) {
		if (!events->items[i].cpus)
			events->items[i].cpus = xstrdup(cpus);
	}
}

static struct error *add_phrases(struct translator *translator)
{
	const struct clause *clause = translator->clause;

	translator->first = translator->events->count;
	vector__for_each(phrase, &clause->phrases)
		TRY(error__wrap(add_phrase(translator, phrase), "event '%s'", phrase->text));
	if (clause->name)
		translator->events->items[translator->first].group_name = xstrdup(clause->name);
	if (clause->is_group)
		share_cpus(translator->events, translator->first);
	return NULL;
}

/* Whether @phrase asks for something that only the PMU of a core has, and @core has it. */
static bool is_for_core(const pmu_list *pmus, const struct phrase *phrase, const struct pmu *core)
{
	const struct pmu *pmu = named_pmu(pmus, phrase);
	struct event_code code;

	if (phrase->kind != PHRASE_NAMED || !core->is_core)
		return false;
	if (pmu)
		return pmu == core;
	if (event_code__parse(&code, phrase->word))
		return code.type != PERF_TYPE_SOFTWARE;
	return pmu__has_alias(core, phrase->word);
}

/* How many phrases of the clause are for @core; or, if that is NULL, for any kind of core. */
static size_t count_for_core(const struct translator *translator, const struct pmu *core)
{
	size_t count = 0;

	vector__for_each(phrase, &translator->clause->phrases) {
		bool found = false;

		vector__for_each(pmu, translator->pmus)
			found |= (!core || pmu == core) &&
				 is_for_core(translator->pmus, phrase, pmu);
		count += found;
	}
	return count;
}

/* On a hybrid machine, a clause is repeated for each kind of core that can count all of it. */
static struct error *add_clause(struct translator *translator)
{
	size_t needed =
		pmu_list__is_hybrid(translator->pmus) ? count_for_core(translator, NULL) : 0;

	if (!needed)
		return add_phrases(translator);
	vector__for_each(pmu, translator->pmus) {
		if (count_for_core(translator, pmu) == needed) {
			translator->core = pmu;
			TRY(add_phrases(translator));
		}
	}
	if (!translator->core)
		return error__usage("the group of '%s' mixes events of different kinds of core",
				    translator->clause->phrases.items[0].text);
	return NULL;
}

static struct error *add_list(event_list *events, const struct event_sources *sources,
			      const char *text)
{
	AUTO_PMUS pmus = { 0 };
	const char *at = text;

	pmu_list__load(&pmus, sources);
	do {
		GUARD(clause__exit) struct clause clause = { 0 };
		struct translator translator = {
			.events = events, .sources = sources, .pmus = &pmus, .clause = &clause
		};

		TRY(error__wrap(clause__parse(&clause, &at), "event '%s'", text));
		TRY(add_clause(&translator));
	} while (*at++);
	return NULL;
}

struct error *event_list__parse(event_list *events, const struct event_sources *sources,
				const char *text)
{
	size_t count = events->count;
	struct error *error = add_list(events, sources, text);

	if (error)
		event_list__truncate(events, count);
	return error;
}

u32 event_list__add_dummy(event_list *events, const char *name)
{
	vector__push(events, (struct event){
				     .name = xstrdup(name),
				     .attr = { .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_DUMMY,
					       .sample_period = 1,
					       .exclude_kernel = 1,
					       .exclude_hv = 1 },
				     .leader = (u32)events->count,
				     .stacks.method = STACKS_NONE,
				     .has_privilege = true,
			     });
	return (u32)events->count - 1;
}

u32 event_list__add_synthesized(event_list *events, const char *name, u64 registers, u32 stack_size)
{
	u32 position = event_list__add_dummy(events, name);
	struct event *event = &events->items[position];

	event->is_synthesized = true;
	event->attr.sample_type = PERF_SAMPLE_RAW;
	if (!registers)
		return position;
	event->stacks.method = STACKS_REDACTED_SNAPSHOT;
	event->attr.sample_type |=
		PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	event->attr.sample_regs_user = registers;
	event->attr.sample_stack_user = stack_size;
	return position;
}
