// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reference counts, for an object with a `refcnt_t` member and several owners.
 *
 *   refcnt__init(obj, member, n)              starts the count at n
 *   refcnt__init_as(obj, member, n, "class")  the same, naming the object's class
 *   refcnt__get(obj, member)                  by one who holds a reference already
 *   refcnt__put(obj, member)                  true for the last owner, who then sees every write
 *                                             of the others, and must release the object
 *   refcnt__exit(obj, member)                 just before the object is freed
 */
#pragma once

typedef struct {
	int count;
} refcnt_t;

#define refcnt__init(obj, member, n) refcnt__init_as(obj, member, n, #obj)
#define refcnt__init_as(obj, member, n, class_name) ((void)((obj)->member.count = (n)))
#define refcnt__get(obj, member) \
	((void)__atomic_fetch_add(&(obj)->member.count, 1, __ATOMIC_RELAXED))
#define refcnt__put(obj, member) \
	(__atomic_sub_fetch(&(obj)->member.count, 1, __ATOMIC_ACQ_REL) == 0)
#define refcnt__exit(obj, member) ((void)&(obj)->member)
