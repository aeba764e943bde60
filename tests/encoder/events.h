/* Events, and the identity that their sample_type adds to every record. */
#pragma once

#include "encoder.h"

/* The event that side-band records belong to. A scenario that declares none gets the default. */
const struct event *first_event(struct encoder *encoder);
/* The event that the line names, by name or position; else the first. */
const struct event *line_event(struct encoder *encoder, struct line *line);
/* The line's pid, tid, cpu and time. It moves the clock. */
struct origin line_origin(struct encoder *encoder, struct line *line);

void put_attr(struct ls_text *out, const struct event *event);
/* The trailer of a side-band record. */
void put_sample_id(struct encoder *encoder, struct origin origin);

directive_fn event_directive;
