/* Large captures: the workload's accesses as Arm SPE or Intel PEBS would record them. */
#pragma once

#include "encoder.h"

directive_fn server_directive;
