//! `include_dir!` cannot tell cargo which files it embedded.

fn main() {
    println!("cargo::rerun-if-changed=runtime");
}
