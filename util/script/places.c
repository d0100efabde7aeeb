// SPDX-License-Identifier: GPL-2.0-only
#include "script/places.h"

#include "base/text.h"
#include "names/outline.h"
#include "script/fields.h"

static struct dso *dso_of(const struct place *place, const struct analysis_input *input)
{
	return machine__dso(input->session->machine, (u32)place->location.dso_id);
}

static struct code_name look_up(const struct place *place, struct analysis_input *input,
				unsigned int details)
{
	struct code_name code = namer__code(&input->namer, place->location, details);

	if (code.symbol || !(details & CODE_FUNCTION))
		return code;
	if (place->kind == PLACE_DATA)
		return namer__variable(&input->namer, place->location);
	/* The byte before a signal's trampoline stands for a call that was never made. */
	const struct frame after = { { place->location.offset + 1, place->location.dso_id },
				     .is_return_address = true };
	struct code_name trampoline = namer__frame(&input->namer, &after, details);

	if (trampoline.function)
		return trampoline;
	if (place->location.dso_id != DSO_ID_UNKNOWN && code.dso->identity.kind != DSO_MEMORY &&
	    dso__problem(code.dso))
		notes__warn(input->session->notes, "%s", dso__problem(code.dso));
	return code;
}

/* Leaves in @outer the line that calls them. */
static void name_inlined(const struct place *place, struct analysis_input *input,
			 struct place_name *outer, place_names *names)
{
	source_stack frames = { 0 };

	namer__expand_code(&input->namer, place->location, &frames);
	for (size_t i = 0; i + 1 < frames.count; i++) {
		vector__push(names,
			     (struct place_name){ frames.items[i].function, outer->symbol_offset,
						  outer->dso, frames.items[i].source, true });
		outer->source = frames.items[i + 1].source;
	}
	vector__exit(&frames);
}

void place__name(const struct place *place, struct analysis_input *input, place_names *names)
{
	bool wants_line = place->fields & FIELD_SOURCE_LINE && place->kind != PLACE_DATA;
	struct code_name code = look_up(place, input,
					(place->fields & FIELD_SYMBOL ? CODE_FUNCTION : 0) |
						(wants_line ? CODE_LINE : 0));
	struct place_name name = {
		.symbol = code.function,
		.dso = code.dso->identity.kind == DSO_MODULE ? code.dso->name
							     : code.dso->identity.path,
		.source = code.source,
	};

	if (code.symbol) {
		name.symbol_offset = code.address - code.symbol->start;
		if (place->kind == PLACE_CODE_WITH_INLINED)
			name_inlined(place, input, &name, names);
	}
	vector__push(names, name);
}

static void add_source(const struct place *place, struct analysis_input *input,
		       struct source_line source, struct strbuf *out)
{
	struct dso *dso = dso_of(place, input);

	if (place->kind == PLACE_DATA || place->location.dso_id == DSO_ID_UNKNOWN)
		return;
	strbuf__puts(out, "\n  ");
	text__add(out, namer__upstream_line(&input->namer, source, dso,
					    dso__address(dso, place->location.offset)));
}

void place__add_text(const struct place *place, struct analysis_input *input, struct strbuf *out)
{
	place_names names = { 0 };

	place__name(place, input, &names);
	vector__for_each(name, &names) {
		if (place->fields & FIELD_SYMBOL) {
			strbuf__puts(out, " ");
			text__add(out, name->symbol ?: "[unknown]");
		}
		if (place->fields & FIELD_SYMBOL_OFFSET && name->symbol)
			strbuf__printf(out, "+0x%" PRIx64, name->symbol_offset);
		if (place->fields & FIELD_DSO && !name->is_inlined) {
			strbuf__puts(out, " (");
			text__add(out, name->dso);
			strbuf__puts(out, ")");
		}
		if (place->fields & FIELD_SOURCE_LINE)
			add_source(place, input, name->source, out);
		if (name->is_inlined)
			strbuf__add(out, " (inlined)", sizeof(" (inlined)"));
	}
	vector__exit(&names);
}

bool place__is_among(const struct place *place, struct analysis_input *input, const char *symbols,
		     const char *dsos)
{
	if (!dso__is_among(dso_of(place, input), dsos))
		return false;
	if (!symbols)
		return true;

	const char *function = look_up(place, input, CODE_FUNCTION).function;

	return function && name__is_listed(function, symbols);
}
