// SPDX-License-Identifier: GPL-2.0-only
#include "record/registers.h"

#include <string.h>

#include "base/str.h"
#include "base/strbuf.h"

/* By perf's number. The kernel refuses to sample those that are left out. */
/* clang-format off */
static const char *const names[] = {
#if defined(__x86_64__)
	"ax", "bx", "cx", "dx", "si", "di", "bp", "sp", "ip", "flags", "cs", "ss",
	[16] = "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
#elif defined(__aarch64__)
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
	"x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",
	"x28", "x29", "lr", "sp", "pc",
#else
#error "perfline runs on x86-64 and arm64"
#endif
};
/* clang-format on */

u64 registers__all(void)
{
	u64 mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		mask |= (u64)(names[i] != NULL) << i;
	return mask;
}

static struct error *add_register(const char *name, u64 *mask)
{
	AUTO_STRBUF known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!names[i])
			continue;
		if (!strcasecmp(names[i], name)) {
			*mask |= 1ULL << i;
			return NULL;
		}
		strbuf__printf(&known, " %s", names[i]);
	}
	return error__usage("'%s' is none of the registers%s", name, strbuf__text(&known));
}

struct error *registers__parse(const char *list, u64 *mask)
{
	str__for_each_piece(name, list, ",")
		TRY(add_register(name, mask));
	return NULL;
}
