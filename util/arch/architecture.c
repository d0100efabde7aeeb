// SPDX-License-Identifier: GPL-2.0-only
#include "arch/architecture.h"

static const struct {
	const char *name; /* as uname gives it */
	const struct architecture *narrow, *wide;
} known[] = {
	{ "x86_64", &architecture__x86_32, &architecture__x86_64 },
	{ "i386", &architecture__x86_32, NULL },
	{ "i586", &architecture__x86_32, NULL },
	{ "i686", &architecture__x86_32, NULL },
	{ "aarch64", NULL, &architecture__arm64 },
	{ "arm64", NULL, &architecture__arm64 },
};

const struct architecture *architecture__of_machine(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		const struct architecture *architecture = known[i].wide ?: known[i].narrow;

		if (architecture->machine == machine)
			return architecture;
	}
	return NULL;
}

const struct architecture *architecture__named(const char *name, bool is_64_bit)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(known); i++) {
		if (!strcmp(name, known[i].name))
			return is_64_bit ? known[i].wide : known[i].narrow;
	}
	return NULL;
}

const char *architecture__blocking_call(const struct architecture *architecture, u64 number)
{
	const struct numbered_call *call = architecture->blocking_calls;

	while (call->name && call->number != number)
		call++;
	return call->name;
}
