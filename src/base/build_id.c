#include "base/build_id.h"

struct ls_build_id ls_build_id_of(const void *bytes, size_t size)
{
    struct ls_build_id id = {.size = (uint8_t)LS_MIN(size, LS_BUILD_ID_MAX)};
    memcpy(id.bytes, bytes, id.size);
    return id;
}

void ls_build_id_text(const struct ls_build_id *id, char text[LS_BUILD_ID_TEXT_SIZE])
{
    for (size_t i = 0; i < id->size; i++) {
        *text++ = "0123456789abcdef"[id->bytes[i] >> 4];
        *text++ = "0123456789abcdef"[id->bytes[i] & 15];
    }
    *text = '\0';
}
