#include "store/format.h"

#define FIRST_FRAME_MAGIC "\x28\xb5\x2f\xfd"

/* Every version so far is read alike. */
static gboolean is_expected(const char *bytes, size_t at, const char *expected)
{
    return at == strlen(FORMAT_MAGIC) ? bytes[at] >= '1' && bytes[at] <= expected[at]
                                      : bytes[at] == expected[at];
}

gboolean header_is_damaged(const char *bytes, size_t size)
{
    static const char expected[] = FORMAT_HEADER FIRST_FRAME_MAGIC;
    size_t wrong = 0, place = 0;
    for (size_t i = 0; size >= strlen(expected) && expected[i]; i++) {
        if (!is_expected(bytes, i, expected)) {
            wrong++;
            place = i;
        }
    }
    return wrong == 1 && place < strlen(FORMAT_HEADER) &&
           !(place == strlen(FORMAT_MAGIC) && bytes[place] >= '1' && bytes[place] <= '9');
}

gboolean header_is_cut(const char *bytes, size_t size)
{
    gboolean cut = size < strlen(FORMAT_HEADER);
    for (size_t i = 0; cut && i < size; i++)
        cut = is_expected(bytes, i, FORMAT_HEADER);
    return cut;
}
