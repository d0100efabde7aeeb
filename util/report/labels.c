// SPDX-License-Identifier: GPL-2.0-only
#include "report/labels.h"

#include "base/str.h"
#include "names/own_code.h"

void labeller__init(struct labeller *labeller, struct namer *namer,
		    const struct report_options *options, struct notes *notes)
{
	const struct field_list *sort = &options->sort;
	bool has_graph = options->graph.style != GRAPH_NONE;
	bool by_line = field_list__has(sort, SORT_SRCLINE) || field_list__has(sort, SORT_SRCFILE);
	bool by_code = by_line || field_list__has(sort, SORT_SYMBOL);

	*labeller = (struct labeller){
		.namer = namer,
		.options = options,
		.sources.notes = notes,
		.needs_symbols = by_code || has_graph || options->symbols || options->symbol ||
				 options->parent || options->hides_unresolved,
		.needs_lines = by_line || (has_graph && options->graph.key == GRAPH_BY_LINE),
		.needs_inlined = !options->hides_inlined &&
				 (has_graph || (by_code && !options->hides_children)),
	};
}

void labeller__exit(struct labeller *labeller)
{
	text_by_name__exit(&labeller->inlined);
	sources__exit(&labeller->sources);
	interner__exit(&labeller->records);
	arena__exit(&labeller->arena);
}

static const void *record(struct labeller *labeller, const void *bytes, size_t size)
{
	return interner__add(&labeller->records, bytes, size)->bytes;
}

static bool sorts_by(const struct labeller *labeller, enum report_field key)
{
	return field_list__has(&labeller->options->sort, key);
}

static const char *with_line(struct namer *namer, const char *function, struct source_line line)
{
	return interner__printf(&namer->texts, "%s %s", function, namer__line(namer, line));
}

static const struct labels *label(struct labeller *labeller, const struct code_name *code)
{
	struct namer *namer = labeller->namer;
	struct labels labels = { 0 };

	if (sorts_by(labeller, SORT_DSO))
		labels.texts[SORT_DSO] = interner__string(&namer->texts, code->dso->name);
	if (sorts_by(labeller, SORT_SYMBOL)) {
		labels.function = (struct graph_function){ code->function, code->function,
							   code->dso, code->symbol };
		labels.texts[SORT_SYMBOL] = namer__upstream_symbol(
			namer, code->function, code->address, code->is_in_kernel);
	}
	if (sorts_by(labeller, SORT_SRCLINE))
		labels.texts[SORT_SRCLINE] = namer__line(namer, code->source) ?: "??:0";
	if (labels.texts[SORT_SRCLINE] && labeller->options->is_compared && code->source.file)
		labels.line_text =
			sources__text(&labeller->sources, code->dso, code->address, code->source);
	if (labels.texts[SORT_SRCLINE] && labels.function.name && code->source.file &&
	    labeller->options->graph.key == GRAPH_BY_LINE)
		labels.function.export_name = with_line(namer, code->function, code->source);
	if (sorts_by(labeller, SORT_SRCFILE))
		labels.texts[SORT_SRCFILE] =
			code->source.file ? namer__file(namer, code->source.file) : "??";
	return record(labeller, &labels, sizeof(labels));
}

/* @scope is that of an inlined function, whose own name may not say whose it is; or else none. */
static enum frame_kind kind_of(const struct code_name *code, struct code_scope scope)
{
	struct stack_frame frame = { code->function, .scope = scope, .dso = code->dso };

	if (scope.unit)
		frame.source = code_function__declared_line(code_scope__function(scope));
	return stack_frame__kind(&frame, scope.unit);
}

static struct named_frame name(struct labeller *labeller, const struct code_name *code,
			       struct code_scope scope)
{
	struct namer *namer = labeller->namer;
	struct graph_function function = { code->function, code->function, code->dso,
					   code->symbol };

	if (!function.name) {
		function.name = interner__printf(&namer->texts, "%#" PRIx64, code->address);
		function.export_name = namer__address(namer, code->dso, code->address);
	}
	if (labeller->options->graph.key == GRAPH_BY_LINE && code->source.file)
		function.name = function.export_name =
			with_line(namer, function.name, code->source);
	return (struct named_frame){ record(labeller, &function, sizeof(function)),
				     label(labeller, code),
				     labeller->options->is_interactive ||
						     labeller->options->is_compared
					     ? kind_of(code, scope)
					     : FRAME_OWN };
}

static void expand(struct labeller *labeller, const struct frame *frame, source_stack *functions)
{
	struct location code = frame->location;
	struct dso *dso = machine__dso(labeller->namer->machine, (u32)code.dso_id);
	AUTO_FREE frame_list inlined = { 0 };

	code.offset -= frame->is_return_address;
	if (!labeller->needs_inlined)
		return;
	if (labeller->needs_lines) {
		namer__expand_code(labeller->namer, code, functions);
		return;
	}
	frames__inlined_at(dso__binary(dso), dso__address(dso, code.offset), &inlined);
	vector__for_each(each, &inlined)
		vector__push(functions, (struct stack_frame){ .scope = each->scope, .dso = dso });
	vector__push(functions, (struct stack_frame){ .dso = dso });
}

/* Demangling is slow, and a few functions are inlined nearly everywhere. */
static const char *inlined_label(struct labeller *labeller, const struct stack_frame *frame)
{
	struct code_function function = code_scope__function(frame->scope);
	const char *own_name = code_function__name(function);

	/* Every lambda has this name. */
	if (own_name && !code_function__linkage_name(function) &&
	    str__starts_with(own_name, "operator()"))
		return interner__printf(
			&labeller->namer->texts, "%s (inlined)",
			code_scope__signature(frame->scope, dso__binary(frame->dso)));

	const char **text =
		text_by_name__at(&labeller->inlined, code_function__linkage_name(function)
							     ?: code_function__name(function));

	if (!*text)
		*text = interner__printf(
			&labeller->namer->texts, "%s (inlined)",
			code_scope__signature(frame->scope, dso__binary(frame->dso)));
	return *text;
}

void labeller__add_files(struct labeller *labeller, const struct frame *frame)
{
	AUTO_FREE source_stack functions = { 0 };

	namer__frame(labeller->namer, frame, CODE_LINE);
	expand(labeller, frame, &functions);
}

struct named_frames labeller__frame(struct labeller *labeller, const struct frame *frame)
{
	struct namer *namer = labeller->namer;
	struct code_name host = namer__frame(namer, frame,
					     (labeller->needs_symbols ? CODE_FUNCTION : 0) |
						     (labeller->needs_lines ? CODE_LINE : 0));
	AUTO_FREE source_stack functions = { 0 };

	if (host.symbol)
		expand(labeller, frame, &functions);

	size_t count = functions.count ?: 1;
	struct named_frame *named = arena__new(&labeller->arena, struct named_frame, count);
	const struct labels *as_ip = label(labeller, &host);

	for (size_t i = 0; i + 1 < count; i++) {
		struct code_name inlined = host;

		inlined.function = inlined_label(labeller, &functions.items[i]);
		inlined.symbol = NULL;
		inlined.source = functions.items[i].source;
		named[i] = name(labeller, &inlined, functions.items[i].scope);
	}
	if (labeller->needs_lines && functions.count)
		host.source = vector__last(&functions)->source;
	named[count - 1] = name(labeller, &host, (struct code_scope){ 0 });
	return (struct named_frames){ named, count, as_ip };
}

static const char *thread_text(struct namer *namer, u32 tid)
{
	return interner__printf(&namer->texts, "%7d:%s", (int)tid,
				machine__task_at(namer->machine, tid, UINT64_MAX)->comm);
}

static void label_fields(struct labeller *labeller, const struct sample_keys *keys,
			 const struct sample_context *context, struct labels *labels)
{
	struct interner *texts = &labeller->namer->texts;
	AUTO_FREE field_names fields = { 0 };
	const char *value = context->class->texts;
	AUTO_STRBUF pairs = { 0 };

	sample_keys__field_names(keys, context->evsel, &fields);
	vector__for_each(field, &fields) {
		value += strlen(value) + 1;
		strbuf__printf(&pairs, "%s%s=%s", pairs.length ? " " : "", *field, value);
		*field = interner__string(texts, value);
	}
	labels->texts[SORT_TRACE_FIELDS] = interner__string(texts, strbuf__text(&pairs));
	if (fields.count)
		labels->field_values =
			record(labeller, fields.items, fields.count * sizeof(char *));
}

const struct labels *labeller__context(struct labeller *labeller, const struct sample_keys *keys,
				       const struct sample_context *context)
{
	struct namer *namer = labeller->namer;
	const struct task *task = context->task;
	const struct sample_class *class = context->class;
	struct labels labels = { 0 };

	if (sorts_by(labeller, SORT_COMM))
		labels.texts[SORT_COMM] = task->comm;
	if (sorts_by(labeller, SORT_PID))
		labels.texts[SORT_PID] = thread_text(namer, task->pid);
	if (sorts_by(labeller, SORT_TID))
		labels.texts[SORT_TID] = thread_text(namer, task->tid);
	if (sorts_by(labeller, SORT_CPU))
		labels.texts[SORT_CPU] = interner__printf(&namer->texts, "%03d", (int)class->cpu);
	if (sorts_by(labeller, SORT_PARENT))
		labels.texts[SORT_PARENT] =
			interner__string(&namer->texts, context->parent ?: "[other]");
	if (sorts_by(labeller, SORT_TIME))
		labels.texts[SORT_TIME] = interner__printf(&namer->texts, "%" PRIu64 ".%06" PRIu64,
							   class->time / NS_PER_SECOND,
							   class->time % NS_PER_SECOND / 1000);
	if (sorts_by(labeller, SORT_CGROUP))
		labels.texts[SORT_CGROUP] = task_cgroups__path(&keys->cgroups, class->cgroup);
	if (sorts_by(labeller, SORT_PARALLELISM))
		labels.texts[SORT_PARALLELISM] =
			interner__printf(&namer->texts, "%11u", class->parallelism);
	if (sorts_by(labeller, SORT_TRACE))
		labels.texts[SORT_TRACE] = interner__string(&namer->texts, class->texts);
	if (sorts_by(labeller, SORT_TRACE_FIELDS))
		label_fields(labeller, keys, context, &labels);
	return record(labeller, &labels, sizeof(labels));
}

int graph_function__compare(const struct graph_function *a, const struct graph_function *b)
{
	if (!a->dso || !b->dso)
		return COMPARE(!!a->dso, !!b->dso);

	const struct dso_identity *in_a = &a->dso->identity, *in_b = &b->dso->identity;

	return ORDER_BY(
		strcmp(a->name ?: "", b->name ?: ""), strcmp(in_a->path, in_b->path),
		memcmp(&in_a->build_id, &in_b->build_id, sizeof(in_a->build_id)),
		COMPARE(in_a->load_address, in_b->load_address),
		COMPARE(a->symbol ? a->symbol->start : 0, b->symbol ? b->symbol->start : 0));
}
