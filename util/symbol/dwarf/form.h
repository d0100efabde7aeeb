// SPDX-License-Identifier: GPL-2.0-only
/* Decodes the numbers of DWARF, and the forms in which it stores the value of an attribute. */
#pragma once

#include "base/cursor.h"

/* The sizes of some forms depend on these, which a unit's header gives. */
struct dwarf_format {
	u16 version;
	u8 address_size;
	u8 offset_size; /* 4 or 8 */
};

struct form_value {
	u16 form;
	u64 number;	 /* a constant, an address, an offset or an index */
	const u8 *bytes; /* of a string or a 16-byte constant that is stored in place; else NULL */
};

enum {
	FORM_SIZE_VARIES = -1
};

static inline u64 cursor__leb128(struct cursor *bytes, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = cursor__u8(bytes);
		value |= shift < 64 ? (byte & 0x7fULL) << shift : 0;
		shift = MIN(shift + 7, 64);
	} while (unlikely(byte & 0x80));
	return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static inline u64 cursor__uleb128(struct cursor *bytes)
{
	return cursor__leb128(bytes, false);
}

/* Takes an unsigned number of @size bytes. One of more than 8 is skipped, and counts as 0. */
u64 cursor__sized_number(struct cursor *bytes, size_t size);

/* Takes the length with which a unit or a line program starts, which also tells @offset_size. */
u64 cursor__initial_length(struct cursor *bytes, u8 *offset_size);

/* The unit or the line program that @bytes start with, with its length. */
struct cursor cursor__first_unit(struct cursor bytes);

/* The rest of @section from @offset on. It is overrun if that lies outside. */
static inline struct cursor cursor__from(struct cursor section, u64 offset)
{
	cursor__bytes(&section, offset);
	return section;
}

/* The number of bytes that every value of @form has, or FORM_SIZE_VARIES. */
int form__size(u64 form, struct dwarf_format format);

/* A form that we don't know has an unknown size, and so overruns the cursor. */
struct form_value form__take(struct cursor *bytes, u64 form, struct dwarf_format format);
