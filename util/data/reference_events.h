// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the events of `refcnt record`, for the recorder and for the report. Each is a uprobe called
 * "perfline_refcnt_PID:ROLE_NUMBER_NAME". NAME is the class for a probe on a constructor, and else
 * the function. A ROLE ends with "x" where the probes may miss calls, because the function was
 * inlined.
 */
#pragma once

#define REFERENCE_GROUP_PREFIX "perfline_refcnt_"
#define REFERENCE_OBJECT_FIELD "object"
#define REFERENCE_INLINED_MARK 'x'
#define GOBJECT_CLASS "GObject"

enum reference_role {
	REFERENCE_NEW, /* it fires when the function returns; the others, when it is entered */
	REFERENCE_GET,
	REFERENCE_PUT,
	REFERENCE_FREE,
	REFERENCE_ROLES,
};

static inline const char *reference_role__name(enum reference_role role)
{
	return (const char *[]){ "new", "get", "put", "free" }[role];
}
