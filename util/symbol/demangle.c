// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

const char *demangle(const char *raw_name, struct arena *strings)
{
	/* Types are not demangled, or a C function called "t" would become "unsigned short". */
	if (raw_name[0] != '_' || (raw_name[1] != 'Z' && raw_name[1] != 'R'))
		return raw_name;

	const char *suffix = strchrnul(raw_name, '@');
	const char *mangled =
		*suffix ? arena__copy(strings, raw_name, (size_t)(suffix - raw_name)) : raw_name;
	char *plain = cplus_demangle(mangled, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	const char *name = plain ? arena__printf(strings, "%s%s", plain, suffix) : raw_name;

	free(plain);
	return name;
}
