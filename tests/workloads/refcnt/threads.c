// SPDX-License-Identifier: GPL-2.0-only
/* Eight threads share a connection, and one leaks it. With the argument "balanced", none does. */
#include <pthread.h>
#include <refcnt.h>
#include <stdlib.h>
#include <string.h>

enum { WORKERS = 8 };

struct connection {
	refcnt_t count;
	long sent;
};

struct worker {
	pthread_t thread;
	struct connection *connection;
	bool pings;
};

static struct connection *acquire(struct connection *connection)
{
	refcnt__get(connection, count);
	return connection;
}

static void release(struct connection *connection)
{
	if (refcnt__put(connection, count)) {
		refcnt__exit(connection, count);
		free(connection);
	}
}

static void send_request(struct connection *connection)
{
	acquire(connection);
	__atomic_fetch_add(&connection->sent, 2, __ATOMIC_RELAXED);
	release(connection);
}

static void send_ping(struct connection *connection)
{
	acquire(connection); /* CULPRIT send_ping */
	__atomic_fetch_add(&connection->sent, 1, __ATOMIC_RELAXED);
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	for (int i = 0; i < 5000; i++) {
		send_request(worker->connection);
		if (worker->pings && i == 1234)
			send_ping(worker->connection);
	}
	release(worker->connection);
	return NULL;
}

int main(int argc, char **argv)
{
	struct connection *connection = calloc(1, sizeof(*connection));
	struct worker workers[WORKERS];
	bool is_balanced = argc > 1 && !strcmp(argv[1], "balanced");

	refcnt__init(connection, count, 1);
	for (int i = 0; i < WORKERS; i++) {
		workers[i].connection = acquire(connection);
		workers[i].pings = i == 5 && !is_balanced;
		pthread_create(&workers[i].thread, NULL, work, &workers[i]);
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i].thread, NULL);
	release(connection);
	return 0;
}
