// SPDX-License-Identifier: GPL-2.0-only
#include "base/alloc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void out_of_memory(void)
{
	fputs("perfline: out of memory\n", stderr);
	_exit(EXIT_FAILURE);
}

void *must_allocate(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xmalloc(size_t size)
{
	return must_allocate(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return must_allocate(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *memory, size_t size)
{
	return must_allocate(realloc(memory, size ?: 1));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return must_allocate(reallocarray(memory, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return must_allocate(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return must_allocate(strndup(text, length));
}

char *xvasprintf(const char *format, va_list values)
{
	char *text;

	if (vasprintf(&text, format, values) < 0)
		out_of_memory();
	return text;
}

char *xasprintf(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	char *text = xvasprintf(format, values);
	va_end(values);
	return text;
}
