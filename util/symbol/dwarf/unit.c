// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/unit.h"

#include <dwarf.h>

void unit_cache__exit(struct unit_cache *cache)
{
	map__for_each(table, &cache->abbreviations)
		abbreviations__exit(table->value);
	abbreviations_by_start__exit(&cache->abbreviations);
	unit_by_start__exit(&cache->units);
	arena__exit(&cache->arena);
}

/* After dwz, thousands of units share one table. */
static const struct abbreviations *abbreviations_at(struct unit_cache *cache, struct cursor bytes,
						    struct dwarf_format format)
{
	struct abbreviations_key key = { .bytes = bytes.at };

	memcpy(&key.format, &format, sizeof(format));

	struct abbreviations **table = abbreviations_by_start__at(&cache->abbreviations, key);

	if (!*table) {
		*table = arena__new(&cache->arena, struct abbreviations, 1);
		abbreviations__load(*table, bytes, format);
	}
	return *table;
}

/* Leaves `entries` at the root. Returns the offset of the unit's abbreviations. */
static u64 read_header(struct dwarf_unit *unit, struct cursor bytes)
{
	struct dwarf_format *format = &unit->format;
	struct cursor *header = &unit->entries;

	unit->bytes = bytes;
	*header = cursor__slice(&bytes, cursor__initial_length(&bytes, &format->offset_size));
	unit->bytes.end = header->end;
	format->version = cursor__u16(header);
	unit->type = format->version >= 5 ? cursor__u8(header) : DW_UT_compile;
	if (format->version >= 5)
		format->address_size = cursor__u8(header);

	u64 abbreviations = cursor__sized_number(header, format->offset_size);

	if (format->version < 5)
		format->address_size = cursor__u8(header);
	if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
		unit->split_id = cursor__u64(header);
	else if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
		cursor__bytes(header, sizeof(u64) + format->offset_size);
	return abbreviations;
}

static struct cursor part_of(const struct dwarf_unit *unit, enum dwarf_section section,
			     enum attribute offset, u64 otherwise)
{
	const struct form_value *value = dwarf_entry__value(&unit->root, offset);

	return cursor__from(unit->sections->of[section], value ? value->number : otherwise);
}

/* A split unit names no bases. Its parts start after the headers of their sections. */
static void read_root(struct dwarf_unit *unit)
{
	const struct dwarf_entry *root = &unit->root;
	bool is_version_5 = unit->format.version >= 5;
	u64 length_size = unit->format.offset_size == sizeof(u64) ? 12 : 4;

	unit->string_offsets = part_of(unit, SECTION_STR_OFFSETS, ATTRIBUTE_STR_OFFSETS_BASE,
				       is_version_5 ? length_size + 4 : 0);
	unit->range_offsets =
		part_of(unit, SECTION_RNGLISTS, ATTRIBUTE_RNGLISTS_BASE, length_size + 8);
	unit->addresses = part_of(unit, SECTION_ADDR, ATTRIBUTE_ADDR_BASE, 0);
	unit->line_program = part_of(unit, SECTION_LINE, ATTRIBUTE_STMT_LIST, UINT64_MAX);
	unit->ranges = unit->sections->of[is_version_5 ? SECTION_RNGLISTS : SECTION_RANGES];
	unit->base_address = dwarf_unit__address(unit, dwarf_entry__value(root, ATTRIBUTE_LOW_PC));
	unit->folder = dwarf_unit__string(unit, dwarf_entry__value(root, ATTRIBUTE_COMP_DIR));
	unit->split_id = unit->split_id ?: dwarf_entry__number(root, ATTRIBUTE_DWO_ID);
}

struct dwarf_unit *unit_cache__open(struct unit_cache *cache, const struct dwarf_sections *sections,
				    struct cursor bytes)
{
	bool is_new;
	struct dwarf_unit **known = unit_by_start__claim(&cache->units, bytes.at, &is_new);

	if (!is_new)
		return *known;

	struct dwarf_unit unit = { .sections = sections };
	struct cursor table = cursor__from(sections->of[SECTION_ABBREV], read_header(&unit, bytes));

	if (unit.entries.overrun || unit.format.version < 2 || unit.format.version > 5)
		return NULL;
	unit.abbreviations = abbreviations_at(cache, table, unit.format);

	const struct abbreviation *root = abbreviations__take(unit.abbreviations, &unit.entries);

	if (!root)
		return NULL;
	abbreviations__take_attributes(unit.abbreviations, root, &unit.entries, &unit.root);
	read_root(&unit);
	return *known = arena__copy(&cache->arena, &unit, sizeof(unit));
}

void dwarf_unit__join(struct dwarf_unit *split, const struct dwarf_unit *skeleton)
{
	split->addresses = skeleton->addresses;
	split->base_address = skeleton->base_address;
	split->line_program = skeleton->line_program;
	if (split->format.version < 5)
		split->ranges = part_of(skeleton, SECTION_RANGES, ATTRIBUTE_RANGES_BASE, 0);
}

static struct entry_place place_in(const struct dwarf_unit *unit, u64 offset)
{
	if (!unit || offset >= cursor__left(&unit->bytes))
		return (struct entry_place){ 0 };
	return (struct entry_place){ unit, unit->bytes.at + offset };
}

static struct entry_place place_in_file(const struct dwarf_unit *from,
					const struct dwarf_sections *sections, u64 offset,
					struct unit_cache *cache)
{
	size_t before = sections ? PARTITION_POINT(i, sections->unit_offsets.count,
						   sections->unit_offsets.items[i] <= offset)
				 : 0;

	if (!before)
		return (struct entry_place){ 0 };

	u64 start = sections->unit_offsets.items[before - 1];
	struct cursor bytes = cursor__from(sections->of[SECTION_INFO], start);

	return place_in(bytes.at == from->bytes.at ? from
						   : unit_cache__open(cache, sections, bytes),
			offset - start);
}

struct entry_place dwarf_unit__follow(const struct dwarf_unit *unit,
				      const struct form_value *reference, struct unit_cache *cache)
{
	switch (reference ? reference->form : 0) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return place_in(unit, reference->number);
	case DW_FORM_ref_addr:
		return place_in_file(unit, unit->sections, reference->number, cache);
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		return place_in_file(unit, unit->sections->supplement, reference->number, cache);
	default:
		return (struct entry_place){ 0 };
	}
}

void entry_place__read(struct entry_place place, struct dwarf_entry *entry)
{
	struct cursor bytes = place.unit->bytes;

	bytes.at = place.start;

	const struct abbreviation *abbreviation =
		abbreviations__take(place.unit->abbreviations, &bytes);

	if (abbreviation)
		abbreviations__take_attributes(place.unit->abbreviations, abbreviation, &bytes,
					       entry);
	if (!abbreviation || bytes.overrun)
		entry->attributes = 0;
}

/* Returns UINT64_MAX, which is no offset and no address, if the table is too short. */
static u64 table_item(struct cursor table, u64 index, size_t size)
{
	cursor__array(&table, index, size);

	u64 item = cursor__sized_number(&table, size);

	return table.overrun ? UINT64_MAX : item;
}

static const char *string_at(const struct dwarf_sections *sections, enum dwarf_section section,
			     u64 offset)
{
	if (!sections || offset >= cursor__left(&sections->of[section]))
		return NULL;

	struct cursor rest = cursor__from(sections->of[section], offset);

	return cursor__string(&rest);
}

const char *dwarf_unit__string(const struct dwarf_unit *unit, const struct form_value *value)
{
	switch (value ? value->form : 0) {
	case DW_FORM_string:
		return (const char *)value->bytes;
	case DW_FORM_strp:
		return string_at(unit->sections, SECTION_STR, value->number);
	case DW_FORM_line_strp:
		return string_at(unit->sections, SECTION_LINE_STR, value->number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return string_at(unit->sections->supplement, SECTION_STR, value->number);
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		return string_at(
			unit->sections, SECTION_STR,
			table_item(unit->string_offsets, value->number, unit->format.offset_size));
	default:
		return NULL;
	}
}

static u64 indexed_address(const struct dwarf_unit *unit, u64 index)
{
	return table_item(unit->addresses, index, unit->format.address_size);
}

u64 dwarf_unit__address(const struct dwarf_unit *unit, const struct form_value *value)
{
	switch (value ? value->form : 0) {
	case DW_FORM_addr:
		return value->number;
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return indexed_address(unit, value->number);
	default:
		return 0;
	}
}

/* Linkers put discarded code at 0, or so near the top that its end wraps around. */
static void add_range(address_ranges *ranges, u64 base, u64 start, u64 end)
{
	if (base + start > 1 && start < end && base + end > base)
		vector__push(ranges, (struct address_range){ base + start, base + end });
}

/* The list of DWARF 4 and earlier has pairs of addresses. */
static void add_pairs(const struct dwarf_unit *unit, struct cursor list, address_ranges *ranges)
{
	u8 size = unit->format.address_size;
	u64 base = unit->base_address, sets_base = size == sizeof(u32) ? UINT32_MAX : UINT64_MAX;

	for (;;) {
		u64 start = cursor__sized_number(&list, size);
		u64 end = cursor__sized_number(&list, size);

		if (!start && !end)
			return;
		if (start == sets_base)
			base = end;
		else
			add_range(ranges, base, start, end);
	}
}

static u64 take_address(const struct dwarf_unit *unit, struct cursor *list, bool is_indexed)
{
	return is_indexed ? indexed_address(unit, cursor__uleb128(list))
			  : cursor__sized_number(list, unit->format.address_size);
}

static void add_list(const struct dwarf_unit *unit, struct cursor list, address_ranges *ranges)
{
	u64 base = unit->base_address, start;
	bool is_discarded = false;

	for (;;) {
		u8 kind = cursor__u8(&list);

		switch (kind) {
		case DW_RLE_base_address:
		case DW_RLE_base_addressx:
			base = take_address(unit, &list, kind == DW_RLE_base_addressx);
			is_discarded = !base;
			break;
		case DW_RLE_offset_pair: {
			start = cursor__uleb128(&list);

			u64 end = cursor__uleb128(&list);

			if (!is_discarded)
				add_range(ranges, base, start, end);
			break;
		}
		case DW_RLE_start_end:
		case DW_RLE_startx_endx:
			start = take_address(unit, &list, kind == DW_RLE_startx_endx);
			add_range(ranges, 0, start,
				  take_address(unit, &list, kind == DW_RLE_startx_endx));
			break;
		case DW_RLE_start_length:
		case DW_RLE_startx_length:
			start = take_address(unit, &list, kind == DW_RLE_startx_length);
			add_range(ranges, 0, start, start + cursor__uleb128(&list));
			break;
		default:
			return;
		}
	}
}

void dwarf_unit__add_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			    address_ranges *ranges)
{
	const struct form_value *list = dwarf_entry__value(entry, ATTRIBUTE_RANGES);
	const struct form_value *high = dwarf_entry__value(entry, ATTRIBUTE_HIGH_PC);

	if (high) {
		u64 start = dwarf_unit__address(unit, dwarf_entry__value(entry, ATTRIBUTE_LOW_PC));

		/* What is no address is a length. */
		add_range(ranges, 0, start,
			  dwarf_unit__address(unit, high) ?: start + high->number);
	} else if (list && list->form == DW_FORM_rnglistx) {
		u64 offset =
			table_item(unit->range_offsets, list->number, unit->format.offset_size);

		add_list(unit, cursor__from(unit->range_offsets, offset), ranges);
	} else if (list && unit->format.version >= 5) {
		add_list(unit, cursor__from(unit->ranges, list->number), ranges);
	} else if (list) {
		add_pairs(unit, cursor__from(unit->ranges, list->number), ranges);
	}
}
