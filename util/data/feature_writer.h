// SPDX-License-Identifier: GPL-2.0-only
/* Builds the feature sections, which hold a new recording's metadata. Only data/ uses this. */
#pragma once

#include "base/strbuf.h"
#include "data/writer.h"

enum {
	/* The most that one zstd frame, and so one compressed record, expands to. */
	COMPRESSED_INPUT_LIMIT = 508 << 10,

	/* The buffer that readers are told to expand one into. Upstream 7 wants whole pages. */
	EXPANSION_BUFFER_SIZE = 512 << 10,
};

struct feature_section {
	enum feature feature;
	struct strbuf bytes;
};

/* These are sorted by feature. Empty ones are omitted, except the build ids, which come later. */
typedef VECTOR(struct feature_section) feature_sections;

feature_sections feature_sections__make(const struct writer_options *options);
void feature_sections__exit(feature_sections *sections);

#define AUTO_FEATURE_SECTIONS GUARD(feature_sections__exit) feature_sections

/* Upstream refuses attributes longer than its own, so unused fields are cut from the end. */
u32 written_attr__size(const struct writer_options *options);
void written_attr__add(struct strbuf *out, const struct written_event *event, u32 size);
