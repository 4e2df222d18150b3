/* What the lexer, the grammar and the loop that joins them share. */
#ifndef GCN_DSL_SYNTAX_PARSER_H
#define GCN_DSL_SYNTAX_PARSER_H

#include "reporter.h"
#include "syntax/tree.h"

/* Bison's location: byte offsets in the source. */
typedef struct extent {
    uint32_t begin, end;
} extent;

typedef struct token {
    int kind;
    extent extent;
    const char *problem; /* why a TOKEN_INVALID is one */
} token;

typedef struct parser {
    reporter *errors;
    gcn_arena *arena;
    const gcn_source *source;
    GCN_VECTOR(token) tokens; /* the last is the end of the file */
    uint32_t next;            /* the token that the grammar is looking at */
    bool lost;                /* that token was a syntax error */
    bool lacks_semicolon;     /* and the error is just that the line before it has no ';' */
    statement_list result;
} parser;

/* Reports every syntax error that it finds, and returns false if there was one. */
bool parse_source(statement_list *out, reporter *errors, const gcn_source *source);

/* lexer.l */
void lex_source(parser *self, gcn_arena *scratch);

/* grammar.y */
struct dsl_pstate;
bool grammar_accepts(struct dsl_pstate *state, int kind);

/* parser.c; `expected` holds the names of tokens and ends in NULL. */
void parser_report_unexpected(parser *self, const char *const *expected);

/* tree.c: the constructors that the grammar's actions call */
word make_word(parser *self, extent where);
expr *make_expr(parser *self, extent where, expr shape);
expr *make_number(parser *self, extent where);
expr *make_operation(parser *self, extent where, expr_kind kind, expr *left, expr *right);
statement *make_statement(parser *self, extent where, statement shape);
word_list add_word(parser *self, word_list list, word item);
expr_list add_expr(parser *self, expr_list list, expr *item);
argument_list add_argument(parser *self, argument_list list, word name, expr *given);
statement_list add_statement(parser *self, statement_list list, statement *item);

#endif
