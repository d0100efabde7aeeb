// SPDX-License-Identifier: GPL-2.0-only
/* Shows a recording's header, which describes the machine, the command line and the events. */
#pragma once

#include <stdio.h>

#include "session/session.h"
#include "ui/view.h"

/* Adds the section "header", which text output omits. @session must outlive @view. */
void header__add_to_view(const struct session *session, struct view *view);

/* Prints the header as comment lines, in the layout of upstream's --header. */
void header__print(const struct session *session, FILE *out);
