/* The features that the header listing shows only with -I. Private to this folder. */
#pragma once

#include "base/text.h"
#include "capture/description.h"

struct ls_header_view {
    const struct ls_capture *capture;
    const struct ls_machine *machine;
    const struct ls_description *description;
    struct ls_text *text;
};

typedef void ls_feature_put_fn(const struct ls_header_view *view);

ls_feature_put_fn ls_cpu_topology_put;
ls_feature_put_fn ls_numa_topology_put;
ls_feature_put_fn ls_caches_put;
ls_feature_put_fn ls_memory_topology_put;
ls_feature_put_fn ls_hybrid_topology_put;
ls_feature_put_fn ls_domains_put;
