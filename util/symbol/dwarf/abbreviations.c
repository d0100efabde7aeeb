// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/abbreviations.h"

#include <dwarf.h>

enum {
	HIGHEST_CODE = 1 << 17, /* codes count from 1, and the largest tables have some thousands */
	MOST_SPECS = 1 << 10,	/* in one abbreviation */
};

static enum attribute attribute_of(u64 name)
{
	static const u8 standard[] = {
		[DW_AT_name] = ATTRIBUTE_NAME,
		[DW_AT_linkage_name] = ATTRIBUTE_LINKAGE_NAME,
		[DW_AT_decl_file] = ATTRIBUTE_DECL_FILE,
		[DW_AT_decl_line] = ATTRIBUTE_DECL_LINE,
		[DW_AT_decl_column] = ATTRIBUTE_DECL_COLUMN,
		[DW_AT_artificial] = ATTRIBUTE_ARTIFICIAL,
		[DW_AT_abstract_origin] = ATTRIBUTE_ORIGIN,
		[DW_AT_call_origin] = ATTRIBUTE_ORIGIN,
		[DW_AT_specification] = ATTRIBUTE_SPECIFICATION,
		[DW_AT_low_pc] = ATTRIBUTE_LOW_PC,
		[DW_AT_high_pc] = ATTRIBUTE_HIGH_PC,
		[DW_AT_ranges] = ATTRIBUTE_RANGES,
		[DW_AT_call_file] = ATTRIBUTE_CALL_FILE,
		[DW_AT_call_line] = ATTRIBUTE_CALL_LINE,
		[DW_AT_call_pc] = ATTRIBUTE_CALL_PC,
		[DW_AT_call_return_pc] = ATTRIBUTE_RETURN_PC,
		[DW_AT_call_tail_call] = ATTRIBUTE_TAIL_CALL,
		[DW_AT_stmt_list] = ATTRIBUTE_STMT_LIST,
		[DW_AT_comp_dir] = ATTRIBUTE_COMP_DIR,
		[DW_AT_dwo_name] = ATTRIBUTE_DWO_NAME,
		[DW_AT_str_offsets_base] = ATTRIBUTE_STR_OFFSETS_BASE,
		[DW_AT_addr_base] = ATTRIBUTE_ADDR_BASE,
		[DW_AT_rnglists_base] = ATTRIBUTE_RNGLISTS_BASE,
	};

	switch (name) {
	case DW_AT_MIPS_linkage_name:
		return ATTRIBUTE_LINKAGE_NAME;
	case DW_AT_GNU_tail_call:
		return ATTRIBUTE_TAIL_CALL;
	case DW_AT_GNU_dwo_name:
		return ATTRIBUTE_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return ATTRIBUTE_DWO_ID;
	case DW_AT_GNU_addr_base:
		return ATTRIBUTE_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return ATTRIBUTE_RANGES_BASE;
	default:
		return name < ARRAY_SIZE(standard) ? standard[name] : ATTRIBUTE_OTHER;
	}
}

/* Returns false after the last of an abbreviation. */
static bool take_spec(struct cursor *bytes, struct attribute_spec *spec)
{
	u64 name = cursor__uleb128(bytes), form = cursor__uleb128(bytes);

	spec->attribute = attribute_of(name);
	spec->form = (u16)form;
	spec->constant = form == DW_FORM_implicit_const ? cursor__leb128(bytes, true) : 0;
	return name || form;
}

static struct abbreviation take_abbreviation(struct abbreviations *table, struct cursor *bytes)
{
	struct abbreviation abbreviation = { .tag = (u32)cursor__uleb128(bytes),
					     .first_spec = (u32)table->specs.count };

	abbreviation.has_children = cursor__u8(bytes);
	for (struct attribute_spec spec;
	     abbreviation.spec_count < MOST_SPECS && take_spec(bytes, &spec);) {
		spec.size = (s8)form__size(spec.form, table->format);
		if (spec.size == FORM_SIZE_VARIES)
			abbreviation.size = FORM_SIZE_VARIES;
		else if (abbreviation.size != FORM_SIZE_VARIES)
			abbreviation.size += spec.size;
		abbreviation.attributes |= 1U << spec.attribute;
		abbreviation.spec_count++;
		vector__push(&table->specs, spec);
	}
	return abbreviation;
}

void abbreviations__load(struct abbreviations *table, struct cursor bytes,
			 struct dwarf_format format)
{
	*table = (struct abbreviations){ .format = format };
	for (u64 code; (code = cursor__uleb128(&bytes)) && code <= HIGHEST_CODE;) {
		while (table->by_code.count <= code)
			vector__push(&table->by_code, (struct abbreviation){ 0 });
		table->by_code.items[code] = take_abbreviation(table, &bytes);
	}
}

void abbreviations__exit(struct abbreviations *table)
{
	vector__exit(&table->by_code);
	vector__exit(&table->specs);
}

bool abbreviations__refer_across_units(struct cursor section)
{
	while (cursor__left(&section)) {
		if (!cursor__uleb128(&section))
			continue;
		cursor__uleb128(&section); /* the tag, and whether it has children */
		cursor__u8(&section);
		for (struct attribute_spec spec; take_spec(&section, &spec);) {
			if ((spec.form == DW_FORM_ref_addr || spec.form == DW_FORM_indirect) &&
			    (spec.attribute == ATTRIBUTE_ORIGIN ||
			     spec.attribute == ATTRIBUTE_SPECIFICATION))
				return true;
		}
	}
	return false;
}

void abbreviations__take_attributes(const struct abbreviations *table,
				    const struct abbreviation *abbreviation, struct cursor *bytes,
				    struct dwarf_entry *entry)
{
	if (entry)
		entry->attributes = abbreviation->attributes & ~(1U << ATTRIBUTE_OTHER);
	for (u32 i = 0; i < abbreviation->spec_count; i++) {
		const struct attribute_spec *spec =
			&table->specs.items[abbreviation->first_spec + i];
		bool is_wanted = entry && spec->attribute != ATTRIBUTE_OTHER;

		if (!is_wanted && spec->size != FORM_SIZE_VARIES) {
			cursor__bytes(bytes, (size_t)spec->size);
			continue;
		}

		struct form_value value = form__take(bytes, spec->form, table->format);

		value.number += spec->constant;
		if (is_wanted)
			entry->values[spec->attribute] = value;
	}
}
