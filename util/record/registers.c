// SPDX-License-Identifier: GPL-2.0-only
#include "record/registers.h"

#include <string.h>

#include "base/str.h"
#include "base/strbuf.h"

u64 registers__all(void)
{
	const struct architecture *host = architecture__host();
	u64 mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(host->perf_names); i++)
		mask |= (u64)(host->perf_names[i] != NULL) << i;
	return mask;
}

u64 registers__sp_and_pc(void)
{
	const struct architecture *host = architecture__host();

	return 1ULL << registers__stack_pointer() |
	       1ULL << host->perf_numbers[host->program_counter];
}

u64 registers__for_unwinding(void)
{
	const struct architecture *host = architecture__host();

	return 1ULL << host->perf_numbers[host->frame_pointer] | registers__sp_and_pc();
}

static struct error *add_register(const char *name, u64 *mask)
{
	const char *const *names = architecture__host()->perf_names;
	AUTO_STRBUF known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(architecture__host()->perf_names); i++) {
		if (!names[i])
			continue;
		if (!strcasecmp(names[i], name)) {
			*mask |= 1ULL << i;
			return NULL;
		}
		strbuf__printf(&known, " %s", names[i]);
	}
	if (!strcmp(name, "?"))
		return error__usage("available registers:%s", strbuf__text(&known));
	return error__usage("'%s' is none of the registers%s", name, strbuf__text(&known));
}

struct error *registers__parse(const char *list, u64 *mask)
{
	str__for_each_piece(name, list, ",")
		TRY(add_register(name, mask));
	return NULL;
}
