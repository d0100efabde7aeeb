// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hides the kernel's addresses from a page. Pages are passed around, and any one address tells an
 * attacker where the kernel lies until the machine reboots.
 *
 * An address such as 0xffff8d49a7c305c8 becomes "kernel1+0x5c8". Kernel pages are numbered in the
 * order in which they come, so equal addresses stay equal and different ones different. The offset
 * within a page is no secret. All zeros has seen no address.
 */
#pragma once

#include "base/map.h"
#include "base/strbuf.h"

DEFINE_MAP(kernel_pages, u64, bool);

struct address_mask {
	struct kernel_pages pages;
};

static inline void address_mask__exit(struct address_mask *mask)
{
	kernel_pages__exit(&mask->pages);
}

/* In a 64-bit kernel. The very highest numbers are small negative ones, and no addresses. */
static inline bool is_kernel_address(u64 number)
{
	return number >> 60 == 0xf && number < (u64) - (1 << 23);
}

/* Appends @text, with each kernel address in it replaced, whether or not it starts with "0x". */
void address_mask__add(struct address_mask *mask, struct strbuf *out, const char *text);
