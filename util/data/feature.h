// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parses the *feature sections* of a recording, which hold metadata such as build ids and the CPU
 * topology. Only data/ uses this.
 *
 * Each parser keeps what it could read. If its section is damaged, it sets the cursor's `overrun`.
 */
#pragma once

#include "base/cursor.h"
#include "data/perf_data.h"

/* All of @text as a string, with or without its NUL, copied to the environment's arena. */
const char *feature__text(struct perf_data *data, struct cursor text);

/* The same for a counted and padded one. */
const char *feature__string(struct perf_data *data, struct cursor *section);

/* About the machine: env_features.c */
void feature__build_ids(struct perf_data *data, struct cursor *section);
void feature__cpu_count(struct perf_data *data, struct cursor *section);
void feature__total_memory(struct perf_data *data, struct cursor *section);
void feature__command_line(struct perf_data *data, struct cursor *section);
void feature__numa_topology(struct perf_data *data, struct cursor *section);
void feature__memory_topology(struct perf_data *data, struct cursor *section);
void feature__pmu_mappings(struct perf_data *data, struct cursor *section);
void feature__caches(struct perf_data *data, struct cursor *section);
void feature__cache_line_size(struct perf_data *data, struct cursor *section);

void feature__omissions(struct perf_data *data, struct cursor *section);
void feature__control_run(struct perf_data *data, struct cursor *section);

/* The formats of the tracepoints: tracing_data.c */
void feature__tracing_data(struct perf_data *data, struct cursor *section);
