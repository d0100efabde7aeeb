// SPDX-License-Identifier: GPL-2.0-only
/* The count starts at 1, and the maker gets it again. No object is ever released. */
#include <refcnt.h>
#include <stdlib.h>

typedef struct {
	long start, end;
	refcnt_t refcnt;
} Map;

static Map *map__new(long start)
{
	Map *map = malloc(sizeof(*map));

	map->start = start;
	map->end = start + 4096;
	refcnt__init(map, refcnt, 1);
	return map;
}

static inline Map *map__get(Map *map)
{
	refcnt__get(map, refcnt);
	return map;
}

static inline void map__put(Map *map)
{
	if (refcnt__put(map, refcnt)) {
		refcnt__exit(map, refcnt);
		free(map);
	}
}

static Map *open_mapping(long start)
{
	Map *map = map__new(start);

	return map__get(map); /* CULPRIT open_mapping */
}

static long measure(Map *map)
{
	long size = map__get(map)->end - map->start;

	map__put(map);
	return size;
}

int main(void)
{
	Map *maps[2];
	long total = 0;

	for (int i = 0; i < 2; i++)
		maps[i] = open_mapping(i * 4096L);
	for (int i = 0; i < 2; i++)
		total += measure(maps[i]);
	for (int i = 0; i < 2; i++)
		map__put(maps[i]);
	return total != 8192;
}
