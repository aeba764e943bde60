/* The loop that nearly every Arm SPE record goes through: recognise its layout, and take it. */
#pragma once

#include "decode/spe/block.h"

enum {
    LS_SPE_READ_AHEAD = 512,
};

/*
 * Takes records from `at` on until the block has had `limit`, and returns where it stopped. That is
 * sooner at the start of an unknown record, or less than a span before `end`. LS_SPE_READ_AHEAD
 * bytes must follow `end`.
 */
const uint8_t *ls_spe_match(enum ls_spe_path path, const struct ls_spe_layouts *layouts,
                            const uint8_t *at, const uint8_t *end, size_t limit,
                            struct ls_spe_block *block);
