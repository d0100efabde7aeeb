// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/dwarf/form.h"

#include <dwarf.h>
#include <endian.h>

u64 cursor__sized_number(struct cursor *bytes, size_t size)
{
	switch (size) {
	case sizeof(u8):
		return cursor__u8(bytes);
	case sizeof(u16):
		return cursor__u16(bytes);
	case sizeof(u32):
		return cursor__u32(bytes);
	case sizeof(u64):
		return cursor__u64(bytes);
	case 3: {
		u64 first = cursor__u8(bytes), rest = cursor__u16(bytes);
		bool is_big_endian = bytes->swapped != (BYTE_ORDER == BIG_ENDIAN);

		return is_big_endian ? first << 16 | rest : rest << 8 | first;
	}
	default:
		cursor__bytes(bytes, size);
		return 0;
	}
}

u64 cursor__initial_length(struct cursor *bytes, u8 *offset_size)
{
	u32 length = cursor__u32(bytes);

	*offset_size = length == DWARF3_LENGTH_64_BIT ? sizeof(u64) : sizeof(u32);
	return length == DWARF3_LENGTH_64_BIT ? cursor__u64(bytes) : length;
}

struct cursor cursor__first_unit(struct cursor bytes)
{
	struct cursor rest = bytes;
	u8 offset_size;

	cursor__bytes(&rest, cursor__initial_length(&rest, &offset_size));
	bytes.end = rest.at;
	return bytes;
}

int form__size(u64 form, struct dwarf_format format)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return format.address_size;
	case DW_FORM_ref_addr:
		return format.version <= 2 ? format.address_size : format.offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return format.offset_size;
	default:
		return FORM_SIZE_VARIES;
	}
}

static u64 block_size(struct cursor *bytes, u64 form)
{
	switch (form) {
	case DW_FORM_block1:
		return cursor__u8(bytes);
	case DW_FORM_block2:
		return cursor__u16(bytes);
	case DW_FORM_block4:
		return cursor__u32(bytes);
	case DW_FORM_block:
	case DW_FORM_exprloc:
		return cursor__uleb128(bytes);
	default:
		return UINT64_MAX;
	}
}

struct form_value form__take(struct cursor *bytes, u64 form, struct dwarf_format format)
{
	if (unlikely(form == DW_FORM_indirect))
		form = cursor__uleb128(bytes);

	struct form_value value = { .form = (u16)form };
	int size = form__size(form, format);

	switch (form) {
	case DW_FORM_flag_present:
		value.number = true;
		break;
	case DW_FORM_data16:
		value.bytes = cursor__bytes(bytes, (size_t)size);
		break;
	case DW_FORM_string:
		value.bytes = (const u8 *)cursor__string(bytes);
		break;
	case DW_FORM_sdata:
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = cursor__leb128(bytes, form == DW_FORM_sdata);
		break;
	default:
		if (size == FORM_SIZE_VARIES)
			cursor__bytes(bytes, block_size(bytes, form));
		else
			value.number = cursor__sized_number(bytes, (size_t)size);
	}
	return value;
}
