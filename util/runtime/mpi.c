// SPDX-License-Identifier: GPL-2.0-only
/*
 * MPI, as Open MPI and MPICH implement it. A rank that waits for a message polls for it through
 * calls.
 */
#include "runtime/runtime.h"

/* clang-format off */
const struct runtime mpi_runtime = {
	.name = "MPI",
	.patterns = {
		[LIBRARY_BINARIES] = PATTERNS(
			"libmpi*.so*", "libopen-pal.so*", "libopen-rte.so*", "mca_*.so", "libuc[pts].so*", "libfabric.so*"),
		[POLLING_FUNCTIONS] = PATTERNS(
			"opal_progress", "ompi_request_default_wait*", "ucp_worker_progress", "MPID*_[Pp]rogress*",
			"MPIR_Wait*"),
	},
};
/* clang-format on */
