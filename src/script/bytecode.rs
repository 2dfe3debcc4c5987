//! JavaScript that is parsed once, and then loaded into any number of engines.

use std::ffi::CString;
use std::{fmt, slice};

use rquickjs::{Ctx, Error, FromJs, Value, qjs};

/// A script in sloppy mode. Only [`Bytecode::compile`] makes one, since the engine trusts what it loads.
pub struct Bytecode(Box<[u8]>);

impl Bytecode {
    /// Runs none of it. Stack traces give it the name `file`.
    pub fn compile(ctx: &Ctx, code: &str, file: &str) -> rquickjs::Result<Self> {
        let (raw, file, terminated) = (ctx.as_raw().as_ptr(), CString::new(file)?, format!("{code}\0"));
        let flags = (qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY) as i32;
        // SAFETY: `ctx` is live, both texts end in a zero, and the buffer is copied before the engine takes it back.
        unsafe {
            let function = qjs::JS_Eval(raw, terminated.as_ptr().cast(), code.len() as _, file.as_ptr(), flags);
            let (function, mut length) = (unless_thrown(function)?, 0);
            let buffer = qjs::JS_WriteObject(raw, &mut length, function, qjs::JS_WRITE_OBJ_BYTECODE as i32);
            qjs::JS_FreeValue(raw, function);
            if buffer.is_null() {
                return Err(Error::Exception);
            }
            let bytes = slice::from_raw_parts(buffer, length as usize).into();
            qjs::js_free(raw, buffer.cast());
            Ok(Self(bytes))
        }
    }

    /// Gives the value of its last statement.
    pub fn run<'js, T: FromJs<'js>>(&self, ctx: &Ctx<'js>) -> rquickjs::Result<T> {
        let raw = ctx.as_raw().as_ptr();
        // SAFETY: this build of the engine wrote the bytes. It copies them, and evaluating consumes the function.
        let value = unsafe {
            let function =
                qjs::JS_ReadObject(raw, self.0.as_ptr(), self.0.len() as _, qjs::JS_READ_OBJ_BYTECODE as i32);
            Value::from_raw(ctx.clone(), unless_thrown(qjs::JS_EvalFunction(raw, unless_thrown(function)?))?)
        };
        value.get()
    }
}

impl fmt::Debug for Bytecode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} bytes of bytecode", self.0.len())
    }
}

fn unless_thrown(value: qjs::JSValue) -> rquickjs::Result<qjs::JSValue> {
    // SAFETY: it only reads the tag.
    if unsafe { qjs::JS_IsException(value) } { Err(Error::Exception) } else { Ok(value) }
}
