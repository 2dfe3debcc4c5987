use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The embedded JavaScript engine takes its time zone from the C library, and scripts must see UTC everywhere.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("TZ", "UTC0") };
    skill_sandbox::cli::main()
}
