// SPDX-License-Identifier: GPL-2.0-only
#include "record/event_modifiers.h"

#include <string.h>

#define MODIFIERS "ukhIGHpPSDe"
#define MISSING_MODIFIERS "WbR"

enum {
	MOST_PRECISE = 3
};

bool modifiers__are_known(const char *text)
{
	return !text[strspn(text, MODIFIERS MISSING_MODIFIERS)];
}

static struct error *check_modifiers(const char *letters)
{
	static const char *const missing[] = { "a weak group", "counting with BPF",
					       "retirement latency" };
	char odd = letters[strspn(letters, MODIFIERS)];

	if (!odd)
		return NULL;

	size_t index = strcspn(MISSING_MODIFIERS, (char[]){ odd, '\0' });

	if (index < ARRAY_SIZE(missing))
		return error__unsupported("the modifier '%c' (%s) is not supported", odd,
					  missing[index]);
	return error__usage("'%c' is not a modifier; they are the letters of '" MODIFIERS "'", odd);
}

struct error *event__apply_modifiers(struct event *event, const char *own, const char *of_group,
				     bool is_leader)
{
	struct perf_event_attr *attr = &event->attr;
	AUTO_FREE char *letters = xasprintf("%s%s", own, of_group);
	size_t precision = 0;

	TRY(check_modifiers(letters));
	for (const char *letter = letters; *letter; letter++)
		precision += *letter == 'p';
	if (precision > MOST_PRECISE)
		return error__usage("'ppp' is the highest precision");

	event->has_privilege = strpbrk(letters, "ukh");
	if (event->has_privilege) {
		attr->exclude_user = !strchr(letters, 'u');
		attr->exclude_kernel = !strchr(letters, 'k');
		attr->exclude_hv = !strchr(letters, 'h');
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	} else {
		/* This is upstream's rule, by which readers name an event from its attribute. */
		attr->exclude_guest = !*own || strpbrk(letters, "up");
	}
	event->wants_most_precise = strchr(letters, 'P');
	event->samples_by_leader = strchr(letters, 'S');
	attr->precise_ip = event->wants_most_precise ? MOST_PRECISE : precision & MOST_PRECISE;
	attr->exclude_idle = !!strchr(letters, 'I');
	attr->pinned = is_leader && strchr(letters, 'D');
	attr->exclusive = is_leader && strchr(letters, 'e');
	return NULL;
}
