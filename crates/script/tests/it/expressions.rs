use motes_script::{Scripts, Source};

use crate::common::{eval, world};

/// Each is evaluated twice: from constants, which the checker computes, and from inputs.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let variables = "KIND byte: u8 = 200; KIND small: i8 = -3; KIND single: f32 = 0.1
        KIND wide: u64 = 0xffffffffffffffff; KIND size: Size = {3, 4}; KIND gear: Gear = Ahead
        KIND lights: Lights = Port | Mast; KIND list = [10, 20, 30]; KIND name = \"tug\"";
    for kind in ["export const", "export mut"] {
        let mut world = world();
        world.run_script(&Source::new("f", variables.replace("KIND", kind))).unwrap();
        for (text, expected) in cases {
            let text = text.replace("math.", "flecs.script.math.");
            assert_eq!(eval(&mut world, &text), *expected, "{text} with {kind}");
        }
    }
}

#[test]
fn common_types() {
    check(&[
        ("7 / 2", "f64 3.5"),
        ("-7 % 4", "i64 -3"),
        ("byte + byte", "u8 144"),
        ("byte + small", "i64 197"),
        ("small * 100", "i8 -44"),
        ("single * 0 + 1", "f32 1"),
        ("single * 0 + 2.5", "f64 2.5"),
        ("wide + wide", "u64 18446744073709551614"),
        ("1 << 62 << 1", "i64 -9223372036854775808"),
        ("gear + 1", "i32 2"),
        ("lights & Mast", "Lights Mast"),
        ("[1, 2.5]", "flecs.script.typecache.vector<f64> [1, 2.5]"),
    ]);
}

#[test]
fn comparisons() {
    check(&[
        ("single == 0.1 && 5 == true && wide > small", "bool true"),
        ("Ahead == gear && gear > Stop && gear == Gear.Ahead", "bool true"),
        ("dial == 0 || name != \"tug\"", "bool false"),
        ("byte == 0 && 1 / 0", "bool false"),
        ("0.5 == 0.5", "two float literals can't be compared"),
        ("name + name", "`+` does not apply to string and string; join strings as in \"{a}{b}\""),
    ]);
}

#[test]
fn parts_of_values() {
    check(&[
        ("size * 2 - size / 2", "Size {w: 4.5, h: 6}"),
        ("-size + size.hw", "Size {w: 1, h: -1}"),
        ("list[1] + list.count() + [2..5][2]", "i64 27"),
        ("list[3]", "index 3 is out of range: there are 3 elements"),
        ("size.d", "Size has no member `d` (it has w, h)"),
        ("match gear { Stop: 1; Ahead: 2.5; _: 1 / 0 }", "f64 2.5"),
        ("match byte { 1: 1 }", "no case matches 200"),
    ]);
}

#[test]
fn strings() {
    check(&[
        (
            r#""$name.png {gear} {lights} {2.5} {Size.w} \{}""#,
            r#"string "tug.png Ahead Port|Mast 2.500000 Size.w \{\}""#,
        ),
        (
            r#""{size.w:_<6.1}|{size.w:+07.2}|{size.w * 100:.1e}|{byte:05}|{-size.h:^(small + 8).0}""#,
            r#"string "3.0___|+003.00|3.0e+02|00200| -4  ""#,
        ),
        (r#""{size}""#, "a string can't show a value of type Size"),
        (r#""{single:.small}""#, "a precision is from 0 to 1024, not -3"),
    ]);
}

#[test]
fn the_library() {
    check(&[
        ("math.length(size) + math.round(-2.5) + math.ldexp(1, 3)", "f64 10"),
        ("math.lerp(size, {5, 6}, 0.5)", "Size {w: 4, h: 5}"),
        ("math.clamp(byte, 0, 9)", "u8 9"),
        ("math.smoothstep(0, 4, 1)", "f64 0.15625"),
        ("math.perlin2(3, -4) == 0 && math.perlin2(0.3, 0.6) != 0", "bool true"),
        ("math.dot(size, byte)", "expected Size as before, found u8"),
        ("math.sqrt(1, 2)", "`sqrt` takes 1 argument (x), not 2"),
        ("Size.w.parent().name()", "string \"Size\""),
        ("Size.lookup(\"h\").has(flecs.script.core.pair(ChildOf, Size))", "bool true"),
    ]);
}

#[test]
fn copies_of_a_generator_share_their_state_and_instances_do_not() {
    let mut world = world();
    let code = "using flecs.script.math
        template Die { const a: Rng = {7}; const b = a; Size: {a.u(1000), b.u(1000)} }
        Die first; Die second";
    world.run_script(&Source::new("f", code)).unwrap();
    let (mut x, mut weyl) = (7u64, 0u64);
    let [w, h] = [(); 2].map(|()| {
        weyl = weyl.wrapping_add(0xb5ad4eceda1ce2a9);
        x = x.wrapping_mul(x).wrapping_add(weyl).rotate_left(32);
        x % 1000
    });
    for die in ["first[Size]", "second[Size]"] {
        assert_eq!(eval(&mut world, die), format!("Size {{w: {w}, h: {h}}}"));
    }
}
