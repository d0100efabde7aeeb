// SPDX-License-Identifier: GPL-2.0-only
/* Uses a counter as libraries do in their destructors, and wrongly. Tracing must print the same. */
#include <refcnt.h>
#include <stdio.h>

struct node {
	refcnt_t refcnt;
};

static void put(struct node *node)
{
	int is_last = refcnt__put(node, refcnt);

	printf("last=%d count=%d\n", is_last, node->refcnt.count);
}

int main(void)
{
	struct node storage, *node = &storage;

	refcnt__init(node, refcnt, 1);
	put(node);
	for (int round = 0; round < 3; round++) {
		refcnt__get(node, refcnt);
		put(node);
	}
	put(node);

	refcnt__init(node, refcnt, 2);
	refcnt__exit(node, refcnt);
	put(node);
	put(node);
	return 0;
}
