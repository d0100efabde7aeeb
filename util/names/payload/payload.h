// SPDX-License-Identifier: GPL-2.0-only
/*
 * Formats the payloads of tracepoints. It uses the event's print format, or NAME=VALUE
 * pairs where that can't be used. The text of each distinct payload is cached.
 */
#pragma once

#include "base/text_cache.h"
#include "session/resolver.h"
#include "session/session.h"

/* What the printers of one scan share. */
struct payload_formats {
	const struct session *session;
	pthread_mutex_t *lock; /* over the dsos, and libtraceevent's parser */
	struct payload_format *by_event;
};

void payload_formats__init(struct payload_formats *formats, const struct session *session,
			   pthread_mutex_t *lock);
void payload_formats__exit(struct payload_formats *formats);

/* Tries the print format of @evsel, before the scan, and warns if it can't be used. */
void payload_formats__prepare(struct payload_formats *formats, const struct evsel *evsel);

/* One for each worker, whose @resolver it borrows. It caches about @budget bytes. */
struct payload_printer *payload_printer__new(const struct payload_formats *formats,
					     struct resolver *resolver, size_t budget);
void payload_printer__delete(struct payload_printer *printer);

void payload_printer__add(struct payload_printer *printer, const struct sample *sample,
			  struct strbuf *out);

/* Appends one field, as it stands after "NAME=" in the sample's @text, or else plainly. */
void payload_printer__add_field(const struct payload_printer *printer, const struct sample *sample,
				const char *text, const char *name, struct strbuf *out);
