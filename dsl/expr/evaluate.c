/* The values of checked expressions. Whole numbers have 64 bits and wrap around. */
#include "expr/expr.h"

#include <inttypes.h>
#include <string.h>

static datum whole(value_type type, int64_t integer) {
    return (datum){type, .integer = integer};
}

static double as_real(datum number) {
    return number.type == TYPE_REAL ? number.real : (double)number.integer;
}

static bool is_text(value_type type) {
    return type == TYPE_WORD || type == TYPE_STRING;
}

int compare_values(datum a, datum b) {
    if (is_text(a.type))
        return strcmp(a.text, b.text);
    if (a.type == TYPE_REAL || b.type == TYPE_REAL)
        return (as_real(a) > as_real(b)) - (as_real(a) < as_real(b));
    return (a.integer > b.integer) - (a.integer < b.integer);
}

const char *format_value(datum shown, gcn_arena *arena) {
    switch (shown.type) {
    case TYPE_BOOL:
        return shown.integer ? "true" : "false";
    case TYPE_WORD:
    case TYPE_STRING:
        return shown.text;
    case TYPE_REAL:
        return gcn_arena_format(arena, "%g", shown.real);
    default:
        return gcn_arena_format(arena, "%" PRId64, shown.integer);
    }
}

static bool read_usage(const gcn_usage *usage, const char *metric, datum *result) {
    const struct {
        const char *metric;
        uint32_t figure;
    } figures[] = {{"occupancy", usage->occupancy.waves.max},
                   {"vgprs", usage->vgprs},
                   {"agprs", usage->agprs},
                   {"sgprs", usage->sgprs},
                   {"spills", usage->vgpr_spills + usage->lds_spills},
                   {"sgpr_spills", usage->sgpr_spills},
                   {"scratch", usage->scratch},
                   {"lds", usage->lds},
                   {"instructions", usage->instructions}};
    for (size_t i = 0; i < GCN_COUNT_OF(figures); i++) {
        if (strcmp(figures[i].metric, metric) == 0) {
            *result = whole(TYPE_INT, figures[i].figure);
            return true;
        }
    }
    *result = (datum){TYPE_WORD, .text = gcn_limit_name(usage->occupancy.limited_by)};
    return strcmp(metric, "limited_by") == 0;
}

static datum measure(const gcn_metric *metric, gcn_function *fn, const gcn_usage *final) {
    datum result;
    if (final && read_usage(final, metric->name, &result))
        return result;
    gcn_value measured = metric->measure(fn);
    value_type type = (value_type)metric->type;
    if (is_text(type))
        return (datum){type, .text = measured.text ? measured.text : ""};
    return whole(type, type == TYPE_BOOL ? measured.integer != 0 : measured.integer);
}

static datum call(evaluation *self, const expr *node) {
    datum arguments[GCN_COUNT_OF(node->function->parameters)];
    for (uint32_t i = 0; i < node->operands.count; i++)
        arguments[i] = evaluate(self, node->operands.items[i]);
    return whole(node->value.type, node->function->call(self, arguments));
}

static int64_t undefined(evaluation *self, const char *why) {
    if (!self->why)
        self->why = why;
    return 0;
}

static int64_t integer_operation(evaluation *self, expr_kind kind, int64_t a, int64_t b) {
    uint64_t x = (uint64_t)a;
    uint64_t y = (uint64_t)b;
    switch (kind) {
    case EXPR_ADD:
        return (int64_t)(x + y);
    case EXPR_SUBTRACT:
        return (int64_t)(x - y);
    case EXPR_MULTIPLY:
        return (int64_t)(x * y);
    case EXPR_DIVIDE:
        return !b ? undefined(self, "divides by zero") : b == -1 ? (int64_t)(0 - x) : a / b;
    case EXPR_REMAINDER:
        return !b ? undefined(self, "divides by zero") : b == -1 ? 0 : a % b;
    case EXPR_SHIFT_LEFT:
        return y > 63 ? undefined(self, "shifts by a count outside 0 to 63") : (int64_t)(x << y);
    case EXPR_SHIFT_RIGHT:
        return y > 63 ? undefined(self, "shifts by a count outside 0 to 63") : a >> y;
    case EXPR_BIT_AND:
        return a & b;
    case EXPR_BIT_OR:
        return a | b;
    default:
        return a ^ b;
    }
}

static double real_operation(evaluation *self, expr_kind kind, double a, double b) {
    switch (kind) {
    case EXPR_ADD:
        return a + b;
    case EXPR_SUBTRACT:
        return a - b;
    case EXPR_MULTIPLY:
        return a * b;
    default:
        return b == 0 ? (double)undefined(self, "divides by zero") : a / b;
    }
}

static bool comparison_holds(expr_kind kind, int order) {
    if (order == 0)
        return kind == EXPR_EQUAL || kind == EXPR_LESS_EQUAL || kind == EXPR_GREATER_EQUAL;
    if (order < 0)
        return kind == EXPR_NOT_EQUAL || kind == EXPR_LESS || kind == EXPR_LESS_EQUAL;
    return kind == EXPR_NOT_EQUAL || kind == EXPR_GREATER || kind == EXPR_GREATER_EQUAL;
}

static datum operate(evaluation *self, const expr *node) {
    datum a = evaluate(self, node->operands.items[0]);
    if (node->kind == EXPR_NOT)
        return whole(TYPE_BOOL, !a.integer);
    if (node->kind == EXPR_COMPLEMENT)
        return whole(TYPE_INT, ~a.integer);
    if (node->kind == EXPR_NEGATE)
        return a.type == TYPE_REAL ? (datum){TYPE_REAL, .real = -a.real}
                                   : whole(TYPE_INT, (int64_t)(0 - (uint64_t)a.integer));
    if ((node->kind == EXPR_AND && !a.integer) || (node->kind == EXPR_OR && a.integer))
        return a;

    datum b = evaluate(self, node->operands.items[1]);
    if (node->kind == EXPR_AND || node->kind == EXPR_OR)
        return b;
    if (node->value.type == TYPE_BOOL)
        return whole(TYPE_BOOL, comparison_holds(node->kind, compare_values(a, b)));
    if (node->value.type == TYPE_REAL)
        return (datum){TYPE_REAL, .real = real_operation(self, node->kind, as_real(a), as_real(b))};
    return whole(TYPE_INT, integer_operation(self, node->kind, a.integer, b.integer));
}

datum evaluate(evaluation *self, const expr *node) {
    switch (node->kind) {
    case EXPR_LITERAL:
    case EXPR_VARIABLE:
        return node->value;
    case EXPR_IMMEDIATE:
        return whole(TYPE_INT, self->immediates[node->value.integer]);
    case EXPR_METRIC:
        return measure(node->metric, self->function, self->final);
    case EXPR_OLD_METRIC:
        return measure(node->metric, self->old, NULL);
    case EXPR_LLC_METRIC:
        return measure(node->metric, self->llc, self->llc_final);
    default:
        break;
    }
    datum result = node->kind == EXPR_CALL ? call(self, node) : operate(self, node);
    if (self->why && !self->failed)
        self->failed = node;
    return result;
}
