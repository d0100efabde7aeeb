// SPDX-License-Identifier: GPL-2.0-only
/* A lookup returns a reference, which one of its three callers never puts. */
#include <refcnt.h>
#include <stdlib.h>

#define BUCKETS 4

struct task {
	struct task *next;
	int pid, samples;
	refcnt_t users;
};

static struct task *buckets[BUCKETS];

static inline struct task *task_hold(struct task *task)
{
	refcnt__get(task, users);
	return task;
}

static void task_release(struct task *task)
{
	if (!refcnt__put(task, users))
		return;
	refcnt__exit(task, users);
	free(task);
}

static void task_create(int pid)
{
	struct task *task = malloc(sizeof(*task));

	*task = (struct task){ .next = buckets[pid % BUCKETS], .pid = pid };
	refcnt__init(task, users, 1);
	buckets[pid % BUCKETS] = task;
}

__attribute__((noinline)) struct task *task_find(int pid)
{
	for (struct task *task = buckets[pid % BUCKETS]; task; task = task->next) {
		if (task->pid == pid)
			return task_hold(task);
	}
	return NULL;
}

__attribute__((noinline)) void on_sample(int pid)
{
	struct task *task = task_find(pid);

	task->samples++;
	task_release(task);
}

__attribute__((noinline)) void on_switch(int from, int to)
{
	struct task *previous = task_find(from);
	struct task *next = task_find(to);

	next->samples += previous->samples > 0;
	task_release(next);
	task_release(previous);
}

__attribute__((noinline)) bool is_known(int pid)
{
	return task_find(pid) != NULL; /* CULPRIT is_known */
}

int main(void)
{
	int known = 0;

	for (int pid = 0; pid < 10; pid++)
		task_create(pid);
	for (int i = 0; i < 50; i++) {
		on_sample(i % 10);
		if (i % 25 == 3)
			known += is_known(i % 10);
		on_switch(i % 10, (i + 1) % 10);
	}
	for (int i = 0; i < BUCKETS; i++) {
		while (buckets[i]) {
			struct task *task = buckets[i];

			buckets[i] = task->next;
			task_release(task);
		}
	}
	return known != 2;
}
