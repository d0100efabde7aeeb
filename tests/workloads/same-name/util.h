// SPDX-License-Identifier: GPL-2.0-only
#pragma once

long count_a(long rounds);
long count_b(long rounds);

/* They take an untyped pointer, so that the locks have no name but the line that waits. */
void hold_a(void *mutex);
void hold_b(void *mutex);
