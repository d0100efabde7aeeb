// SPDX-License-Identifier: GPL-2.0-only
/* perfline version: the version, and which of upstream's optional features perfline has. */
#include <stdio.h>

#include "builtin/builtin.h"

/* Tools search these lines for upstream's names. perfline has no optional features itself. */
static const struct {
	const char *name, *macro;
	bool is_on;
} features[] = {
	{ "aio", "HAVE_AIO_SUPPORT", false },
	{ "bpf", "HAVE_LIBBPF_SUPPORT", false },
	{ "bpf_skeletons", "HAVE_BPF_SKEL", false },
	{ "debuginfod", "HAVE_DEBUGINFOD_SUPPORT", false },
	{ "dwarf", "HAVE_DWARF_SUPPORT", true },
	{ "dwarf_getlocations", "HAVE_DWARF_GETLOCATIONS_SUPPORT", true },
	{ "dwarf-unwind", "HAVE_DWARF_UNWIND_SUPPORT", true },
	{ "auxtrace", "HAVE_AUXTRACE_SUPPORT", false },
	{ "libaudit", "HAVE_LIBAUDIT_SUPPORT", false },
	{ "libbfd", "HAVE_LIBBFD_SUPPORT", false },
	{ "libcapstone", "HAVE_LIBCAPSTONE_SUPPORT", true },
	{ "libcrypto", "HAVE_LIBCRYPTO_SUPPORT", false },
	{ "libdw-dwarf-unwind", "HAVE_DWARF_SUPPORT", true },
	{ "libelf", "HAVE_LIBELF_SUPPORT", true },
	{ "libnuma", "HAVE_LIBNUMA_SUPPORT", false },
	{ "libopencsd", "HAVE_CSTRACE_SUPPORT", false },
	{ "libperl", "HAVE_LIBPERL_SUPPORT", false },
	{ "libpfm4", "HAVE_LIBPFM", false },
	{ "libpython", "HAVE_LIBPYTHON_SUPPORT", false },
	{ "libslang", "HAVE_SLANG_SUPPORT", false },
	{ "libtraceevent", "HAVE_LIBTRACEEVENT", true },
	{ "libunwind", "HAVE_LIBUNWIND_SUPPORT", false },
	{ "lzma", "HAVE_LZMA_SUPPORT", true },
	{ "numa_num_possible_cpus", "HAVE_LIBNUMA_SUPPORT", false },
	{ "syscall_table", "HAVE_SYSCALL_TABLE_SUPPORT", false },
	{ "zlib", "HAVE_ZLIB_SUPPORT", true },
	{ "zstd", "HAVE_ZSTD_SUPPORT", true },
};

static struct error *run_version(void *lists_features, struct invocation *invocation UNUSED)
{
	puts("perfline version " PERFLINE_VERSION);
	for (size_t i = 0; *(bool *)lists_features && i < ARRAY_SIZE(features); i++)
		printf("%22s: [ %-3s ]  # %s\n", features[i].name, features[i].is_on ? "on" : "OFF",
		       features[i].macro);
	return NULL;
}

static const struct option_row version_options[] = {
	OPT_FLAG(0, "build-options", 0, "list upstream's optional features, each as on or OFF"),
	OPT_END,
};

const struct command version_command = {
	.name = "version",
	.summary = "Print the version",
	.options = version_options,
	.settings_size = sizeof(bool),
	.run = run_version,
};
