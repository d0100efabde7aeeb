// SPDX-License-Identifier: GPL-2.0-only
/* Turns the results of the analyses into causes, each with its line, its remedy and its command. */
#pragma once

#include "diagnose/diagnosis.h"

/* As printf(), for a text that lasts as long as the diagnosis. */
#define TEXT(diagnosis, ...) arena__printf(&(diagnosis)->arena, __VA_ARGS__)

/* Fills in the causes, once the analyses have run. */
void diagnosis__find_causes(struct diagnosis *diagnosis);

/* The part of that for locks, barriers and I/O. */
void diagnosis__add_wait_causes(struct diagnosis *diagnosis);

/* The cause lasts until the next is added. */
struct scaling_cause *diagnosis__add_cause(struct diagnosis *diagnosis, enum cause_kind kind,
					   const char *name, double ns);
void diagnosis__locate(struct diagnosis *diagnosis, struct scaling_cause *cause,
		       const char *function, struct source_line source, struct code_ref code);

/* Returns the command @words for this recording. @option is left out if it or @value is NULL. */
const char *diagnosis__command(struct diagnosis *diagnosis, const char *words, const char *option,
			       const char *value);

/* Returns @name, short enough for a sentence. */
const char *diagnosis__brief(struct diagnosis *diagnosis, const char *name);

/* Returns @ns in percent of the CPU time that the program could have used. */
double diagnosis__share(const struct diagnosis *diagnosis, double ns);

/* Whether the CPUs that were idle for unknown reasons would be enough for a cause. */
bool diagnosis__has_unknown_time(const struct diagnosis *diagnosis);

/* Returns the part of an imbalance that other programs did not bring about. */
double diagnosis__less_preemption(const struct diagnosis *diagnosis, double imbalance_ns);
