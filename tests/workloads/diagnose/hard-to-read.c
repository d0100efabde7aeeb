// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two threads run the same code and often sleep, in ways that are hard to read without root. None of
 * these is imbalance.
 *
 *   refused   they queue for a mutex, and /proc refuses to show them, as it does under Yama
 *   mappings  they queue for the lock of their address space
 *   faults    they sleep in page faults that a slow third thread serves; exits with 77 if it may not
 */
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "../waits/harness.h"

enum {
	ROUNDS = 40,
	WORK_NS = 3000000,
	REGION_SIZE = 256 << 20,
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static char *region;
static long page_size;
static int faults;

FRAME static void work(long ns)
{
	for (long end = now() + ns; now() < end;)
		;
}

static void *update_table(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&table_lock);
		work(WORK_NS);
		pthread_mutex_unlock(&table_lock);
		work(WORK_NS / 10);
	}
	return unused;
}

static void run_refused(void)
{
	check(!prctl(PR_SET_DUMPABLE, 0), "prctl");
	run_threads(2, update_table);
}

/* To change the rights of many pages holds the lock for long. All of them are the zero page. */
FRAME static void *protect(void *unused)
{
	char *own = mmap(NULL, REGION_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	check(own != MAP_FAILED, "mmap");
	madvise(own, REGION_SIZE, MADV_NOHUGEPAGE);
	for (long at = 0; at < REGION_SIZE; at += page_size)
		(void)*(volatile char *)&own[at];
	for (long end = now() + 5L * ROUNDS * WORK_NS; now() < end;) {
		mprotect(own, REGION_SIZE, PROT_NONE);
		mprotect(own, REGION_SIZE, PROT_READ);
	}
	return unused;
}

static void run_mappings(void)
{
	run_threads(2, protect);
}

static void *serve_faults(void *unused)
{
	struct uffd_msg fault;

	while (read(faults, &fault, sizeof(fault)) == sizeof(fault)) {
		usleep(WORK_NS / 1000);
		ioctl(faults, UFFDIO_ZEROPAGE,
		      &(struct uffdio_zeropage){ .range = { fault.arg.pagefault.address, page_size } });
	}
	return unused;
}

FRAME static void *touch_pages(void *number)
{
	for (long i = *(int *)number; i < 2L * ROUNDS; i += 2) {
		(void)*(volatile char *)&region[i * page_size];
		work(WORK_NS);
	}
	return NULL;
}

static void run_faults(void)
{
	size_t size = 2L * ROUNDS * page_size;
	pthread_t server;

	faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
	if (faults < 0)
		exit(77);
	region = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	check(!ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) &&
		      !ioctl(faults, UFFDIO_REGISTER,
			     &(struct uffdio_register){ .range = { (unsigned long)region, size },
							.mode = UFFDIO_REGISTER_MODE_MISSING }),
	      "userfaultfd");
	check(!pthread_create(&server, NULL, serve_faults, NULL), "pthread_create");
	run_threads(2, touch_pages);
}

int main(int argc, char **argv)
{
	static const struct mode modes[] = {
		{ "refused", run_refused },
		{ "mappings", run_mappings },
		{ "faults", run_faults },
		{ 0 },
	};

	page_size = sysconf(_SC_PAGESIZE);
	run_mode(modes, argc, argv);
	return 0;
}
