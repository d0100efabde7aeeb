// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the atomic instruction that a thread retries after a sleep. In a lock such as
 *
 *	while (gate.exchange(true))
 *		gate.wait(true);
 *
 * it names the variable that is waited for, even where the sleep is on another word. It also tells
 * such a lock from a wait for an event, which only reads its variable.
 */
#pragma once

#include "symbol/dso.h"

/*
 * Returns the address of the atomic instruction, or of the call of a C++ atomic's method, whose
 * failure leads to the call before @return_address again. Returns 0 if there is none.
 */
u64 retry_loop__find_attempt(struct dso *dso, u64 return_address);
