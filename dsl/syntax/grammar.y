/* The grammar of pipeline files. An action only builds a node; checks come later, in plain C. */
%require "3.7"
%define api.prefix {dsl_}
%define api.pure full
%define api.push-pull push
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.value.type union
%define api.location.type {extent}
%define parse.error custom
%define parse.lac full
%locations
%parse-param {parser *self}

%code requires {
#include "syntax/parser.h"
}

%code {
#define YYMAXDEPTH 2000
#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole).begin = (count) ? (parts)[1].begin : (parts)[0].end, (whole).end = (parts)[count].end)

#define WORD(where) make_word(self, where)
#define EXPR(where, what, ...) make_expr(self, where, (expr){.kind = EXPR_##what, __VA_ARGS__})
#define OPERATION(where, what, left, right) make_operation(self, where, EXPR_##what, left, right)
#define NODE(where, what, ...) \
    make_statement(self, where, (statement){.kind = STATEMENT_##what, __VA_ARGS__})
#define ADD(list, item) add_statement(self, list, item)
#define NONE(type) ((type){0})

static void dsl_error(const extent *where, parser *self, const char *message);
}

%token END 0 "the end of the file"
%token NAME "a name" NUMBER "a number" STRING "a string" VARIABLE "a %variable"
%token PHYSICAL "a $register" WILDCARD "'_'"
%token SEMICOLON "';'" COLON "':'" COMMA "','" DOT "'.'" ASSIGN "'='"
%token OPEN "'{'" CLOSE "'}'" LEFT "'('" RIGHT "')'" BANG "'!'" TILDE "'~'"
%token OR "'||'" AND "'&&'" EQUAL "'=='" NOT_EQUAL "'!='" LESS "'<'" LESS_EQUAL "'<='"
%token GREATER "'>'" GREATER_EQUAL "'>='" BAR "'|'" CARET "'^'" AMPERSAND "'&'"
%token SHIFT_LEFT "'<<'" SHIFT_RIGHT "'>>'" PLUS "'+'" MINUS "'-'" STAR "'*'" SLASH "'/'"
%token PERCENT "'%'"
/* After an error, parser.c skips to the next statement and sends RESUME. */
%token INVALID RESUME
/* The keywords come last, from AFTER on. */
%token AFTER "'after'" BEFORE "'before'" BEST "'best'" BY "'by'" CLASS "'class'" ELSE "'else'"
%token EXPECT "'expect'" FALLBACK "'fallback'" FOR "'for'" IF "'if'" INCLUDE "'include'"
%token INPUT "'input'" KEEP "'keep'" LET "'let'" LOAD "'load'" MATCH "'match'" ORDER "'order'"
%token OUTPUT "'output'" REPEAT "'repeat'" REPLACE "'replace'" RULE "'rule'" RULES "'rules'"
%token SEQUENCE "'sequence'" STAGE "'stage'" TARGET "'target'" TRY "'try'" VERSION "'version'"
%token USE "'use'" WHERE "'where'"

/* Unlike in C, the bit operators bind tighter than the comparisons. */
%left OR
%left AND
%nonassoc EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL
%left BAR
%left CARET
%left AMPERSAND
%left SHIFT_LEFT SHIFT_RIGHT
%left PLUS MINUS
%left STAR SLASH PERCENT
%precedence BANG

%type <word> name string name_or_string
%type <word_list> anchor patterns classes opcodes
%type <expr *> expr register result
%type <expr_list> exprs operands results
%type <argument_list> arguments
%type <statement *> declaration top_if statement if expect rule clause instr let call
%type <statement_list> declarations top_else block statements else branches steps members clauses
%type <statement_list> instrs settings

%%

file: declarations { self->result = $1; }

skipped: error RESUME { yyerrok; }

declarations:
  %empty                   { $$ = NONE(statement_list); }
| declarations declaration { $$ = ADD($1, $2); }
| declarations skipped

declaration:
  VERSION expr SEMICOLON                { $$ = NODE(@$, VERSION, .expr = $2); }
| TARGET name_or_string SEMICOLON       { $$ = NODE(@$, TARGET, .name = $2); }
| INPUT string SEMICOLON                { $$ = NODE(@$, INPUT, .name = $2); }
| OUTPUT string SEMICOLON               { $$ = NODE(@$, OUTPUT, .name = $2); }
| LOAD string SEMICOLON                 { $$ = NODE(@$, LOAD, .name = $2); }
| INCLUDE string SEMICOLON              { $$ = NODE(@$, INCLUDE, .name = $2); }
| FALLBACK name SEMICOLON               { $$ = NODE(@$, FALLBACK, .name = $2); }
| FOR patterns OPEN settings CLOSE      { $$ = NODE(@$, FOR, .words = $2, .body = $4); }
| STAGE name anchor block               { $$ = NODE(@$, STAGE, .name = $2, .words = $3, .body = $4); }
| SEQUENCE name block                   { $$ = NODE(@$, SEQUENCE, .name = $2, .body = $3); }
| CLASS name ASSIGN classes SEMICOLON   { $$ = NODE(@$, CLASS, .name = $2, .words = $4); }
| ORDER name OPEN steps CLOSE           { $$ = NODE(@$, ORDER, .name = $2, .body = $4); }
| RULES name OPEN members CLOSE         { $$ = NODE(@$, RULES, .name = $2, .body = $4); }
| let
| rule
| expect
| top_if

let: LET name ASSIGN expr SEMICOLON { $$ = NODE(@$, LET, .name = $2, .expr = $4); }

settings:
  %empty                        { $$ = NONE(statement_list); }
| settings let                  { $$ = ADD($1, $2); }
| settings call                 { $$ = ADD($1, $2); }
| settings USE string SEMICOLON { $$ = ADD($1, NODE(@2, USE, .name = $3)); }
| settings skipped

top_if:
  IF expr OPEN declarations CLOSE top_else
    { $$ = NODE(@$, IF, .expr = $2, .body = $4, .otherwise = $6); }

top_else:
  %empty                       { $$ = NONE(statement_list); }
| ELSE OPEN declarations CLOSE { $$ = $3; }
| ELSE top_if                  { $$ = ADD(NONE(statement_list), $2); }

anchor:
  %empty      { $$ = NONE(word_list); }
| BEFORE name { $$ = add_word(self, add_word(self, NONE(word_list), WORD(@1)), $2); }
| AFTER name  { $$ = add_word(self, add_word(self, NONE(word_list), WORD(@1)), $2); }

expect:
  EXPECT expr SEMICOLON                { $$ = NODE(@$, EXPECT, .expr = $2); }
| EXPECT patterns COLON expr SEMICOLON { $$ = NODE(@$, EXPECT, .words = $2, .expr = $4); }

patterns:
  string                { $$ = add_word(self, NONE(word_list), $1); }
| patterns COMMA string { $$ = add_word(self, $1, $3); }

/* What runs per function */

block: OPEN statements CLOSE { $$ = $2; }

statements:
  %empty               { $$ = NONE(statement_list); }
| statements statement { $$ = ADD($1, $2); }
| statements skipped

call:
  name SEMICOLON                        { $$ = NODE(@$, CALL, .name = $1); }
| name LEFT RIGHT SEMICOLON             { $$ = NODE(@$, CALL, .name = $1); }
| name LEFT arguments RIGHT SEMICOLON   { $$ = NODE(@$, CALL, .name = $1, .arguments = $3); }

statement:
  call
| FOR patterns block                    { $$ = NODE(@$, FOR, .words = $2, .body = $3); }
| TRY block KEEP IF expr SEMICOLON      { $$ = NODE(@$, TRY, .body = $2, .expr = $5); }
| BEST BY exprs OPEN branches CLOSE     { $$ = NODE(@$, BEST, .exprs = $3, .body = $5); }
| REPEAT block                          { $$ = NODE(@$, REPEAT, .body = $2); }
| REPEAT expr block                     { $$ = NODE(@$, REPEAT, .expr = $2, .body = $3); }
| expect
| if

if: IF expr block else { $$ = NODE(@$, IF, .expr = $2, .body = $3, .otherwise = $4); }

else:
  %empty     { $$ = NONE(statement_list); }
| ELSE block { $$ = $2; }
| ELSE if    { $$ = ADD(NONE(statement_list), $2); }

branches:
  %empty         { $$ = NONE(statement_list); }
| branches block { $$ = ADD($1, NODE(@2, BRANCH, .body = $2)); }
| branches skipped

arguments:
  name COLON expr                 { $$ = add_argument(self, NONE(argument_list), $1, $3); }
| arguments COMMA name COLON expr { $$ = add_argument(self, $1, $3, $5); }

/* Ordering rules */

steps:
  %empty                       { $$ = NONE(statement_list); }
| steps expr classes SEMICOLON { $$ = ADD($1, NODE(@2, STEP, .expr = $2, .words = $3)); }
| steps skipped

classes:
  name_or_string             { $$ = add_word(self, NONE(word_list), $1); }
| classes BAR name_or_string { $$ = add_word(self, $1, $3); }

/* Rewrite rules */

members:
  %empty                 { $$ = NONE(statement_list); }
| members rule           { $$ = ADD($1, $2); }
| members name SEMICOLON { $$ = ADD($1, NODE(@2, CALL, .name = $2)); }
| members skipped

rule: RULE name OPEN clauses CLOSE { $$ = NODE(@$, RULE, .name = $2, .body = $4); }

clauses:
  %empty         { $$ = NONE(statement_list); }
| clauses clause { $$ = ADD($1, $2); }
| clauses skipped

clause:
  MATCH OPEN instrs CLOSE   { $$ = NODE(@$, MATCH, .body = $3); }
| WHERE expr SEMICOLON      { $$ = NODE(@$, WHERE, .expr = $2); }
| REPLACE OPEN instrs CLOSE { $$ = NODE(@$, REPLACE, .body = $3); }

instrs:
  %empty       { $$ = NONE(statement_list); }
| instrs instr { $$ = ADD($1, $2); }
| instrs skipped

instr:
  opcodes operands SEMICOLON { $$ = NODE(@$, INSTR, .words = $1, .exprs = $2); }
| results ASSIGN opcodes operands SEMICOLON
    { $$ = NODE(@$, INSTR, .results = $1, .words = $3, .exprs = $4); }

opcodes:
  name             { $$ = add_word(self, NONE(word_list), $1); }
| opcodes BAR name { $$ = add_word(self, $1, $3); }

operands:
  %empty { $$ = NONE(expr_list); }
| exprs

results:
  result               { $$ = add_expr(self, NONE(expr_list), $1); }
| results COMMA result { $$ = add_expr(self, $1, $3); }

result:
  register
| VARIABLE COLON name { $$ = EXPR(@$, VARIABLE, .name = WORD(@1), .reg_class = $3); }
| VARIABLE DOT name COLON name {
    $$ = EXPR(@$, VARIABLE, .name = WORD(@1), .member = $3, .reg_class = $5);
  }

register:
  VARIABLE          { $$ = EXPR(@$, VARIABLE, .name = WORD(@1)); }
| VARIABLE DOT name { $$ = EXPR(@$, VARIABLE, .name = WORD(@1), .member = $3); }
| PHYSICAL          { $$ = EXPR(@$, PHYSICAL, .name = WORD(@1)); }
| WILDCARD          { $$ = EXPR(@$, WILDCARD, .name = WORD(@1)); }

/* Expressions */

exprs:
  expr             { $$ = add_expr(self, NONE(expr_list), $1); }
| exprs COMMA expr { $$ = add_expr(self, $1, $3); }

expr:
  NUMBER                  { $$ = make_number(self, @1); }
| string                  { $$ = EXPR(@$, LITERAL, .value = {TYPE_STRING, .text = $1.text}); }
| name                    { $$ = EXPR(@$, NAME, .name = $1); }
| name DOT name           { $$ = EXPR(@$, MEMBER, .name = $1, .member = $3); }
| name LEFT exprs RIGHT   { $$ = EXPR(@$, CALL, .name = $1, .operands = $3); }
| register
| LEFT expr RIGHT         { $$ = $2; }
| BANG expr               { $$ = OPERATION(@$, NOT, $2, NULL); }
| MINUS expr %prec BANG   { $$ = OPERATION(@$, NEGATE, $2, NULL); }
| TILDE expr %prec BANG   { $$ = OPERATION(@$, COMPLEMENT, $2, NULL); }
| expr OR expr            { $$ = OPERATION(@$, OR, $1, $3); }
| expr AND expr           { $$ = OPERATION(@$, AND, $1, $3); }
| expr EQUAL expr         { $$ = OPERATION(@$, EQUAL, $1, $3); }
| expr NOT_EQUAL expr     { $$ = OPERATION(@$, NOT_EQUAL, $1, $3); }
| expr LESS expr          { $$ = OPERATION(@$, LESS, $1, $3); }
| expr LESS_EQUAL expr    { $$ = OPERATION(@$, LESS_EQUAL, $1, $3); }
| expr GREATER expr       { $$ = OPERATION(@$, GREATER, $1, $3); }
| expr GREATER_EQUAL expr { $$ = OPERATION(@$, GREATER_EQUAL, $1, $3); }
| expr BAR expr           { $$ = OPERATION(@$, BIT_OR, $1, $3); }
| expr CARET expr         { $$ = OPERATION(@$, BIT_XOR, $1, $3); }
| expr AMPERSAND expr     { $$ = OPERATION(@$, BIT_AND, $1, $3); }
| expr SHIFT_LEFT expr    { $$ = OPERATION(@$, SHIFT_LEFT, $1, $3); }
| expr SHIFT_RIGHT expr   { $$ = OPERATION(@$, SHIFT_RIGHT, $1, $3); }
| expr PLUS expr          { $$ = OPERATION(@$, ADD, $1, $3); }
| expr MINUS expr         { $$ = OPERATION(@$, SUBTRACT, $1, $3); }
| expr STAR expr          { $$ = OPERATION(@$, MULTIPLY, $1, $3); }
| expr SLASH expr         { $$ = OPERATION(@$, DIVIDE, $1, $3); }
| expr PERCENT expr       { $$ = OPERATION(@$, REMAINDER, $1, $3); }

name: NAME { $$ = WORD(@1); }

string: STRING { $$ = WORD(@1); }

name_or_string: name | string

%%

/* Bison's only other complaint is a full stack. */
static void dsl_error(const extent *where, parser *self, const char *message) {
    (void)message;
    complain(self->errors, gcn_at(self->source, where->begin), "this is nested too deeply");
}

bool grammar_accepts(dsl_pstate *state, int kind) {
    yysymbol_kind_t kinds[YYNTOKENS];
    for (int i = yypstate_expected_tokens(state, kinds, YYNTOKENS); i-- > 0;)
        if ((int)kinds[i] == kind)
            return true;
    return false;
}

/* Names the tokens that may come next, with the many that begin or go on with a value as one. */
static int yyreport_syntax_error(const yypcontext_t *context, parser *self) {
    yysymbol_kind_t kinds[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    bool allowed[YYNTOKENS] = {false};
    for (int i = 0; i < count; i++)
        allowed[kinds[i]] = true;

    const char *names[YYNTOKENS + 1] = {NULL};
    int named = 0;
    bool value_starts = allowed[YYSYMBOL_TILDE];
    bool value_goes_on = allowed[YYSYMBOL_PLUS];
    if (value_starts)
        names[named++] = "a value";
    for (int i = 0; i < count; i++) {
        yysymbol_kind_t kind = kinds[i];
        bool is_operator = kind >= YYSYMBOL_BANG && kind <= YYSYMBOL_PERCENT;
        bool in_value = is_operator || kind == YYSYMBOL_LEFT || kind == YYSYMBOL_DOT ||
                        (value_starts && kind <= YYSYMBOL_WILDCARD);
        if (kind != YYSYMBOL_YYEOF && !(in_value && (value_starts || value_goes_on)))
            names[named++] = yysymbol_name(kind);
    }
    if (value_goes_on)
        names[named] = "an operator";
    parser_report_unexpected(self, names);
    return 0;
}
