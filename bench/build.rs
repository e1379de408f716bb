//! Compiles the EnTT peer, if `ENTT_INCLUDE` names the folder of its headers.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(entt)");
    println!("cargo::rerun-if-env-changed=ENTT_INCLUDE");
    println!("cargo::rerun-if-changed=src/peers/entt.cpp");
    let Some(headers) = std::env::var_os("ENTT_INCLUDE") else { return };
    cc::Build::new()
        .cpp(true)
        .std("c++20")
        .include(headers)
        .define("NDEBUG", None)
        // The same bits as Rust's arithmetic gives, and a square root that can be vectorised.
        .flags(["-ffp-contract=off", "-fno-math-errno", "-fno-semantic-interposition"])
        .file("src/peers/entt.cpp")
        .compile("entt_peer");
    println!("cargo::rustc-cfg=entt");
}
