// SPDX-License-Identifier: GPL-2.0-only
/* For arm64-recording.py. Each function has one atomic add, to a member of its own. */
struct pair {
	_Atomic long left, right;
};

void add_left(struct pair *pair)
{
	for (;;)
		pair->left++;
}

void add_right(struct pair *pair)
{
	for (;;)
		pair->right++;
}

_Alignas(64) struct pair traffic;
