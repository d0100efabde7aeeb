// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells, from a timer's samples, whether the code that a thread runs is *parallel* or *serial*.
 *
 * Code is parallel if the thread's peers run it too. Its *peers* are the threads that live at the
 * same time, in its own process or in one with the same command line. So the stages of a pipeline
 * are serial, and so are the steps that a Makefile orders one after another.
 *
 * Serial code is placed in the innermost function that only this thread runs, since it may call
 * helpers that the parallel code uses too.
 */
#pragma once

#include "diagnose/places.h"

enum code_role {
	ROLE_SERIAL,
	ROLE_PARALLEL,
	ROLE_STARTS_THREADS, /* It starts, ends or joins a thread. */
	CODE_ROLES,
};

struct judged_work {
	enum code_role role;
	struct user_place place;
};

struct diagnosis;
struct code_roles;

/* The diagnosis must have its samples, and outlives the result. */
struct code_roles *code_roles__new(const struct diagnosis *diagnosis);
void code_roles__delete(struct code_roles *roles);

/* @stack may be NULL. */
struct judged_work code_roles__judge(struct code_roles *roles, const struct task *task,
				     const struct stack *stack);
