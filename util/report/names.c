// SPDX-License-Identifier: GPL-2.0-only
#include "report/names.h"

#include "symbol/frames.h"

/* All that is known of one function at one address. */
struct sighting {
	struct function function;
	struct source_line source;
	u64 address;
	bool in_kernel;
};

void namer__init(struct namer *namer, const struct machine *machine,
		 const struct report_options *options)
{
	const struct sort_order *sort = &options->sort;
	bool has_graph = options->graph.style != GRAPH_NONE;
	bool by_line = sort_order__has(sort, SORT_SRCLINE) || sort_order__has(sort, SORT_SRCFILE);
	bool by_code = by_line || sort_order__has(sort, SORT_SYMBOL);

	*namer = (struct namer){
		.machine = machine,
		.options = options,
		.needs_symbols = by_code || has_graph || options->symbols,
		.needs_lines = by_line || (has_graph && options->graph.key == GRAPH_BY_LINE),
		.needs_inlined = !options->hides_inlined &&
				 (has_graph || (by_code && !options->hides_children)),
	};
}

void namer__exit(struct namer *namer)
{
	interner__exit(&namer->texts);
	interner__exit(&namer->records);
	arena__exit(&namer->arena);
}

static const void *record(struct namer *namer, const void *bytes, size_t size)
{
	return interner__add(&namer->records, bytes, size)->bytes;
}

static bool sorts_by(const struct namer *namer, enum sort_key key)
{
	return sort_order__has(&namer->options->sort, key);
}

static const char *file_name(const struct namer *namer, struct source_line source)
{
	return source.file ? machine__short_path(namer->machine, source.file) : "??";
}

static const struct labels *label(struct namer *namer, const struct sighting *seen)
{
	struct labels labels = { 0 };
	char mode = seen->in_kernel ? 'k' : '.';

	if (sorts_by(namer, SORT_DSO))
		labels.texts[SORT_DSO] = interner__string(&namer->texts, seen->function.dso->name);
	if (sorts_by(namer, SORT_SYMBOL)) {
		labels.function = seen->function;
		labels.texts[SORT_SYMBOL] =
			seen->function.name ? interner__printf(&namer->texts, "[%c] %s", mode,
							       seen->function.name)
					    : interner__printf(&namer->texts, "[%c] %#018" PRIx64,
							       mode, seen->address);
	}
	if (sorts_by(namer, SORT_SRCLINE))
		labels.texts[SORT_SRCLINE] = interner__printf(
			&namer->texts, "%s:%u", file_name(namer, seen->source), seen->source.line);
	if (sorts_by(namer, SORT_SRCFILE))
		labels.texts[SORT_SRCFILE] =
			interner__string(&namer->texts, file_name(namer, seen->source));
	return record(namer, &labels, sizeof(labels));
}

static struct named_frame name(struct namer *namer, const struct sighting *seen)
{
	struct function function = seen->function;

	if (!function.name)
		function.name = interner__printf(&namer->texts, "%#" PRIx64, seen->address);
	if (namer->options->graph.key == GRAPH_BY_LINE && seen->source.file)
		function.name = interner__printf(&namer->texts, "%s %s:%u", function.name,
						 file_name(namer, seen->source), seen->source.line);
	return (struct named_frame){ record(namer, &function, sizeof(function)),
				     label(namer, seen) };
}

void namer__add_files(struct namer *namer, struct frame_place place)
{
	struct dso *dso = machine__dso(namer->machine, frame_place__dso_id(place));
	u64 code = dso__address(dso, place.offset) - !!(place.dso_and_traits & FRAME_RETURNS);
	AUTO_FREE frame_list found = { 0 };

	machine__add_path(namer->machine, dso__line_at(dso, code).file);
	if (namer->needs_inlined)
		frames__at(dso__binary(dso), code, &found);
	vector__for_each(frame, &found)
		machine__add_path(namer->machine, frame->source.file);
}

struct named_frames namer__frame(struct namer *namer, struct frame_place place)
{
	struct dso *dso = machine__dso(namer->machine, frame_place__dso_id(place));
	struct sighting host = {
		.function.dso = dso,
		.address = namer->needs_symbols ? dso__address(dso, place.offset) : 0,
		.in_kernel = place.dso_and_traits & FRAME_IN_KERNEL,
	};
	u64 code = host.address - !!(place.dso_and_traits & FRAME_RETURNS);
	const struct symbol *symbol = namer->needs_symbols ? dso__function_at(dso, code) : NULL;
	AUTO_FREE frame_list found = { 0 };

	if (symbol) {
		host.function.symbol = symbol;
		host.function.name = dso__symbol_name(dso, symbol);
		if (namer->needs_inlined)
			frames__at(dso__binary(dso), code, &found);
	}

	size_t count = found.count ?: 1;
	struct named_frame *frames = arena__new(&namer->arena, struct named_frame, count);

	for (size_t i = 0; i + 1 < found.count; i++) {
		struct sighting inlined = host;

		inlined.function.name = interner__printf(
			&namer->texts, "%s (inlined)",
			source_frame__signature(&found.items[i], dso__binary(dso)));
		inlined.function.symbol = NULL;
		inlined.source = found.items[i].source;
		frames[i] = name(namer, &inlined);
	}
	if (namer->needs_lines)
		host.source = found.count ? vector__last(&found)->source : dso__line_at(dso, code);
	frames[count - 1] = name(namer, &host);
	if (found.count)
		host.source = found.items[0].source;
	return (struct named_frames){ frames, count, label(namer, &host) };
}

static const char *thread_text(struct namer *namer, u32 tid)
{
	return interner__printf(&namer->texts, "%7d:%s", (int)tid,
				machine__task_at(namer->machine, tid, UINT64_MAX)->comm);
}

const struct labels *namer__task(struct namer *namer, const struct task *task, u32 cpu)
{
	struct labels labels = { 0 };

	if (sorts_by(namer, SORT_COMM))
		labels.texts[SORT_COMM] = task->comm;
	if (sorts_by(namer, SORT_PID))
		labels.texts[SORT_PID] = thread_text(namer, task->pid);
	if (sorts_by(namer, SORT_TID))
		labels.texts[SORT_TID] = thread_text(namer, task->tid);
	if (sorts_by(namer, SORT_CPU))
		labels.texts[SORT_CPU] = interner__printf(&namer->texts, "%03d", (int)cpu);
	return record(namer, &labels, sizeof(labels));
}

int function__compare(const struct function *a, const struct function *b)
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
