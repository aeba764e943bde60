#include "decode/transaction.h"

void ls_put_transaction(struct ls_text *text, uint64_t word)
{
    static const char *const by_bit[] = {"EL ",    "TX ",  "SYNC ",      "ASYNC ",
                                         "RETRY ", "CON ", "CAP-WRITE ", "CAP-READ "};
    for (size_t bit = 0; bit < LS_COUNT(by_bit); bit++)
        if (word & LS_BIT(bit))
            ls_text_put(text, by_bit[bit]);
    if (word && !(word & (LS_TRANSACTION_SYNC | LS_TRANSACTION_ASYNC)))
        ls_text_put(text, "NEITHER ");
    if (word >> LS_TRANSACTION_CODE_SHIFT) {
        ls_text_char(text, ':');
        ls_text_hex(text, word >> LS_TRANSACTION_CODE_SHIFT, 0, ' ');
    }
}
