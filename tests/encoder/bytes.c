#include "bytes.h"

bool big_endian;
