// SPDX-License-Identifier: GPL-2.0-only
/* Data for c2c to name. Each function accesses one piece of it, beside the pointers on the way. */
struct cell {
	long hits, misses;
};

struct table {
	long count;
	struct cell cells[4];
	double *weights;
};

struct table tables[3];
long total;
struct {
	unsigned int busy : 8, ready : 8;
	unsigned int low : 4, high : 4;
} flags;

void by_member(struct cell *cell)
{
	cell->misses = 1;
}

void by_element(struct cell *cells, long i)
{
	cells[i].misses = 1;
}

void by_constant_index(struct table *table)
{
	table->cells[2].misses = 1;
}

void by_unknown_index(struct table *table, long i)
{
	table->cells[i].hits = 1;
}

void by_pointer(double *others, double *sums, long i)
{
	(void)others;
	sums[i + 1] = 0;
}

void by_kept_pointer(struct table *table, long i)
{
	table->weights[i] = 0;
}

void past_the_end(struct cell *header)
{
	*(long *)(header + 1) = 1;
}

void untyped(void *bytes)
{
	*(long *)bytes = 1;
}
