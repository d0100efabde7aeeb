// SPDX-License-Identifier: GPL-2.0-only
#include "names/payload/print_bounds.h"

#include <stdlib.h>
#include <string.h>

#include "base/str.h"

enum {
	MOST_WIDTH_DIGITS = 3
};

static bool is_operation(const struct tep_print_arg *arg, const char *sign)
{
	return arg->type == TEP_PRINT_OP && arg->op.op && !strcmp(arg->op.op, sign);
}

/* It can't exceed 16 bits, for which the padded buffer has room. */
static bool is_small(const struct tep_print_arg *arg)
{
	if (!arg)
		return false;
	if (arg->type == TEP_PRINT_ATOM)
		return strtoull(arg->atom.atom, NULL, 0) <= UINT16_MAX;
	if (arg->type == TEP_PRINT_FIELD)
		return arg->field.field && (u32)arg->field.field->size <= sizeof(u16);
	if (is_operation(arg, "/"))
		return is_small(arg->op.left);
	return arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN;
}

static bool is_divisor(const struct tep_print_arg *arg)
{
	return arg && arg->type == TEP_PRINT_ATOM && strtoull(arg->atom.atom, NULL, 0);
}

static bool has_safe_operand(const struct tep_print_arg *operation)
{
	if (is_operation(operation, "/") || is_operation(operation, "%"))
		return is_divisor(operation->op.right);
	return !is_operation(operation, "[") || is_small(operation->op.right);
}

static bool is_bounded(const struct tep_print_arg *arg)
{
	switch (arg ? arg->type : TEP_PRINT_NULL) {
	case TEP_PRINT_FLAGS:
		return is_bounded(arg->flags.field);
	case TEP_PRINT_SYMBOL:
		return is_bounded(arg->symbol.field);
	case TEP_PRINT_TYPE:
		return is_bounded(arg->typecast.item);
	case TEP_PRINT_HEX:
	case TEP_PRINT_HEX_STR:
		return is_small(arg->hex.size) && is_bounded(arg->hex.size);
	case TEP_PRINT_INT_ARRAY:
		return is_small(arg->int_array.count) && is_bounded(arg->int_array.count) &&
		       is_bounded(arg->int_array.el_size);
	case TEP_PRINT_OP:
		return has_safe_operand(arg) && is_bounded(arg->op.left) &&
		       is_bounded(arg->op.right);
	case TEP_PRINT_CPUMASK:
		return false; /* only a whole argument is checked against each payload */
	default:
		return true;
	}
}

/* @conversion follows a %. A star is harmless only where it limits a string or a buffer. */
static bool is_narrow(const char *conversion)
{
	size_t length = strspn(conversion, "0123456789#+-.* hlLzZ"), digits = 0;
	const char *star = memchr(conversion, '*', length);

	for (size_t i = 0; i < length && digits <= MOST_WIDTH_DIGITS; i++)
		digits = strchr("0123456789", conversion[i]) ? digits + 1 : 0;
	if (digits > MOST_WIDTH_DIGITS)
		return false;
	return !star || str__starts_with(star - 1, ".*s") || str__starts_with(star, "*ph");
}

bool print_format__is_bounded(const struct tep_print_fmt *format)
{
	for (const char *at = format->format; at && (at = strchr(at, '%'));)
		if (!is_narrow(++at))
			return false;
	for (const struct tep_print_arg *arg = format->args; arg; arg = arg->next)
		if (arg->type != TEP_PRINT_CPUMASK && !is_bounded(arg))
			return false;
	return true;
}

static bool mask_has_content(struct tep_event *event, const char *name, const u8 *payload,
			     size_t size)
{
	const struct tep_format_field *field = tep_find_any_field(event, name);

	if (!field || field->size != sizeof(u32) || (u32)field->offset + sizeof(u32) > size)
		return false;

	u64 location = tep_read_number(event->tep, payload + field->offset, sizeof(u32));
	u64 start = location & UINT16_MAX, length = location >> 16;

	if (field->flags & TEP_FIELD_IS_RELATIVE)
		start += (u32)field->offset + sizeof(u32);
	return length && start + length <= size;
}

bool print_format__takes(struct tep_event *event, const u8 *payload, size_t size)
{
	for (const struct tep_print_arg *arg = event->print_fmt.args; arg; arg = arg->next)
		if (arg->type == TEP_PRINT_CPUMASK &&
		    !mask_has_content(event, arg->bitmask.bitmask, payload, size))
			return false;
	return true;
}
