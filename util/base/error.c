// SPDX-License-Identifier: GPL-2.0-only
#include "base/error.h"

#include <string.h>

#include "base/alloc.h"

struct error *error__raise(const char *file, int line, bool is_usage, int errnum,
			   const char *format, ...)
{
	struct error *error = xmalloc(sizeof(*error));
	va_list values;

	va_start(values, format);
	AUTO_FREE char *text = xvasprintf(format, values);
	va_end(values);

	*error = (struct error){
		.message = errnum ? xasprintf("%s: %s", text, strerror(errnum)) : MOVE(text),
		.is_usage = is_usage,
		.errnum = errnum,
		.file = file,
		.line = line,
	};
	return error;
}

void error__free(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error);
}

struct error *error__wrap(struct error *error, const char *format, ...)
{
	va_list values;

	if (!error)
		return NULL;

	va_start(values, format);
	AUTO_FREE char *context = xvasprintf(format, values);
	va_end(values);

	char *message = xasprintf("%s: %s", context, error->message);

	free(error->message);
	error->message = message;
	return error;
}

struct error *error__first(struct error *earlier, struct error *later)
{
	if (!earlier)
		return later;
	error__free(later);
	return earlier;
}
