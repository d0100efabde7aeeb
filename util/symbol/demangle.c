// SPDX-License-Identifier: GPL-2.0-only
#include "symbol/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

#include "base/str.h"

/* Types are not demangled, or a C function called "t" would become "unsigned short". */
bool is_mangled(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

const char *demangle(const char *raw_name, struct arena *strings)
{
	if (!is_mangled(raw_name))
		return raw_name;

	const char *suffix = strchrnul(raw_name, '@');
	const char *mangled =
		*suffix ? arena__copy(strings, raw_name, (size_t)(suffix - raw_name)) : raw_name;
	char *plain = cplus_demangle(mangled, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	const char *name = plain ? arena__printf(strings, "%s%s", plain, suffix) : raw_name;

	free(plain);
	return name;
}

/* In Go, Java and a runtime's perf map, a dot is part of the name. */
static size_t length_without_suffix(const char *name)
{
	static const char *const suffixes[] = { ".[0-9]",    ".[0-9][0-9]",  ".[0-9][0-9][0-9]*",
						".part.*",   ".cold",	     ".cold.*",
						".isra.*",   ".constprop*",  ".lto_priv*",
						".llvm.*",   ".localalias*", ".__uniq.*",
						".__part.*", "._omp_*",	     ".specialized*",
						"@*",	     "(*)" };
	size_t length = strcspn(name, ".@(");

	while (name[length] && !STR_MATCHES_ANY(suffixes, name + length))
		length += 1 + strcspn(name + length + 1, ".@(");
	return length;
}

const char *demangle_briefly(const char *raw_name, struct interner *names)
{
	AUTO_FREE char *plain = is_mangled(raw_name) ? cplus_demangle(raw_name, DMGL_AUTO) : NULL;

	if (plain)
		return interner__string(names, plain);
	return interner__add(names, raw_name, length_without_suffix(raw_name))->bytes;
}

bool is_symbol_version(const char *suffix)
{
	return suffix[0] == '@' && strcmp(suffix, "@plt") != 0;
}

bool symbol_name__is_listed(const char *list, const char *name)
{
	size_t length = strcspn(name, "@");
	AUTO_FREE char *bare = is_symbol_version(name + length) ? xstrndup(name, length) : NULL;

	return str__is_listed(list, name) || (bare && str__is_listed(list, bare));
}
