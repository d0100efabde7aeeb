// SPDX-License-Identifier: GPL-2.0-only
/* The function and the source line of each code address that a report shows, looked up once. */
#pragma once

#include "base/map.h"
#include "session/resolver.h"
#include "session/session.h"

struct c2c_name {
	const char *dso;
	const char *function; /* NULL if unknown */
	const char *file;     /* likewise */
	u64 line;	      /* CELL_ABSENT if unknown */

	/* As the text shows them: an address stands in for what is unknown. */
	const char *symbol; /* "[.] main", or "[k] schedule" */
	const char *source; /* "main.c:12" */
};

DEFINE_MAP(c2c_name_map, struct location, struct c2c_name);

/* All zeros is empty. */
struct c2c_names {
	struct c2c_name_map by_location;
	struct arena arena;
	bool no_source; /* lines are not looked up */
};

void c2c_names__exit(struct c2c_names *names);

/* Warns, in the session's notes, of a binary that can't be read. */
struct c2c_name c2c_names__at(struct c2c_names *names, const struct session *session,
			      struct location location);
