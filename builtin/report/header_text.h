// SPDX-License-Identifier: GPL-2.0-only
/* What a recording says of itself: the machine, the command and the events. */
#pragma once

#include <stdio.h>

#include "session/session.h"
#include "ui/view.h"

/* Adds the record "header", which text leaves out. @session must outlive @view. */
void header__add_to_view(const struct session *session, struct view *view);

/* As comment lines, in the layout of upstream's --header. */
void header__print(const struct session *session, FILE *out);
