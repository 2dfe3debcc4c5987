/* The parts of a `for await` loop that close its iterator as the standard says: after an exception
 * in the body, with a wait for `return()`, and not at all after an exception in `next()`. */

/* Jumps to the first step. Stack: iterator next catch_offset -> iterator next */
static int v8_emit_for_await_start(JSParseState *s)
{
    emit_op(s, OP_for_await_of_start);
    emit_op(s, OP_drop);
    return emit_goto(s, OP_goto, -1);
}

static void v8_emit_local(JSParseState *s, int opcode, int local)
{
    emit_op(s, opcode);
    emit_u16(s, local);
}

/* Whatever closing throws is dropped, and so is the TypeError if there is no `return` to call.
 * Stack: iterator next exception -> */
static void v8_emit_close_and_rethrow(JSParseState *s, int temporary)
{
    emit_op(s, OP_nip);
    emit_op(s, OP_swap);
    v8_emit_local(s, OP_put_loc, temporary);
    int label_failed = emit_goto(s, OP_catch, -1);
    v8_emit_local(s, OP_get_loc, temporary);
    emit_op(s, OP_get_field2);
    emit_atom(s, JS_ATOM_return);
    emit_op(s, OP_call_method);
    emit_u16(s, 0);
    emit_op(s, OP_await);
    emit_op(s, OP_drop); /* the result */
    emit_op(s, OP_drop); /* the catch offset */
    emit_op(s, OP_throw);

    emit_label(s, label_failed);
    emit_op(s, OP_drop);
    emit_op(s, OP_throw);
}

/* Stack: iterator next catch_offset -> iterator next catch_offset value done */
static int v8_emit_for_await_step(JSParseState *s, int label_step)
{
    /* A catch offset must be pushed at the depth where it stays, so values wait here meanwhile. */
    int temporary = add_var(s->ctx, s->cur_func, JS_ATOM__ret_);
    if (temporary < 0)
        return -1;

    emit_op(s, OP_drop);
    emit_label(s, label_step);
    emit_op(s, OP_dup2);
    emit_op(s, OP_call_method);
    emit_u16(s, 0);
    emit_op(s, OP_await);
    v8_emit_local(s, OP_put_loc, temporary);

    int label_threw = emit_goto(s, OP_catch, -1);
    int label_unwrap = emit_goto(s, OP_goto, -1);
    emit_label(s, label_threw);
    v8_emit_close_and_rethrow(s, temporary);

    emit_label(s, label_unwrap);
    v8_emit_local(s, OP_get_loc, temporary);
    emit_op(s, OP_iterator_get_value_done);
    return 0;
}
