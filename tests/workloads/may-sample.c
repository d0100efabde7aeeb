/* Asks the kernel whether this user may sample an event of this process, and prints why not.
 * Tests skip on its word and not on perfline's, so that a broken recorder can't skip them.
 * Usage: may-sample user | kernel | cycles | breakpoint | tracepoint ID */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static long watched;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .sample_period = 1000000, .disabled = 1,
	};

	if (argc < 2)
		return 2;
	attr.exclude_kernel = argc == 2 && strcmp(argv[1], "kernel") != 0;
	if (!strcmp(argv[1], "cycles")) {
		attr.type = PERF_TYPE_HARDWARE;
	} else if (!strcmp(argv[1], "breakpoint")) {
		attr.type = PERF_TYPE_BREAKPOINT;
		attr.bp_type = HW_BREAKPOINT_W;
		attr.bp_addr = (unsigned long)&watched;
		attr.bp_len = sizeof(watched);
	} else if (argc > 2) {
		attr.type = PERF_TYPE_TRACEPOINT;
		attr.config = strtoul(argv[2], NULL, 10);
		attr.sample_type = PERF_SAMPLE_RAW;
	}
	if (syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0)
		return 0;
	puts(strerror(errno));
	return 1;
}
