// SPDX-License-Identifier: GPL-2.0-only
/*
 * Digests, and their merge into one stream in time order.
 *
 * A chunk mostly holds one ring's records, which are in order already. So a digest seldom needs
 * sorting, and about one for each CPU is being merged at any time.
 */
#pragma once

#include "session/scan.h"

struct digest_item {
	u64 time;
	u32 word; /* where it starts in `words` */
	u32 size;
};

struct digest {
	VECTOR(struct digest_item) items;
	VECTOR(u64) words;
	size_t rank; /* its chunk's place in the file, which decides among equal times */
};

void digest__delete(struct digest *digest);

/* Empties the digest, keeping its memory. */
void digest__reset(struct digest *digest, size_t rank);
void digest__sort(struct digest *digest);

/* A place in the merged stream. */
struct merge_point {
	u64 time;
	size_t rank;
};

struct digest_merge {
	VECTOR(struct merge_head) heap;
	VECTOR(struct digest *) spent; /* for the owner to take back */
};

/* Deletes the digests that it still has. */
void digest_merge__exit(struct digest_merge *merge);

/* Takes over a sorted digest. */
void digest_merge__add(struct digest_merge *merge, struct digest *digest);

/* Consumes every item before @limit. */
MUST_CHECK struct error *digest_merge__drain(struct digest_merge *merge, struct merge_point limit,
					     const struct scan_stages *stages, void *context);
