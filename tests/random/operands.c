/* Chooses the registers of random instructions. */
#include "random/author.h"

void emit(author *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add(&self->body, "    ");
    text_vformat(&self->body, format, arguments);
    text_add_char(&self->body, '\n');
    va_end(arguments);
}

static uint32_t alignment(const author *self, bank kind, uint32_t width) {
    if (width == 1 || (kind == VECTOR && !self->has_matrix_cores))
        return 1;
    return kind == SCALAR && width > 2 ? 4 : 2;
}

static const char *class_name(author *self, bank kind, uint32_t width) {
    if (kind == SCALAR && width <= 2)
        return width == 1 ? "sreg_32_xm0_xexec" : "sreg_64_xexec";
    if (width == 1)
        return "vgpr_32";
    return gcn_arena_format(self->arena, "%s_%u%s", kind == SCALAR ? "sgpr" : "vreg", 32 * width,
                            kind == VECTOR && self->has_matrix_cores ? "_align2" : "");
}

static variable declare(author *self, bank kind, uint32_t width, const char *reg_class) {
    text_format(&self->registers, "  - { id: %u, class: %s }\n", self->next_register, reg_class);
    self->scalar_pieces += kind == SCALAR ? width : 0;
    return (variable){self->next_register++, width};
}

const char *part_of(author *self, variable whole, uint32_t first, uint32_t width) {
    text_buffer name = {.arena = self->arena};
    text_format(&name, "%%%u", whole.number);
    for (uint32_t i = 0; width < whole.width && i < width; i++)
        text_format(&name, "%csub%u", i ? '_' : '.', first + i);
    return text_string(&name);
}

const char *temporary(author *self, bank kind, uint32_t width) {
    return part_of(self, declare(self, kind, width, class_name(self, kind, width)), 0, width);
}

const char *temporary_of_class(author *self, const char *reg_class) {
    return part_of(self, declare(self, VECTOR, 1, reg_class), 0, 1);
}

const char *new_variable(author *self, bank kind, uint32_t width) {
    variable made = declare(self, kind, width, class_name(self, kind, width));
    GCN_PUSH(self->arena, &self->in_scope[kind], made);
    return part_of(self, made, 0, width);
}

/* Half of the time it looks among the latest variables, which makes chains. NULL if none fits. */
static const char *old_part(author *self, bank kind, uint32_t width) {
    enum { TRIES = 6, LATEST = 4 };
    uint32_t count = self->in_scope[kind].count, step = alignment(self, kind, width);
    for (uint32_t i = 0; count && i < TRIES; i++) {
        uint32_t back = roll(self, count > LATEST && roll(self, 2) ? LATEST : count);
        variable whole = self->in_scope[kind].items[count - 1 - back];
        if (whole.width == width || (whole.width > width && width <= 4))
            return part_of(self, whole, step * roll(self, (whole.width - width) / step + 1), width);
    }
    return NULL;
}

const char *input(author *self, bank kind, uint32_t width) {
    const char *old = old_part(self, kind, width);
    if (old)
        return old;
    build_tuple(self, kind, width);
    return part_of(self, self->in_scope[kind].items[self->in_scope[kind].count - 1], 0, width);
}

const char *result(author *self, bank kind, uint32_t width) {
    const char *old = roll(self, 4) ? NULL : old_part(self, kind, width);
    return old ? old : new_variable(self, kind, width);
}

static void fill_piece(author *self, bank kind, const char *piece) {
    const char *source = input(self, kind == VECTOR && roll(self, 4) ? VECTOR : SCALAR, 1);
    const char *other = input(self, kind, 1);
    uint32_t way = roll(self, 4);
    if (way < 2)
        emit(self, "%s = COPY %s", piece, source);
    else if (kind == SCALAR && way == 2)
        emit(self, "%s = S_MOV_B32 %u", piece, roll(self, 100));
    else if (kind == SCALAR)
        emit(self, "%s = S_MUL_I32 %s, %s", piece, source, other);
    else if (way == 2)
        emit(self, "%s = V_MOV_B32_e32 %u, implicit $exec", piece, roll(self, 100));
    else
        emit(self, "%s = V_SUB_U32_e32 %s, %s, implicit $exec", piece, source, other);
}

void build_tuple(author *self, bank kind, uint32_t width) {
    variable made = declare(self, kind, width, class_name(self, kind, width));
    uint32_t start = roll(self, width);
    for (uint32_t i = 0; i < width; i++)
        fill_piece(self, kind,
                   gcn_arena_format(self->arena, "%s%s", i || width == 1 ? "" : "undef ",
                                    part_of(self, made, (start + i) % width, 1)));
    GCN_PUSH(self->arena, &self->in_scope[kind], made);
}
