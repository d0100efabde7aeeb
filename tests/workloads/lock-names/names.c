// SPDX-License-Identifier: GPL-2.0-only
/* Ways to reach a lock. It is compiled and never run; it needs no libc, so that it cross-compiles.
 */
typedef union {
	char bytes[40];
	long align;
} pthread_mutex_t;

typedef union {
	char bytes[48];
	long align;
} pthread_cond_t;

#define KEPT __attribute__((noinline, used))

int pthread_mutex_lock(pthread_mutex_t *mutex);
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);

struct journal {
	long bytes;
	pthread_mutex_t mutex;
};

struct conn {
	struct conn *next;
	struct journal *journal;
	pthread_mutex_t lock, other;
	pthread_mutex_t *shared;
	pthread_cond_t ready;
};

struct bucket {
	long count, sum;
	pthread_mutex_t mutex;
};

struct table {
	long size;
	struct bucket *grown;
	struct bucket buckets[16];
};

struct journal cache, shards[4][3], *journal;
pthread_mutex_t *item_locks;
volatile int taken;

struct {
	int bits : 3;
	union {
		long word;
		struct {
			pthread_mutex_t inner;
		};
	};
} nested;

#define TAKE(lock) (taken = pthread_mutex_lock(lock))

KEPT void by_global(void)
{
	TAKE(&journal->mutex);
}
KEPT void by_parameter(struct conn *conn)
{
	TAKE(&conn->lock);
}
KEPT void by_chain(struct conn *conn)
{
	TAKE(&conn->next->journal->mutex);
}
KEPT void by_index(struct table *table, unsigned int h)
{
	TAKE(&table->buckets[h % 16].mutex);
}
KEPT void by_grown(struct table *table, long h)
{
	TAKE(&table->grown[h].mutex);
}
KEPT void by_bare_array(long h)
{
	TAKE(&item_locks[h]);
}
KEPT void by_member_pointer(struct conn *conn)
{
	TAKE(conn->shared);
}
KEPT void by_bare(pthread_mutex_t *mutex)
{
	TAKE(mutex);
}
KEPT void by_either(struct conn *conn, int which)
{
	TAKE(which ? &conn->lock : &conn->other);
}
KEPT void by_bytes(struct conn *conn, long n)
{
	TAKE((void *)((char *)&conn->lock + n));
}
KEPT static struct conn *find(void)
{
	return (struct conn *)(long)taken;
}
KEPT void by_result(void)
{
	TAKE(&find()->other);
}

KEPT void by_condition(struct conn *conn)
{
	taken = pthread_cond_wait(&conn->ready, &conn->lock);
}

KEPT void by_cast(void *argument)
{
	struct conn *conn = argument;

	TAKE(&conn->other);
	conn->next = conn;
}

KEPT void by_loop(struct conn *conn)
{
	for (; conn; conn = conn->next)
		TAKE(&conn->lock);
}

KEPT void by_local_static(void)
{
	static struct journal once;

	TAKE(&once.mutex);
}
