// SPDX-License-Identifier: GPL-2.0-only
/* Shows how the time of all the recorded threads divides. The budget must outlive the view. */
#pragma once

#include "execution/passes/budget.h"
#include "ui/view.h"

/* Returns the budget as one record, for JSON and CSV. */
struct section time_budget__data(const struct time_budget *budget);

/* Returns it as a table, for text. */
struct section time_budget__table(const struct time_budget *budget, struct view *view);
