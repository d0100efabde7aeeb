// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a unit's table of abbreviations, and decodes debugging entries with it. An abbreviation
 * gives the tag of an entry, and the name and the form of each of its attributes.
 *
 * Only the attributes that describe code are kept. Most entries describe types, and are stepped
 * over with one addition.
 */
#pragma once

#include "base/vector.h"
#include "symbol/dwarf/form.h"

/* The attributes that are kept. Each stands for DWARF 5's, and for what GNU had in its place. */
enum attribute {
	ATTRIBUTE_OTHER,
	ATTRIBUTE_NAME,
	ATTRIBUTE_LINKAGE_NAME,
	ATTRIBUTE_DECL_FILE,
	ATTRIBUTE_DECL_LINE,
	ATTRIBUTE_DECL_COLUMN,
	ATTRIBUTE_ARTIFICIAL,
	ATTRIBUTE_ORIGIN, /* of an instance, or of a call */
	ATTRIBUTE_SPECIFICATION,
	ATTRIBUTE_LOW_PC,
	ATTRIBUTE_HIGH_PC,
	ATTRIBUTE_RANGES,
	ATTRIBUTE_CALL_FILE,
	ATTRIBUTE_CALL_LINE,
	ATTRIBUTE_CALL_PC,
	ATTRIBUTE_RETURN_PC,
	ATTRIBUTE_TAIL_CALL,
	ATTRIBUTE_STMT_LIST,
	ATTRIBUTE_COMP_DIR,
	ATTRIBUTE_DWO_NAME,
	ATTRIBUTE_DWO_ID,
	ATTRIBUTE_STR_OFFSETS_BASE,
	ATTRIBUTE_ADDR_BASE,
	ATTRIBUTE_RNGLISTS_BASE,
	ATTRIBUTE_RANGES_BASE,
	ATTRIBUTES,
};

struct abbreviation {
	u32 tag; /* 0 for a code that the table lacks */
	bool has_children;
	int size;	/* of the attributes together, or FORM_SIZE_VARIES */
	u32 attributes; /* a bit for each enum attribute */
	u32 first_spec, spec_count;
};

struct attribute_spec {
	u16 form;
	u8 attribute;
	s8 size;      /* or FORM_SIZE_VARIES */
	u64 constant; /* of DW_FORM_implicit_const */
};

struct abbreviations {
	struct dwarf_format format;
	VECTOR(struct abbreviation) by_code;
	VECTOR(struct attribute_spec) specs;
};

struct dwarf_entry {
	u32 attributes; /* a bit for each of `values` that is set */
	struct form_value values[ATTRIBUTES];
};

/* Reads the table that @bytes start with. */
void abbreviations__load(struct abbreviations *table, struct cursor bytes,
			 struct dwarf_format format);
void abbreviations__exit(struct abbreviations *table);

/*
 * Whether a table in @section lets a function's name be in another unit of the same file, as after
 * link-time optimization or dwz.
 */
bool abbreviations__refer_across_units(struct cursor section);

/* Takes an entry's code. Returns NULL at the end of a list, or for a bad code, which overruns. */
static inline const struct abbreviation *abbreviations__take(const struct abbreviations *table,
							     struct cursor *bytes)
{
	u64 code = cursor__uleb128(bytes);

	if (likely(code < table->by_code.count && table->by_code.items[code].tag))
		return &table->by_code.items[code];
	cursor__bytes(bytes, code ? UINT64_MAX : 0);
	return NULL;
}

/* Takes the attributes that follow that code. Without an @entry, it only steps over them. */
void abbreviations__take_attributes(const struct abbreviations *table,
				    const struct abbreviation *abbreviation, struct cursor *bytes,
				    struct dwarf_entry *entry);

static inline bool abbreviation__has(const struct abbreviation *abbreviation,
				     enum attribute attribute)
{
	return abbreviation->attributes >> attribute & 1;
}

/* NULL if the entry lacks that attribute. */
static inline const struct form_value *dwarf_entry__value(const struct dwarf_entry *entry,
							  enum attribute attribute)
{
	return entry->attributes >> attribute & 1 ? &entry->values[attribute] : NULL;
}

/* 0 if the entry lacks that attribute. */
static inline u64 dwarf_entry__number(const struct dwarf_entry *entry, enum attribute attribute)
{
	return entry->attributes >> attribute & 1 ? entry->values[attribute].number : 0;
}
