// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source for a user who may trace system calls but not the kernel. It records each call of
 * futex(), with a copy of the stack, and each return. That shows fewer kinds of wait than
 * sleeps.h does, and costs more.
 */
#pragma once

#include "record/source.h"

struct record_source futex_call_source(void);
