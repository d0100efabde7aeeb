// SPDX-License-Identifier: GPL-2.0-only
/*
 * Identifies the memory behind a virtual address, so that accesses of different processes can be
 * compared. Equal addresses in two processes are different memory, unless they are the kernel's.
 * Different addresses are the same memory if both map the same byte of a shared object.
 */
#pragma once

#include "session/resolver.h"

/* Names a byte of memory, whoever reaches it. It has no padding, so it can be a key. */
struct c2c_memory {
	u64 inode;    /* of a shared object, or 0 */
	u64 owner;    /* that object's device; else the address space, or C2C_OWNER_KERNEL */
	u64 position; /* the offset in that object; else the address */
};

#define C2C_OWNER_KERNEL UINT64_MAX

/* @mapping is what @space had at @address, or NULL. */
static inline struct c2c_memory c2c_memory__at(const struct address_space *space,
					       const struct mapping *mapping, u64 address)
{
	if (mapping && mapping->is_shared && mapping->inode)
		return (struct c2c_memory){ mapping->inode, mapping->device,
					    address - mapping->start + mapping->offset };
	return (struct c2c_memory){ 0, address >> 63 ? C2C_OWNER_KERNEL : space->id, address };
}

static inline int c2c_memory__compare(const struct c2c_memory *a, const struct c2c_memory *b)
{
	return ORDER_BY(COMPARE(a->inode, b->inode), COMPARE(a->owner, b->owner),
			COMPARE(a->position, b->position));
}
