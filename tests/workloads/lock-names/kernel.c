/* Stands for a vmlinux with DWARF: its locks have the types of the kernel's. */
typedef struct spinlock {
	int word;
} spinlock_t;

struct mutex {
	long owner;
	spinlock_t wait_lock;
};

struct pipe_inode_info {
	long head;
	struct mutex mutex;
};

struct widget {
	long count;
	struct {
		spinlock_t lock;
	} queue;
};

struct registry {
	long count;
	struct mutex mutex;
} registry;

void mutex_lock(struct mutex *mutex);
void _raw_spin_lock(spinlock_t *lock); /* NOLINT(bugprone-reserved-identifier) */

void drain(struct pipe_inode_info *pipe)
{
	mutex_lock(&pipe->mutex);
	pipe->head++;
}

void count_widget(struct widget *widget)
{
	_raw_spin_lock(&widget->queue.lock);
	widget->count++;
}

/* Its argument has no owner, so only the table knows the lock. */
void futex_wake(spinlock_t *lock, long *count)
{
	_raw_spin_lock(lock);
	++*count;
}

__attribute__((weak)) void mutex_lock(struct mutex *mutex)
{
	mutex->owner = 1;
}

__attribute__((weak)) void
_raw_spin_lock(spinlock_t *lock) /* NOLINT(bugprone-reserved-identifier) */
{
	lock->word = 1;
}
