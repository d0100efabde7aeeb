// SPDX-License-Identifier: GPL-2.0-only
#include "base/strbuf.h"

#include <stdio.h>
#include <string.h>

void strbuf__exit(struct strbuf *buffer)
{
	free(buffer->bytes);
	*buffer = (struct strbuf){ 0 };
}

void strbuf__repeat(struct strbuf *buffer, char byte, size_t count)
{
	memset(strbuf__extend(buffer, count), byte, count);
}

void strbuf__vprintf(struct strbuf *buffer, const char *format, va_list values)
{
	char *end = strbuf__extend(buffer, 0);
	size_t room = buffer->capacity - buffer->length;
	va_list again;

	va_copy(again, values);
	int length = vsnprintf(end, room, format, values);

	if (length < 0)
		out_of_memory();
	end = strbuf__extend(buffer, (size_t)length);
	if ((size_t)length >= room)
		vsnprintf(end, (size_t)length + 1, format, again);
	va_end(again);
}

void strbuf__printf(struct strbuf *buffer, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	strbuf__vprintf(buffer, format, values);
	va_end(values);
}
