// SPDX-License-Identifier: GPL-2.0-only
/* Leads from any report to annotate, which is why neither the analyses nor ui/ need know it. */
#pragma once

#include "builtin/reporting.h"

struct annotator;

/* As reporting__show(), having titled @view after @command and let its rows lead to their code. */
MUST_CHECK struct error *reporting__show_linked(const struct reporting *reporting,
						struct session *session, const char *command,
						struct view *view,
						const struct text_layout *layout);

/* The same, for a command that has an annotator of its own. */
MUST_CHECK struct error *reporting__show_annotated(const struct reporting *reporting,
						   struct annotator *annotator, const char *command,
						   struct view *view,
						   const struct text_layout *layout);
