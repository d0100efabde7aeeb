// SPDX-License-Identifier: GPL-2.0-only
/* Pages stand in a queue and in a cache. The cache keeps its reference to what it evicts. */
#include <refcnt.h>
#include <stdlib.h>
#include <sys/queue.h>

struct page {
	refcnt_t ref;
	int number;
	TAILQ_ENTRY(page) link;
};

TAILQ_HEAD(queue, page);

struct cache {
	struct page *slots[8];
};

static struct page *page_alloc(int number)
{
	struct page *p = calloc(1, sizeof(*p));

	refcnt__init_as(p, ref, 1, "page");
	p->number = number;
	return p;
}

static void page_unref(struct page *p)
{
	if (refcnt__put(p, ref)) {
		refcnt__exit(p, ref);
		free(p);
	}
}

static void queue_push(struct queue *queue, struct page *p)
{
	refcnt__get(p, ref);
	TAILQ_INSERT_TAIL(queue, p, link);
}

static void queue_drain(struct queue *queue)
{
	struct page *p;

	while ((p = TAILQ_FIRST(queue))) {
		TAILQ_REMOVE(queue, p, link);
		page_unref(p);
	}
}

static void cache_insert(struct cache *cache, struct page *p)
{
	refcnt__get(p, ref); /* CULPRIT cache_insert */
	cache->slots[p->number % 8] = p;
}

static void cache_clear(struct cache *cache)
{
	for (int i = 0; i < 8; i++) {
		if (cache->slots[i])
			page_unref(cache->slots[i]);
	}
}

int main(void)
{
	struct queue dirty = TAILQ_HEAD_INITIALIZER(dirty);
	struct cache cache = { 0 };

	for (int number = 0; number < 12; number++) {
		struct page *p = page_alloc(number);

		cache_insert(&cache, p);
		queue_push(&dirty, p);
		page_unref(p);
	}
	queue_drain(&dirty);
	cache_clear(&cache);
	return 0;
}
