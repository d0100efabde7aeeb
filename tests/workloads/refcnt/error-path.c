// SPDX-License-Identifier: GPL-2.0-only
/* A put is missed on an error path. Gets and puts go through exported wrappers. */
#include <refcnt.h>
#include <stdlib.h>

struct dso {
	refcnt_t refcnt;
	int size;
	int symbols;
};

struct dso *dso__new(int size)
{
	struct dso *dso = calloc(1, sizeof(*dso));

	dso->size = size;
	refcnt__init(dso, refcnt, 1);
	return dso;
}

struct dso *dso__get(struct dso *dso)
{
	if (dso)
		refcnt__get(dso, refcnt);
	return dso;
}

void dso__put(struct dso *dso)
{
	if (dso && refcnt__put(dso, refcnt)) {
		refcnt__exit(dso, refcnt);
		free(dso);
	}
}

static int read_header(struct dso *dso)
{
	int size = dso__get(dso)->size;

	dso__put(dso);
	return size;
}

static int load_symbols(struct dso *dso)
{
	dso__get(dso); /* CULPRIT load_symbols */
	if (read_header(dso) % 4 == 3)
		return -1;
	dso->symbols = dso->size / 2;
	dso__put(dso);
	return 0;
}

int main(void)
{
	int failures = 0;

	for (int size = 0; size < 12; size++) {
		struct dso *dso = dso__new(size);

		if (load_symbols(dso) < 0)
			failures++;
		read_header(dso);
		dso__put(dso);
	}
	return failures != 3;
}
