/* Four threads make the same system calls at once, and so fight over the kernel's locks.
 * Usage: system-calls JOB [MILLISECONDS]. It makes and removes files in the current folder. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	THREADS = 4,
	PAGE = 4096,
	PAGES = 16
};

static atomic_bool is_over;
static void (*job)(int thread);
static int file, channel[2], pair[2], poller, counter, datagrams, listener;
static struct sockaddr_in datagram_address, listener_address;

static long must(long result)
{
	if (result < 0) {
		perror("system-calls");
		exit(1);
	}
	return result;
}

static void write_file(int thread)
{
	char bytes[4 * PAGE] = { 0 };

	must(pwrite(file, bytes, sizeof(bytes), (off_t)thread * PAGE));
	must(lseek(file, 0, SEEK_SET));
	must(write(file, bytes, PAGE));
}

static void use_pipe(int thread)
{
	char bytes[PAGE] = { (char)thread };

	must(write(channel[1], bytes, sizeof(bytes)));
	must(read(channel[0], bytes, sizeof(bytes)));
}

static void use_futex(int thread)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
	struct timespec soon;

	clock_gettime(CLOCK_REALTIME, &soon);
	soon.tv_nsec = (soon.tv_nsec + 200000L * (thread + 1)) % 1000000000;
	pthread_mutex_lock(&mutex);
	pthread_cond_broadcast(&changed);
	pthread_cond_timedwait(&changed, &mutex, &soon);
	pthread_mutex_unlock(&mutex);
}

static void start_process(int thread)
{
	pid_t child = (pid_t)must(fork());

	if (!child) {
		if (thread % 2)
			execl("/proc/self/exe", "system-calls", "exit", NULL);
		_exit(0);
	}
	must(waitpid(child, NULL, 0));
}

static void change_folder(int thread)
{
	char first[32], second[32];
	struct stat status;

	snprintf(first, sizeof(first), "first-%d", thread);
	snprintf(second, sizeof(second), "second-%d", thread);
	close((int)must(open(first, O_CREAT | O_WRONLY, 0600)));
	must(rename(first, second));
	must(stat(second, &status));
	must(unlink(second));
	must(mkdir(first, 0700));
	must(rmdir(first));
}

static void use_unix_socket(int thread)
{
	char bytes[256] = { (char)thread };

	must(write(pair[0], bytes, sizeof(bytes)));
	must(read(pair[1], bytes, sizeof(bytes)));
}

static void use_loopback(int thread)
{
	int client = (int)must(socket(AF_INET, SOCK_STREAM, 0));
	char byte = (char)thread;

	must(connect(client, (struct sockaddr *)&listener_address, sizeof(listener_address)));
	must(write(client, &byte, 1));

	int server = (int)must(accept(listener, NULL, NULL));

	must(read(server, &byte, 1));
	close(server);
	close(client);
	must(sendto(datagrams, &byte, 1, 0, (struct sockaddr *)&datagram_address,
		    sizeof(datagram_address)));
	recv(datagrams, &byte, 1, MSG_DONTWAIT);
}

static void poll_events(int thread)
{
	struct epoll_event event = { .events = EPOLLIN };
	int copy = (int)must(dup(counter));
	eventfd_t value;

	must(epoll_ctl(poller, EPOLL_CTL_ADD, copy, &event));
	must(eventfd_write(counter, (eventfd_t)thread + 1));
	epoll_wait(poller, &event, 1, 0);
	eventfd_read(counter, &value);
	must(epoll_ctl(poller, EPOLL_CTL_DEL, copy, NULL));
	close(copy);
}

static void map_file(int thread)
{
	char *area = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
			  thread % 2 ? MAP_SHARED : MAP_PRIVATE, file, 0);

	if (area == MAP_FAILED)
		must(-1);
	for (size_t page = 0; page < PAGES; page++)
		area[page * PAGE] = 1;
	must(madvise(area, (size_t)PAGES * PAGE, MADV_DONTNEED));
	must(munmap(area, (size_t)PAGES * PAGE));
}

static void lock_file(int thread)
{
	struct flock range = { .l_type = F_WRLCK, .l_start = thread, .l_len = 1 };

	must(fcntl(file, F_SETLK, &range));
	range.l_type = F_UNLCK;
	must(fcntl(file, F_SETLK, &range));
	must(flock(file, LOCK_SH));
	must(flock(file, LOCK_UN));
}

static void ignore(int number)
{
	(void)number;
}

static void send_signal(int thread)
{
	must(thread % 2 ? raise(SIGUSR1) : kill(getpid(), SIGUSR1));
}

static const struct {
	const char *name;
	void (*run)(int thread);
} jobs[] = {
	{ "write", write_file },      { "pipe", use_pipe },	   { "futex", use_futex },
	{ "fork", start_process },    { "folder", change_folder }, { "unix", use_unix_socket },
	{ "loopback", use_loopback }, { "epoll", poll_events },	   { "map", map_file },
	{ "flock", lock_file },	      { "signal", send_signal },
};

static int bind_to_loopback(int type, struct sockaddr_in *address)
{
	int fd = (int)must(socket(AF_INET, type, 0));
	socklen_t size = sizeof(*address);

	address->sin_family = AF_INET;
	address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	must(bind(fd, (struct sockaddr *)address, size));
	must(getsockname(fd, (struct sockaddr *)address, &size));
	return fd;
}

static void open_all(void)
{
	char path[] = "shared-XXXXXX";

	file = (int)must(mkstemp(path));
	must(unlink(path));
	must(ftruncate(file, (off_t)PAGES * PAGE));
	must(pipe(channel));
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	poller = (int)must(epoll_create1(0));
	counter = (int)must(eventfd(0, EFD_NONBLOCK));
	signal(SIGUSR1, ignore);
	if (job == use_loopback) {
		datagrams = bind_to_loopback(SOCK_DGRAM, &datagram_address);
		listener = bind_to_loopback(SOCK_STREAM, &listener_address);
		must(listen(listener, 64));
	}
}

static void *repeat(void *thread)
{
	while (!is_over)
		job(*(int *)thread);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];
	int numbers[THREADS];
	sigset_t all;

	for (size_t i = 0; argc > 1 && i < sizeof(jobs) / sizeof(*jobs); i++) {
		if (!strcmp(argv[1], jobs[i].name))
			job = jobs[i].run;
	}
	if (!job)
		return 2;

	long ms = argc > 2 ? strtol(argv[2], NULL, 10) : 1000;
	struct timespec left = { ms / 1000, ms % 1000 * 1000000 };

	open_all();
	for (int i = 0; i < THREADS; i++) {
		numbers[i] = i;
		pthread_create(&threads[i], NULL, repeat, &numbers[i]);
	}
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	nanosleep(&left, NULL);
	is_over = true;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
