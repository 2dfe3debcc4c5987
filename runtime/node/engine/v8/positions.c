/* The source positions that the parser records for calls, loads and assignments. */

/* V8 counts columns in UTF-16 units. Counting goes on from the last token, in either direction,
 * so that a minified file of one line takes linear time. */
static int v8_token_column(JSParseState *s)
{
    if (s->counted_line != s->token.line_start) {
        s->counted_line = s->token.line_start;
        s->counted_to = s->token.line_start;
        s->counted_units = 0;
    }
    while (s->counted_to != s->token.ptr) {
        bool forwards = s->counted_to < s->token.ptr;
        uint8_t byte = forwards ? *s->counted_to++ : *--s->counted_to;
        int units = 1;
        if (byte >= 0xf0)
            units = 2;
        else if ((byte & 0xc0) == 0x80)
            units = 0;
        s->counted_units += forwards ? units : -units;
    }
    return max_int(1, s->counted_units + 1);
}

static V8Position v8_token_position(JSParseState *s)
{
    return (V8Position){ s->token.line_num, s->token.col_num };
}

/* A call is placed at the name before its parenthesis, unless that name is a reserved word. */
static V8Position v8_name_position(JSParseState *s)
{
    int token = s->token.val;
    if (token == TOK_IDENT || token == TOK_AWAIT || token == TOK_USING ||
        (token >= TOK_IMPLEMENTS && token <= TOK_YIELD))
        return v8_token_position(s);
    return (V8Position){ 0, 0 };
}

static void v8_emit_position(JSParseState *s, V8Position position)
{
    emit_source_loc_at(s, position.line, position.column);
}
