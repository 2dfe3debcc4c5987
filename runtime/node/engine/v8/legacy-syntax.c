/* What old code relies on, and V8 therefore still accepts. */

typedef enum V8TargetKind { V8_ASSIGNED, V8_PREFIX, V8_POSTFIX, V8_LOOP_TARGET } V8TargetKind;

static const char *const v8_target_places[] = {
    [V8_ASSIGNED] = "in assignment",
    [V8_PREFIX] = "expression in prefix operation",
    [V8_POSTFIX] = "expression in postfix operation",
    [V8_LOOP_TARGET] = "in for-loop",
};

static void v8_throw_call_as_target(JSContext *ctx, int kind)
{
    JS_ThrowReferenceError(ctx, "Invalid left-hand side %s", v8_target_places[kind]);
}

static V8TargetKind v8_target_kind(JSParseState *s, int operator)
{
    if (operator == TOK_INC || operator == TOK_DEC)
        return s->token.val == operator ? V8_POSTFIX : V8_PREFIX;
    return operator == TOK_FOR ? V8_LOOP_TARGET : V8_ASSIGNED;
}

static bool v8_is_assigned_call(JSParseState *s, int operator)
{
    int opcode = get_prev_opcode(s->cur_func);
    if (opcode != OP_call && opcode != OP_call_method)
        return false;
    bool is_assignment = operator == '=' || (operator >= TOK_MUL_ASSIGN && operator <= TOK_POW_ASSIGN);
    return is_assignment || operator == TOK_INC || operator == TOK_DEC || operator == TOK_FOR;
}

/* `f() = 1` compiles. It calls `f` and then throws. */
static void v8_allow_call_as_target(JSParseState *s, int operator)
{
    if (!v8_is_assigned_call(s, operator))
        return;
    emit_op(s, OP_throw_error);
    emit_atom(s, JS_ATOM_NULL);
    emit_u8(s, V8_THROW_CALL_AS_TARGET + v8_target_kind(s, operator));
    /* Never reached, but a target that the parser can go on with. */
    emit_op(s, OP_get_field);
    emit_atom(s, JS_ATOM_value);
}

/* Whether a lexical name keeps a block's function from being a variable of the enclosing function
 * too. Another block-level function does not. */
static bool v8_is_block_function_hidden(JSFunctionDef *function, JSAtom name)
{
    int index = find_lexical_decl(function->ctx, function, name, function->scope_first, false);
    while (index >= 0 && index < GLOBAL_VAR_OFFSET) {
        JSVarDef *earlier = &function->vars[index];
        if (earlier->var_kind != JS_VAR_FUNCTION_DECL)
            break;
        index = find_lexical_decl(function->ctx, function, name, earlier->scope_next, false);
    }
    return index >= 0;
}
