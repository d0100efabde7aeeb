// SPDX-License-Identifier: GPL-2.0-only
/* One of four parents leaks, and with it the three children that it holds. */
#include <refcnt.h>
#include <stdlib.h>

struct child {
	refcnt_t refcnt;
};

struct parent {
	refcnt_t refcnt;
	struct child *children[3];
};

static struct child *child__new(void)
{
	struct child *child = malloc(sizeof(*child));

	refcnt__init(child, refcnt, 1);
	return child;
}

static void child__put(struct child *child)
{
	if (refcnt__put(child, refcnt)) {
		refcnt__exit(child, refcnt);
		free(child);
	}
}

static struct parent *parent__new(void)
{
	struct parent *parent = malloc(sizeof(*parent));

	refcnt__init(parent, refcnt, 1);
	for (int i = 0; i < 3; i++)
		parent->children[i] = child__new();
	return parent;
}

static struct parent *parent__get(struct parent *parent)
{
	refcnt__get(parent, refcnt);
	return parent;
}

static void parent__put(struct parent *parent)
{
	if (!refcnt__put(parent, refcnt))
		return;
	for (int i = 0; i < 3; i++)
		child__put(parent->children[i]);
	refcnt__exit(parent, refcnt);
	free(parent);
}

static int selections;

static void select_parent(struct parent *parent)
{
	selections += parent__get(parent) != NULL; /* CULPRIT select_parent */
}

int main(void)
{
	for (int i = 0; i < 4; i++) {
		struct parent *parent = parent__new();

		if (i == 2)
			select_parent(parent);
		parent__put(parent);
	}
	return !selections;
}
