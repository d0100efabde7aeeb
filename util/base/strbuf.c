// SPDX-License-Identifier: GPL-2.0-only
#include "base/strbuf.h"

#include <stdio.h>
#include <string.h>

#include "base/vector.h"

void strbuf__exit(struct strbuf *buffer)
{
	free(buffer->bytes);
	*buffer = (struct strbuf){ 0 };
}

char *strbuf__extend(struct strbuf *buffer, size_t size)
{
	size_t start = buffer->length;

	buffer->length += size;
	buffer->bytes = vector__grow(buffer->bytes, &buffer->capacity, buffer->length + 1, 1);
	buffer->bytes[buffer->length] = '\0';
	return buffer->bytes + start;
}

void strbuf__add(struct strbuf *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(strbuf__extend(buffer, size), bytes, size);
}

void strbuf__puts(struct strbuf *buffer, const char *text)
{
	strbuf__add(buffer, text, strlen(text));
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

void strbuf__truncate(struct strbuf *buffer, size_t length)
{
	if (length >= buffer->length)
		return;
	buffer->length = length;
	buffer->bytes[length] = '\0';
}
