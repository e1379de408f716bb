//! Writes the first corpus, by default where `cargo fuzz` looks for it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus").into();
    motes_fuzz::seeds::write(std::env::args_os().nth(1).unwrap_or(usual).as_ref())
}
