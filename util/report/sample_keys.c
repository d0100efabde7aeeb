// SPDX-License-Identifier: GPL-2.0-only
#include "report/sample_keys.h"

#include <event-parse.h>

#include "base/str.h"
#include "execution/reader/reader.h"
#include "session/thread_states.h"

struct class_finder {
	struct sample_keys *keys;
	struct payload_printer *payloads; /* NULL unless they are needed */
	struct interner seen;
	VECTOR(u32) ids; /* among all workers' classes, by the id in `seen` */
	struct strbuf draft, trace;
	field_names names;
};

static bool sorts_by(const struct sample_keys *keys, enum report_field key)
{
	return field_list__has(&keys->options->sort, key);
}

static bool needs_payloads(const struct sample_keys *keys)
{
	return sorts_by(keys, SORT_TRACE) || sorts_by(keys, SORT_TRACE_FIELDS);
}

void sample_keys__field_names(const struct sample_keys *keys, const struct evsel *evsel,
			      field_names *names)
{
	const char *wanted = keys->options->sort.trace_names;

	if (!evsel->tracepoint || !sorts_by(keys, SORT_TRACE_FIELDS))
		return;
	for (const struct tep_format_field *field = *wanted ? NULL
							    : evsel->tracepoint->format.fields;
	     field; field = field->next)
		vector__push(names, field->name);
	str__for_each_piece(name, wanted, ",") {
		const struct tep_format_field *field = tep_find_any_field(evsel->tracepoint, name);

		if (field)
			vector__push(names, field->name);
	}
}

static struct error *check_field_name(const struct evlist *evlist, const char *name)
{
	AUTO_STRBUF known = { 0 };

	vector__for_each(evsel, &evlist->evsels) {
		if ((*evsel)->tracepoint && tep_find_any_field((*evsel)->tracepoint, name))
			return NULL;
	}
	for (enum report_field field = 0; field < REPORT_FIELD_COUNT; field++)
		strbuf__printf(&known, "%s, ", report_field_words[field].name);
	return error__unsupported("can't sort by '%s'; use %sor the field of a recorded tracepoint",
				  name, known.bytes);
}

/* Threads that the report's filter leaves out still ran meanwhile. */
static struct error *read_parallelism(struct parallelism *parallelism, struct analysis_input *input)
{
	const struct sample_filter everything = { .passes_all = true, .last_time = UINT64_MAX };
	GUARD(execution__exit) struct execution execution = { 0 };
	AUTO_SCAN scan = { .session = input->session };

	if (!session__has_thread_states(input->session))
		return error__new("%s: has no context switches; record with --latency",
				  input->session->data->path);
	TRY(execution__read(&execution, input,
			    &(struct execution_options){ &everything, .needs_only_states = true },
			    &scan));
	parallelism__add_pass(parallelism, &execution);
	return scan__run(&scan);
}

struct error *sample_keys__init(struct sample_keys *keys, struct analysis_input *input,
				const struct report_options *options)
{
	struct session *session = input->session;

	*keys = (struct sample_keys){ options, .lock = PTHREAD_MUTEX_INITIALIZER };
	keys->needs_parallelism = sorts_by(keys, SORT_PARALLELISM) ||
				  sorts_by(keys, FIGURE_LATENCY) ||
				  sorts_by(keys, FIGURE_LATENCY_CHILDREN);
	interner__add(&keys->classes, &(struct sample_class){ 0 }, sizeof(struct sample_class));
	str__for_each_piece(name, options->sort.trace_names, ",") {
		if (*name)
			TRY(check_field_name(&session->data->evlist, name));
	}
	payload_formats__init(&keys->formats, session, &keys->lock);
	vector__for_each(evsel, &session->data->evlist.evsels) {
		if (needs_payloads(keys) && (*evsel)->attr.type == PERF_TYPE_TRACEPOINT)
			payload_formats__prepare(&keys->formats, *evsel);
	}
	if (sorts_by(keys, SORT_CGROUP))
		TRY(task_cgroups__read(&keys->cgroups, session));
	return keys->needs_parallelism ? read_parallelism(&keys->parallelism, input) : NULL;
}

void sample_keys__exit(struct sample_keys *keys)
{
	task_cgroups__exit(&keys->cgroups);
	parallelism__exit(&keys->parallelism);
	payload_formats__exit(&keys->formats);
	interner__exit(&keys->classes);
}

static void *class_finder__new(void *context, struct scan_thread *thread)
{
	enum {
		PAYLOAD_CACHE_BUDGET = 4 << 20
	};
	struct class_finder *finder = xcalloc(1, sizeof(*finder));

	finder->keys = context;
	if (needs_payloads(finder->keys))
		finder->payloads = payload_printer__new(&finder->keys->formats, &thread->resolver,
							PAYLOAD_CACHE_BUDGET);
	return finder;
}

static void class_finder__delete(void *worker)
{
	struct class_finder *finder = worker;

	if (finder->payloads)
		payload_printer__delete(finder->payloads);
	interner__exit(&finder->seen);
	vector__exit(&finder->ids);
	vector__exit(&finder->names);
	strbuf__exit(&finder->draft);
	strbuf__exit(&finder->trace);
	free(finder);
}

static void add_payload(struct class_finder *finder, const struct sample *sample)
{
	struct strbuf *draft = &finder->draft;

	strbuf__truncate(&finder->trace, 0);
	payload_printer__add(finder->payloads, sample, &finder->trace);
	if (sorts_by(finder->keys, SORT_TRACE))
		strbuf__puts(draft, sample->stamp.evsel->tracepoint ? strbuf__text(&finder->trace)
								    : "N/A");
	strbuf__add(draft, "", 1);
	finder->names.count = 0;
	sample_keys__field_names(finder->keys, sample->stamp.evsel, &finder->names);
	vector__for_each(name, &finder->names) {
		payload_printer__add_field(finder->payloads, sample, strbuf__text(&finder->trace),
					   *name, draft);
		strbuf__add(draft, "", 1);
	}
}

static u32 class_finder__classify(void *worker, const struct sample *sample)
{
	struct class_finder *finder = worker;
	struct sample_keys *keys = finder->keys;
	const struct stamp *stamp = &sample->stamp;
	u64 quantum = keys->options->time_quantum_ns;
	const struct sample_class numbers = {
		.time = sorts_by(keys, SORT_TIME) ? stamp->time / quantum * quantum : 0,
		.cgroup = sorts_by(keys, SORT_CGROUP) &&
					  evsel__samples(stamp->evsel, PERF_SAMPLE_CGROUP)
				  ? sample->cgroup
				  : 0,
		.cpu = sorts_by(keys, SORT_CPU) ? stamp->cpu : 0,
		.parallelism = keys->needs_parallelism
				       ? parallelism__at(&keys->parallelism, stamp->time)
				       : 0,
	};

	strbuf__truncate(&finder->draft, 0);
	strbuf__add(&finder->draft, &numbers, sizeof(numbers));
	if (finder->payloads)
		add_payload(finder, sample);

	u32 own_id = interner__add(&finder->seen, finder->draft.bytes, finder->draft.length)->id;

	if (own_id == finder->ids.count) {
		pthread_mutex_lock(&keys->lock);
		vector__push(&finder->ids, interner__add(&keys->classes, finder->draft.bytes,
							 finder->draft.length)
						   ->id);
		pthread_mutex_unlock(&keys->lock);
	}
	return finder->ids.items[own_id];
}

struct sample_classifier sample_keys__classifier(struct sample_keys *keys)
{
	if (!sorts_by(keys, SORT_CPU) && !sorts_by(keys, SORT_TIME) &&
	    !sorts_by(keys, SORT_CGROUP) && !keys->needs_parallelism && !needs_payloads(keys))
		return (struct sample_classifier){ 0 };
	return (struct sample_classifier){ keys, class_finder__new, class_finder__classify,
					   class_finder__delete };
}

const struct sample_class *sample_keys__class(const struct sample_keys *keys, u32 id)
{
	return (const void *)keys->classes.by_id.items[id]->bytes;
}
