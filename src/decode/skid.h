/* Whether a sample's ip can be taken for the instruction that made its access. */
#pragma once

#include "capture/capture.h"

/* True if some event gives data addresses with the ip of a later instruction. */
bool ls_capture_has_skid(const struct ls_capture *capture);
