/* A walk to the attribute groups (llvm.org/docs/BitCodeFormat.html). LLVM writes them before the
 * module defines any abbreviation, so plain records and nested blocks are all there is to read. */
#include "llvm/bitcode.h"

#include "support/text.h"

#include <string.h>

enum { END_BLOCK = 0, ENTER_BLOCK = 1, PLAIN_RECORD = 3 };
enum { MODULE_BLOCK = 8, ATTRIBUTE_GROUP_BLOCK = 10 };
enum { KEY_AND_VALUE = 4 };

typedef struct bit_reader {
    const unsigned char *bytes;
    uint64_t position, end; /* in bits; reading past the end gives zeroes */
    uint32_t id_width;      /* of the entries of the current block */
} bit_reader;

static uint64_t read_fixed(bit_reader *in, uint32_t width) {
    uint64_t value = 0;
    for (uint32_t bit = 0; bit < width && in->position < in->end; bit++, in->position++)
        value |= (uint64_t)(in->bytes[in->position / 8] >> (in->position % 8) & 1) << bit;
    return value;
}

static uint64_t read_variable(bit_reader *in, uint32_t width) {
    const uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t value = 0;
    uint64_t chunk = more;
    for (uint32_t shift = 0; (chunk & more) && shift < 64; shift += width - 1) {
        chunk = read_fixed(in, width);
        value |= (chunk & ~more) << shift;
    }
    return value;
}

/* Gives each operand as one character, which is all that strings need. */
static void read_record(bit_reader *in, text_buffer *operands) {
    read_variable(in, 6); /* its code */
    operands->length = 0;
    for (uint64_t left = read_variable(in, 6); left && in->position < in->end; left--)
        text_add_char(operands, (char)read_variable(in, 6));
}

static bool enter_block(bit_reader *in, uint64_t wanted, text_buffer *scratch) {
    for (uint64_t id; (id = read_fixed(in, in->id_width)) != END_BLOCK;) {
        if (id == PLAIN_RECORD) {
            read_record(in, scratch);
            continue;
        }
        if (id != ENTER_BLOCK)
            return false;
        uint64_t block = read_variable(in, 8);
        uint64_t id_width = read_variable(in, 4);
        in->position = (in->position + 31) / 32 * 32;
        uint64_t words = read_fixed(in, 32);
        if (block == wanted) {
            in->id_width = (uint32_t)id_width;
            return id_width <= 32;
        }
        in->position += words * 32;
    }
    return false;
}

const char *bitcode_attribute(gcn_arena *arena, blob bitcode, const char *key) {
    if (!text_starts_with(bitcode.bytes, "BC\xc0\xde"))
        return NULL;
    bit_reader in = {(const unsigned char *)bitcode.bytes, 32, (uint64_t)bitcode.length * 8, 2};
    text_buffer record = {.arena = arena};
    if (!enter_block(&in, MODULE_BLOCK, &record) ||
        !enter_block(&in, ATTRIBUTE_GROUP_BLOCK, &record))
        return NULL;
    const char *marker = gcn_arena_format(arena, "%c%s", KEY_AND_VALUE, key);
    size_t marker_size = strlen(marker) + 1;
    while (read_fixed(&in, in.id_width) == PLAIN_RECORD) {
        read_record(&in, &record);
        const char *operands = text_string(&record);
        const char *found = memmem(operands, record.length, marker, marker_size);
        if (found)
            return found + marker_size;
    }
    return NULL;
}
