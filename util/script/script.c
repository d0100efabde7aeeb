// SPDX-License-Identifier: GPL-2.0-only
#include "script/script.h"

#include <errno.h>

#include "base/digits.h"
#include "base/text.h"
#include "hists/addresses.h"
#include "names/payload/payload.h"
#include "script/data_source.h"
#include "script/machine_state.h"
#include "script/rows.h"
#include "script/side_band_text.h"
#include "session/cgroups.h"
#include "session/scan.h"

enum {
	CACHE_BUDGET = 24 << 20, /* for payloads, and again for frames, over all workers */
	SMALL_CACHE_BUDGET = 1 << 20,
	OUTPUT_SIZE = 64 << 10,

	COMM_WIDTH = 16,
	ID_WIDTH = 7,
	CPU_WIDTH = 3,
	SECONDS_WIDTH = 5,
	PERIOD_WIDTH = 10,
	WEIGHT_WIDTH = 16,
};

struct script {
	struct analysis_input *input;
	const struct session *session;
	const struct script_style *style;
	u32 *fields;	       /* by event */
	struct strbuf *labels; /* by event: its name as it is printed */
	u32 all_fields;
	struct payload_formats formats;
	struct task_cgroups cgroups;
	pthread_mutex_t lock;

	FILE *out;
	struct strbuf pending;
	u32 widest_source;
	bool has_rows;
};

/* The column of data sources is as wide as its widest so far, which only the consumer knows. */
struct sample_text {
	u32 source_end, source_width;
	char text[];
};

struct sample_writer {
	const struct script *script;
	struct payload_printer *payloads;
	struct frame_printer *frames;
	struct row_printer *rows; /* NULL for text */
	struct text_cache sources;

	struct strbuf text;
	u32 source_end, source_width;

	/* Neighbouring samples mostly start alike. */
	struct strbuf heading;
	struct heading_key {
		const struct task *task;
		u32 pid, tid, cpu, fields;
		u64 has_stack;
	} heading_key;
};

static void writer__start(void *context, void *worker, struct scan_thread *thread)
{
	struct script *script = context;
	struct sample_writer *writer = worker;
	size_t budget = MAX(CACHE_BUDGET / script->session->threads, SMALL_CACHE_BUDGET);

	writer->script = script;
	writer->sources.budget = SMALL_CACHE_BUDGET;
	writer->payloads = payload_printer__new(&script->formats, &thread->resolver, budget);
	writer->frames = frame_printer__new(script->input, &script->style->frames,
					    &thread->resolver, &script->lock, budget);
	if (script->style->format != SCRIPT_TEXT)
		writer->rows =
			row_printer__new(script->all_fields, script->style->format == SCRIPT_JSON,
					 writer->frames, writer->payloads);
}

static void writer__finish(void *context UNUSED, void *worker)
{
	struct sample_writer *writer = worker;

	row_printer__delete(writer->rows);
	payload_printer__delete(writer->payloads);
	frame_printer__delete(writer->frames);
	text_cache__exit(&writer->sources);
	strbuf__exit(&writer->text);
	strbuf__exit(&writer->heading);
}

static void make_heading(const struct heading_key *key, struct strbuf *out)
{
	strbuf__truncate(out, 0);
	if (key->fields & FIELD_COMM) {
		text__add_padded(out, key->task->comm, key->has_stack ? 0 : COMM_WIDTH);
		strbuf__puts(out, " ");
	}
	if (key->fields & FIELD_PID && key->fields & FIELD_TID)
		strbuf__printf(out, "%*d/%-*d ", ID_WIDTH, (s32)key->pid, ID_WIDTH, (s32)key->tid);
	else if (key->fields & (FIELD_PID | FIELD_TID))
		strbuf__printf(out, "%*d ", ID_WIDTH,
			       (s32)(key->fields & FIELD_PID ? key->pid : key->tid));
	if (key->fields & FIELD_CPU)
		strbuf__printf(out, "[%0*d] ", CPU_WIDTH, (s32)key->cpu);
}

static void add_heading(struct sample_writer *writer, const struct printed_sample *printed,
			bool has_stack)
{
	const struct stamp *stamp = &printed->sample->stamp;
	const struct heading_key key = {
		printed->task, stamp->pid, stamp->tid, stamp->cpu, printed->fields, has_stack,
	};

	if (memcmp(&key, &writer->heading_key, sizeof(key)) != 0) {
		writer->heading_key = key;
		make_heading(&key, &writer->heading);
	}
	strbuf__add(&writer->text, strbuf__text(&writer->heading), writer->heading.length);
}

static void add_time(struct strbuf *out, u64 time, bool nanoseconds)
{
	u64 fraction = time % NS_PER_SECOND;

	digits__decimal(out, time / NS_PER_SECOND, SECONDS_WIDTH, ' ');
	strbuf__add(out, ".", 1);
	digits__decimal(out, nanoseconds ? fraction : fraction / 1000, nanoseconds ? 9 : 6, '0');
	strbuf__add(out, ": ", 2);
}

static void make_source(void *context UNUSED, const void *key, struct strbuf *out)
{
	const u64 *source = key;

	strbuf__printf(out, "%16" PRIx64 " ", *source);
	data_source__describe(*source, out);
}

static bool is_page_fault(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void add_access(struct sample_writer *writer, const struct printed_sample *printed)
{
	const struct sample *sample = printed->sample;
	struct strbuf *out = &writer->text;

	if (printed->fields & FIELD_ADDR) {
		digits__address(out, sample->addr);
		if (is_page_fault(&sample->stamp.evsel->attr))
			frame_printer__name_data(writer->frames, printed, out);
	}
	if (printed->fields & FIELD_DATA_SOURCE) {
		struct cached_text text = text_cache__get(&writer->sources, &sample->data_source,
							  sizeof(u64), make_source, NULL);

		strbuf__add(out, text.bytes, text.length);
		writer->source_end = (u32)out->length;
		writer->source_width = (u32)text.length;
	}
	if (printed->fields & FIELD_WEIGHT)
		digits__decimal(out, sample->weight, WEIGHT_WIDTH, ' ');
	if (printed->fields & FIELD_INSTRUCTION_LATENCY)
		digits__decimal(out, sample->instruction_latency, WEIGHT_WIDTH, ' ');
	if (printed->fields & FIELD_RETIRE_LATENCY)
		digits__decimal(out, sample->third_weight, WEIGHT_WIDTH, ' ');
}

static void add_page_size(struct strbuf *out, u64 size)
{
	const char *unit = "BKMG";

	for (; size >= 1024 && unit[1]; size /= 1024)
		unit++;
	if (size)
		strbuf__printf(out, " %" PRIu64 "%c", size, *unit);
	else
		strbuf__puts(out, " N/A");
}

static void add_pages(struct strbuf *out, const struct printed_sample *printed)
{
	if (printed->fields & FIELD_PHYSICAL_ADDRESS)
		digits__address(out, printed->sample->physical_address);
	if (printed->fields & FIELD_DATA_PAGE_SIZE)
		add_page_size(out, printed->sample->data_page_size);
	if (printed->fields & FIELD_CODE_PAGE_SIZE)
		add_page_size(out, printed->sample->code_page_size);
}

static void add_sample(struct sample_writer *writer, const struct printed_sample *printed)
{
	const struct script *script = writer->script;
	const struct sample *sample = printed->sample;
	const struct strbuf *label = &script->labels[sample->stamp.evsel->index];
	struct strbuf *out = &writer->text;
	bool has_stack = printed->fields & FIELD_IP && !script->style->hides_stacks &&
			 evsel__samples(sample->stamp.evsel, PERF_SAMPLE_CALLCHAIN);

	if (writer->rows) {
		row_printer__add(writer->rows, printed, has_stack, out);
		return;
	}
	add_heading(writer, printed, has_stack);
	if (printed->fields & FIELD_TIME)
		add_time(out, sample->stamp.time, script->style->nanoseconds);
	if (printed->fields & FIELD_PERIOD) {
		digits__decimal(out, sample->period, PERIOD_WIDTH, ' ');
		strbuf__add(out, " ", 1);
	}
	if (printed->fields & FIELD_EVENT)
		strbuf__add(out, label->bytes, label->length);
	if (printed->fields & FIELD_TRACE)
		payload_printer__add(writer->payloads, sample, out);
	add_access(writer, printed);
	if (printed->fields & FIELD_CGROUP) {
		strbuf__add(out, " ", 1);
		text__add(out, task_cgroups__path(&script->cgroups, sample->cgroup));
	}
	if (has_stack) {
		strbuf__add(out, "\n", 1);
		frame_printer__add_stack(writer->frames, printed, out);
	} else if (printed->fields & FIELD_IP) {
		strbuf__add(out, " ", 1);
		digits__address(out, sample->ip);
		frame_printer__name_ip(writer->frames, printed, out);
	}
	if (unlikely(printed->fields & FIELDS_OF_TEXT_ALONE))
		machine_state__add(writer->frames, printed, script->session->data->env.arch, out);
	add_pages(out, printed);
	strbuf__add(out, "\n", 1);
}

static void queue_text(struct sample_writer *writer, u64 time, struct scan_thread *thread)
{
	struct sample_text *item =
		scan_thread__queue(thread, time, sizeof(*item) + writer->text.length);

	*item = (struct sample_text){ writer->source_end, writer->source_width };
	memcpy(item->text, writer->text.bytes, writer->text.length);
	strbuf__truncate(&writer->text, 0);
	writer->source_end = writer->source_width = 0;
}

/* A record that the recorder made up has zeros for a stamp, so its body must name the thread. */
static const struct task *task_of_record(const struct record *record, struct stamp stamp,
					 struct resolver *resolver)
{
	struct cursor body = record__body(record);
	bool is_task = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;

	if (is_task || record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_MMAP ||
	    record->type == PERF_RECORD_MMAP2) {
		cursor__array(&body, is_task ? 2 : 1, sizeof(u32));
		stamp.tid = cursor__u32(&body);
	}
	stamp.time = stamp.time ?: 1;
	return resolver__task(resolver, &stamp);
}

static void visit_record(void *worker, const struct record *record, const struct stamp *stamp,
			 struct scan_thread *thread)
{
	struct sample_writer *writer = worker;
	const struct script *script = writer->script;
	const struct sample sample = { .stamp = *stamp };
	const struct printed_sample printed = {
		&sample,
		task_of_record(record, *stamp, &thread->resolver),
		script->fields[stamp->evsel ? stamp->evsel->index : 0],
	};

	if (stamp->time && !sample_filter__passes(&script->input->filter, stamp, printed.task))
		return;
	add_heading(writer, &printed, false);
	if (printed.fields & FIELD_TIME)
		add_time(&writer->text, stamp->time, script->style->nanoseconds);
	strbuf__printf(&writer->text, "PERF_RECORD_%s", record_type__name(record->type));

	struct lost_record lost;

	if (record->type == PERF_RECORD_LOST && lost_record__decode(&lost, record))
		strbuf__printf(&writer->text, " lost %" PRIu64, lost.count);
	else if (!side_band__describe(record, &writer->text))
		strbuf__puts(&writer->text, " (damaged)");
	strbuf__add(&writer->text, "\n", 1);
	queue_text(writer, stamp->time, thread);
}

static u32 shown_record_types(const struct script_style *style)
{
	const u32 mappings = RECORD_TYPE_BIT(PERF_RECORD_MMAP) | RECORD_TYPE_BIT(PERF_RECORD_MMAP2);
	const u32 tasks = RECORD_TYPE_BIT(PERF_RECORD_COMM) | RECORD_TYPE_BIT(PERF_RECORD_FORK) |
			  RECORD_TYPE_BIT(PERF_RECORD_EXIT);
	const u32 switches =
		RECORD_TYPE_BIT(PERF_RECORD_SWITCH) | RECORD_TYPE_BIT(PERF_RECORD_SWITCH_CPU_WIDE);

	return (style->shows_mappings ? mappings : 0) | (style->shows_tasks ? tasks : 0) |
	       (style->shows_switches ? switches : 0) |
	       (style->shows_losses ? RECORD_TYPE_BIT(PERF_RECORD_LOST) : 0);
}

static void visit_sample(void *worker, const struct sample *sample, struct scan_thread *thread)
{
	struct sample_writer *writer = worker;
	const struct printed_sample printed = {
		sample,
		resolver__task(&thread->resolver, &sample->stamp),
		writer->script->fields[sample->stamp.evsel->index],
	};

	if (!printed.fields ||
	    !sample_filter__passes(&writer->script->input->filter, &sample->stamp, printed.task) ||
	    !frame_printer__passes_filter(writer->frames, &printed))
		return;
	add_sample(writer, &printed);
	queue_text(writer, sample->stamp.time, thread);
}

static struct error *flush(struct script *script)
{
	struct strbuf *pending = &script->pending;

	if (fwrite(strbuf__text(pending), 1, pending->length, script->out) != pending->length)
		return error__system(errno, "can't write the samples");
	strbuf__truncate(pending, 0);
	return NULL;
}

static struct error *consume(void *context, u64 time UNUSED, const void *bytes, size_t size)
{
	struct script *script = context;
	const struct sample_text *item = bytes;

	if (script->style->format == SCRIPT_JSON)
		strbuf__puts(&script->pending, script->has_rows ? ",\n    " : "[\n    ");
	script->has_rows = true;
	if (item->source_width) {
		script->widest_source = MAX(script->widest_source, item->source_width);
		strbuf__add(&script->pending, item->text, item->source_end);
		strbuf__repeat(&script->pending, ' ', script->widest_source - item->source_width);
	}
	strbuf__add(&script->pending, item->text + item->source_end,
		    size - sizeof(*item) - item->source_end);
	return script->pending.length < OUTPUT_SIZE ? NULL : flush(script);
}

static void prepare_events(struct script *script)
{
	const struct session *session = script->session;
	const struct evlist *evlist = &session->data->evlist;
	size_t width = 0;

	vector__for_each(evsel, &evlist->evsels)
		width = MAX(width, text__width((*evsel)->name));
	vector__for_each(evsel, &evlist->evsels) {
		u32 index = (*evsel)->index;

		script->all_fields |= script->fields[index];
		text__add_padded(&script->labels[index], (*evsel)->name, (int)width);
		strbuf__puts(&script->labels[index], ": ");
		if (script->fields[index] & FIELD_TRACE && session->totals.by_event[index].samples)
			payload_formats__prepare(&script->formats, *evsel);
	}
}

/* How much of a path is shown depends on all the others, so those are found first. */
static struct error *add_files(const struct script *script)
{
	struct namer *namer = &script->input->namer;
	AUTO_FREE source_stack frames = { 0 };
	AUTO_ADDRESS_HISTS hists = { 0 };

	TRY(address_hists__collect(&hists, script->input, !script->style->hides_stacks));
	vector__for_each(entry, &hists.entries) {
		struct location location = { entry->key.offset, entry->key.dso_id };

		/* A call chain's frames are named by their return addresses. */
		if (entry->key.is_call)
			namer__code(namer,
				    (struct location){ location.offset + 1, location.dso_id },
				    CODE_LINE);
		frames.count = 0;
		namer__expand_code(namer, location, &frames);
	}
	return NULL;
}

static void script__exit(struct script *script)
{
	for (size_t i = 0; i < script->session->data->evlist.evsels.count; i++)
		strbuf__exit(&script->labels[i]);
	payload_formats__exit(&script->formats);
	task_cgroups__exit(&script->cgroups);
	strbuf__exit(&script->pending);
	free(script->labels);
	free(script->fields);
}

bool script_style__needs_text(const struct script_style *style)
{
	u32 fields = 0;

	for (size_t i = 0; i < ARRAY_SIZE(style->fields.by_type); i++)
		fields |= style->fields.by_type[i].added;
	return shown_record_types(style) || fields & FIELDS_OF_TEXT_ALONE;
}

struct error *script__print(struct analysis_input *input, const struct script_style *style,
			    FILE *out)
{
	struct session *session = input->session;
	size_t events = session->data->evlist.evsels.count;
	GUARD(script__exit)
	struct script script = {
		.session = session,
		.style = style,
		.input = input,
		.fields = xcalloc(events, sizeof(u32)),
		.labels = xcalloc(events, sizeof(struct strbuf)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.out = out,
	};
	const struct scan_consumer consumer = {
		.context = &script,
		.worker_size = sizeof(struct sample_writer),
		.start_worker = writer__start,
		.record_types = shown_record_types(style),
		.visit_sample = visit_sample,
		.visit_record = shown_record_types(style) ? visit_record : NULL,
		.consume = consume,
		.finish_worker = writer__finish,
	};

	payload_formats__init(&script.formats, session, &script.lock);
	TRY(field_choices__apply(&style->fields, session->data, script.fields));
	prepare_events(&script);
	if (script.all_fields & FIELD_CGROUP)
		TRY(task_cgroups__read(&script.cgroups, session));
	if (style->format == SCRIPT_TEXT && script.all_fields & FIELD_SOURCE_LINE)
		TRY(add_files(&script));
	if (style->format == SCRIPT_CSV)
		rows__print_names(script.all_fields, out);

	size_t earlier_notes = session->notes->list.count;

	TRY(session__scan(session, &consumer));
	notes__sort_from(session->notes, earlier_notes);
	stack_table__warn_of_cut_stacks(&input->stacks, session->notes);
	if (style->format == SCRIPT_JSON)
		strbuf__puts(&script.pending, script.has_rows ? "\n  ]" : "[]");
	return flush(&script);
}
