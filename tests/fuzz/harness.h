/*
 * What the libFuzzer targets share. A refusal is a fine answer to any input. A crash, a leak, a
 * hang or a failed assert is not. The code under test can open no file but the input.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#include <assert.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);

/* Each target defines this. The first bytes of most inputs choose how the rest is read. */
struct ls_error *fuzz(struct ls_cursor input);

/* The path of a file that holds what is left of the input, until the next call. */
const char *fuzz_file(struct ls_cursor input);

struct ls_session_options;

/* Decodes every column of every access, and dumps the records. */
struct ls_error *fuzz_decode(struct ls_session_options options);
