// SPDX-License-Identifier: GPL-2.0-only
/*
 * Includes Capstone under the names that versions 4 and 5 use. Version 6 renamed arm64 and s390,
 * and keeps the old names behind these two macros. It also gives an alias such as "mov" the id of
 * the instruction that it stands for, so our code tells those apart by their mnemonics.
 */
#pragma once

#define CAPSTONE_AARCH64_COMPAT_HEADER
#define CAPSTONE_SYSTEMZ_COMPAT_HEADER

#include <capstone.h>
