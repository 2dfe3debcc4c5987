//! Write an Alexa skill as an ordinary Rust function, and build it with `cargo build --target wasm32-wasip2`.
//!
//! ```ignore
//! use skill_sandbox_guest::{Request, Response, Result};
//!
//! skill_sandbox_guest::skill!(handle);
//!
//! fn handle(request: &Request) -> Result<Response> {
//!     Ok(Response::tell(format!("You speak {}.", request.locale())))
//! }
//! ```
//!
//! `SystemTime`, `thread::sleep`, `env::var` and `println!` reach the mocks through WASI.

pub mod dynamodb;
mod request;
mod response;

pub use serde_json::{Value, json};

pub use self::bindings::skill_sandbox::skill::{clock, http};
pub use self::request::{Body, Intent, Request, Slot};
pub use self::response::Response;

/// The WIT package as it is, for whatever the wrappers leave out.
pub mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "skill",
        pub_export_macro: true,
        default_bindings_module: "::skill_sandbox_guest::bindings",
    });
}

pub type Error = Box<dyn std::error::Error>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Exports a `fn(&Request) -> Result<Response>` as the component's handler.
#[macro_export]
macro_rules! skill {
    ($handler:path) => {
        struct ExportedSkill;

        impl $crate::bindings::Guest for ExportedSkill {
            fn handle(envelope: String) -> ::std::result::Result<String, $crate::bindings::HandlerError> {
                $crate::serve(&envelope, $handler)
            }
        }

        $crate::bindings::export!(ExportedSkill);
    };
}

/// Translates a key with i18next's options, such as `json!({ "count": 2 })`. Of an array it picks one element.
pub fn translate(locale: &str, key: &str, options: &Value) -> String {
    let options = if options.is_null() { String::new() } else { options.to_string() };
    bindings::skill_sandbox::skill::i18n::translate(locale, key, &options)
}

#[doc(hidden)]
pub fn serve(envelope: &str, handler: fn(&Request) -> Result<Response>) -> Result<String, bindings::HandlerError> {
    let answer = || {
        let request: Request = serde_json::from_str(envelope)?;
        let response = handler(&request)?;
        Result::<_>::Ok(response.into_envelope(request)?)
    };
    answer().map_err(|error| {
        let causes = std::iter::successors(error.source(), |cause| cause.source());
        let stack = Vec::from_iter(causes.map(|cause| format!("caused by: {cause}"))).join("\n");
        bindings::HandlerError { message: error.to_string(), stack: Some(stack).filter(|stack| !stack.is_empty()) }
    })
}
