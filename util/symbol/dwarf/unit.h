// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a unit of DWARF 2 to 5, and resolves what its entries refer to: strings, addresses, lists
 * of ranges and other entries. Nothing in the sections is trusted.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "symbol/dwarf/abbreviations.h"
#include "symbol/dwarf/sections.h"

struct address_range {
	u64 start, end;
};

typedef VECTOR(struct address_range) address_ranges;

struct dwarf_unit {
	const struct dwarf_sections *sections;
	const struct abbreviations *abbreviations;
	struct dwarf_format format;
	u8 type;	       /* DW_UT_compile and so on */
	u64 split_id;	       /* which a skeleton shares with its split unit */
	struct cursor bytes;   /* with the header; a reference counts from their start */
	struct cursor entries; /* those below the root */
	struct dwarf_entry root;
	const char *folder; /* that it was compiled in, or NULL */
	u64 base_address;

	/* The unit's own parts of other sections. */
	struct cursor string_offsets, addresses, range_offsets, line_program;
	struct cursor ranges;
};

struct abbreviations_key {
	const u8 *bytes;
	u64 format;
};

DEFINE_MAP(abbreviations_by_start, struct abbreviations_key, struct abbreviations *);
DEFINE_MAP(unit_by_start, const u8 *, struct dwarf_unit *);

/* It owns the units that it has opened, and serves one thread. All zeros is an empty one. */
struct unit_cache {
	struct unit_by_start units;
	struct abbreviations_by_start abbreviations;
	struct arena arena;
};

void unit_cache__exit(struct unit_cache *cache);

/* Opens the unit that @bytes start with. Returns NULL if it is damaged. */
struct dwarf_unit *unit_cache__open(struct unit_cache *cache, const struct dwarf_sections *sections,
				    struct cursor bytes);

/* Gives a split unit what only its skeleton has. */
void dwarf_unit__join(struct dwarf_unit *split, const struct dwarf_unit *skeleton);

/* Where an entry is. */
struct entry_place {
	const struct dwarf_unit *unit; /* NULL if there is no such entry */
	const u8 *start;
};

/* The entry that @reference, which may be NULL, leads to. Other units are opened in @cache. */
struct entry_place dwarf_unit__follow(const struct dwarf_unit *unit,
				      const struct form_value *reference, struct unit_cache *cache);

/* A damaged entry has no attributes. */
void entry_place__read(struct entry_place place, struct dwarf_entry *entry);

/* These return NULL or 0 if @value is NULL, or is damaged. */
const char *dwarf_unit__string(const struct dwarf_unit *unit, const struct form_value *value);
u64 dwarf_unit__address(const struct dwarf_unit *unit, const struct form_value *value);

/* Appends the code of @entry, except for what the linker discarded. */
void dwarf_unit__add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			    address_ranges *ranges);
