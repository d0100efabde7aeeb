// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the build ids, the load address and the modules of the running kernel. Whatever the kernel
 * hides from this user is unknown, zero or left out.
 */
#pragma once

#include "base/build_id.h"
#include "base/vector.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

struct build_id running_kernel__build_id(void);

/* @name is in brackets, as in "[ext4]". */
struct build_id running_kernel__module_id(const char *name);

/* The symbol that starts the kernel's text, and so shows where a boot has put it. */
struct kernel_anchor {
	const char *name;
	u64 address; /* 0 if it is hidden */
};

/* Reads @kallsyms only as far as the anchor. */
struct kernel_anchor kernel_anchor__read(const char *kallsyms);

struct loaded_module {
	char name[64]; /* "[ext4]" */
	u64 start, end;
};

typedef VECTOR(struct loaded_module) module_list;

/* Reads @path, which is as /proc/modules, into an empty list: ascending, and without overlaps. */
void module_list__read(module_list *modules, const char *path);
