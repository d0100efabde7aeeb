// SPDX-License-Identifier: GPL-2.0-only
#include "base/spelling.h"

#include <string.h>

bool spelling__is_within(const char *a, const char *b, int typos)
{
	for (; *a && *a == *b; a++)
		b++;
	if (!*a || !*b)
		return strlen(a) + strlen(b) <= (size_t)typos;
	if (!typos--)
		return false;
	return spelling__is_within(a + 1, b, typos) || spelling__is_within(a, b + 1, typos) ||
	       spelling__is_within(a + 1, b + 1, typos) ||
	       (a[0] == b[1] && a[1] == b[0] && spelling__is_within(a + 2, b + 2, typos));
}
