// SPDX-License-Identifier: GPL-2.0-only
#include "c2c/options.h"

#include <string.h>

#include "base/str.h"

const struct c2c_ranking c2c_rankings[C2C_DISPLAYS] = {
	[C2C_DISPLAY_TOTAL] = { "tot", "Total HITMs", C2C_HITM, C2C_HITM },
	[C2C_DISPLAY_LOCAL] = { "lcl", "Local HITMs", C2C_LOCAL_HITM, C2C_REMOTE_HITM },
	[C2C_DISPLAY_REMOTE] = { "rmt", "Remote HITMs", C2C_REMOTE_HITM, C2C_LOCAL_HITM },
	[C2C_DISPLAY_PEER] = { "peer", "Peer Snoop", C2C_PEER, C2C_PEER },
};

/* By the bits of enum c2c_grouping. */
static const char *const grouping_names[] = { "offset", "pid", "tid", "iaddr", "dso" };

struct error *c2c_display__parse(void *display, const char *text)
{
	for (enum c2c_display each = C2C_DISPLAY_TOTAL; each < C2C_DISPLAYS; each++) {
		if (!strcmp(text, c2c_rankings[each].name)) {
			*(enum c2c_display *)display = each;
			return NULL;
		}
	}
	return error__usage("can't rank lines by '%s'; choose tot, lcl, rmt or peer", text);
}

static unsigned int grouping_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(grouping_names); i++) {
		if (!strcmp(name, grouping_names[i]))
			return 1U << i;
	}
	return 0;
}

struct error *c2c_grouping__parse(void *grouping, const char *text)
{
	unsigned int all = C2C_BY_OFFSET;

	str__for_each_piece(word, text, ",") {
		if (!grouping_named(word))
			return error__usage(
				"can't group by '%s'; choose among pid, tid, iaddr and dso", word);
		all |= grouping_named(word);
	}
	*(unsigned int *)grouping = all;
	return NULL;
}

void c2c_grouping__describe(unsigned int grouping, struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(grouping_names); i++) {
		if (grouping & 1U << i)
			strbuf__printf(out, "%s%s", i ? "," : "", grouping_names[i]);
	}
}
