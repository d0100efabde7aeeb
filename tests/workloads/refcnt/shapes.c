// SPDX-License-Identifier: GPL-2.0-only
/* Leaks in objects whose counter lies in a base struct. The argument names one. */
#include <refcnt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct base {
	refcnt_t references;
};

struct node {
	struct base base;
	struct node *next;
};

static struct node *cached;
static struct base everlasting = { REFCNT_INIT(1) };

NOINLINE static void base_init(struct base *base)
{
	refcnt__init_as(base, references, 1, "node");
}

/* Takes over the reference to @next. */
NOINLINE static struct node *node_new(struct node *next)
{
	struct node *node = calloc(1, sizeof(*node));

	base_init(&node->base);
	node->next = next;
	return node;
}

NOINLINE static struct node *node_ref(struct node *node)
{
	refcnt__get(node, base.references);
	return node;
}

NOINLINE static void node_unref(struct node *node)
{
	for (struct node *next; node && refcnt__put(node, base.references); node = next) {
		next = node->next;
		refcnt__exit(node, base.references);
		free(node);
	}
}

NOINLINE static void visit(struct node *node, int fails)
{
	node_ref(node); /* VISIT visit */
	if (!fails)
		node_unref(node);
}

static void chains(void)
{
	for (int i = 0; i < 4; i++) {
		struct node *leaf = node_new(NULL);
		struct node *middle = node_new(leaf);
		struct node *top = node_new(middle);

		visit(top, i % 2);
		node_unref(top);
	}
}

NOINLINE static void close_ring(struct node *last, struct node *first)
{
	last->next = node_ref(first); /* RING close_ring */
}

static void ring(void)
{
	struct node *last = node_new(NULL);
	struct node *first = node_new(last);

	close_ring(last, first);
	node_unref(first);
}

NOINLINE static void fill_cache(void)
{
	cached = node_new(cached); /* CACHE fill_cache */
}

static void global(void)
{
	fill_cache();
	chains();
}

/* Serves a request for each line of its input. A line "report" asks for one by a call. */
static void server(void)
{
	char line[32];

	fill_cache();
	while (fgets(line, sizeof(line), stdin)) {
		struct node *request = node_new(NULL);

		visit(request, !strcmp(line, "fail\n"));
		node_unref(request);
		if (!strcmp(line, "report\n"))
			refcnt__report();
		puts("served");
		fflush(stdout);
	}
}

static void counts(void)
{
	struct node *node = node_new(NULL);
	int is_got = refcnt__get_unless_zero(node, base.references);

	refcnt__get(&everlasting, references);
	printf("%d %d %d", is_got, refcnt__read(node, base.references),
	       refcnt__read(&everlasting, references));
	node_unref(node);
	if (refcnt__put(node, base.references))
		is_got = refcnt__get_unless_zero(node, base.references);
	printf(" %d %d\n", is_got, refcnt__read(node, base.references));
	free(node);
}

/* A project's own counter. */
struct buffer {
	long users;
	struct buffer *parent;
};

NOINLINE static struct buffer *buffer_new(struct buffer *parent)
{
	struct buffer *buffer = malloc(sizeof(*buffer));

	*buffer = (struct buffer){ 1, parent };
	refcnt__note_init(buffer, "buffer");
	return buffer;
}

NOINLINE static void buffer_get(struct buffer *buffer)
{
	buffer->users++;
	refcnt__note_get(buffer);
}

NOINLINE static void buffer_put(struct buffer *buffer)
{
	refcnt__note_put(buffer);
	if (--buffer->users)
		return;
	if (buffer->parent)
		buffer_put(buffer->parent);
	free(buffer);
}

NOINLINE static void send_buffer(struct buffer *buffer, int fails)
{
	buffer_get(buffer); /* SEND send_buffer */
	if (!fails)
		buffer_put(buffer);
}

static void noted(void)
{
	static struct buffer never_noted = { 1, NULL };
	struct buffer *unwanted = buffer_new(NULL);

	send_buffer(&never_noted, 1);
	for (int i = 0; i < 3; i++) {
		struct buffer *whole = buffer_new(NULL);
		struct buffer *slice = buffer_new(whole);

		send_buffer(slice, i == 1);
		buffer_put(slice);
	}
	refcnt__note_free(unwanted);
	free(unwanted);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = { { "chains", chains }, { "ring", ring },	   { "global", global },
		       { "server", server }, { "counts", counts }, { "noted", noted } };

	for (size_t i = 0; argc == 2 && i < sizeof(shapes) / sizeof(*shapes); i++) {
		if (!strcmp(argv[1], shapes[i].name)) {
			shapes[i].run();
			return 0;
		}
	}
	return 2;
}
