// SPDX-License-Identifier: GPL-2.0-only
#include "script/places.h"

#include "base/text.h"
#include "script/fields.h"
#include "session/source_stack.h"
#include "symbol/demangle.h"

static struct dso *dso_of(const struct place *place, const struct session *session)
{
	return machine__dso(session->machine, (u32)place->location.dso_id);
}

static const struct symbol *find_symbol(const struct place *place, const struct session *session,
					u64 address)
{
	struct dso *dso = dso_of(place, session);
	const struct symbol *symbol = dso__function_at(dso, address);

	if (place->kind == PLACE_DATA)
		return symbol ?: dso__variable_at(dso, address);
	if (!symbol && place->location.dso_id != DSO_ID_UNKNOWN &&
	    dso->identity.kind != DSO_MEMORY && dso__problem(dso))
		notes__warn(session->notes, "%s", dso__problem(dso));
	return symbol;
}

/* Leaves in @outer the line that calls them. */
static void name_inlined(const struct place *place, const struct session *session,
			 struct place_name *outer, place_names *names)
{
	source_stack frames = { 0 };

	source_stack__expand(&frames, session->machine, &place->location, 1);
	for (size_t i = 0; i + 1 < frames.count; i++) {
		vector__push(names,
			     (struct place_name){ frames.items[i].function, outer->symbol_offset,
						  outer->dso, frames.items[i].source, true });
		outer->source = frames.items[i + 1].source;
	}
	vector__exit(&frames);
}

void place__name(const struct place *place, const struct session *session, place_names *names)
{
	struct dso *dso = dso_of(place, session);
	struct place_name name = { .dso = dso->identity.kind == DSO_MODULE ? dso->name
									   : dso->identity.path };
	u64 address = place->fields & (FIELD_SYMBOL | FIELD_SOURCE_LINE)
			      ? dso__address(dso, place->location.offset)
			      : 0;
	const struct symbol *symbol =
		place->fields & FIELD_SYMBOL ? find_symbol(place, session, address) : NULL;

	if (place->fields & FIELD_SOURCE_LINE && place->kind != PLACE_DATA)
		name.source = dso__line_at(dso, address);
	if (symbol) {
		name.symbol = dso__symbol_name(dso, symbol);
		name.symbol_offset = address - symbol->start;
		if (place->kind == PLACE_CODE_WITH_INLINED)
			name_inlined(place, session, &name, names);
	}
	vector__push(names, name);
}

static void add_source(const struct place *place, const struct session *session,
		       struct source_line source, struct strbuf *out)
{
	struct dso *dso = dso_of(place, session);

	if (place->kind == PLACE_DATA || place->location.dso_id == DSO_ID_UNKNOWN)
		return;
	strbuf__puts(out, "\n  ");
	text__add(out,
		  source.file ? machine__short_path(session->machine, source.file) : dso->name);
	if (source.file)
		strbuf__printf(out, ":%u", source.line);
	else
		strbuf__printf(out, "[%" PRIx64 "]", dso__address(dso, place->location.offset));
}

void place__add_text(const struct place *place, const struct session *session, struct strbuf *out)
{
	place_names names = { 0 };

	place__name(place, session, &names);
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
			add_source(place, session, name->source, out);
		if (name->is_inlined)
			strbuf__add(out, " (inlined)", sizeof(" (inlined)"));
	}
	vector__exit(&names);
}

bool place__is_among(const struct place *place, const struct session *session, const char *symbols,
		     const char *dsos)
{
	struct dso *dso = dso_of(place, session);

	if (!dso__is_among(dso, dsos))
		return false;
	if (!symbols)
		return true;

	const struct symbol *symbol =
		find_symbol(place, session, dso__address(dso, place->location.offset));

	return symbol && symbol_name__is_listed(symbols, dso__symbol_name(dso, symbol));
}
