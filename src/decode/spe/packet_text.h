/* An Arm SPE packet in the words of perf's dump. */
#pragma once

#include "base/text.h"
#include "decode/spe/packet.h"

/* The core, or 0, names the events that are its own. */
void ls_spe_put_packet(struct ls_text *text, struct ls_spe_packet packet, uint64_t midr);
