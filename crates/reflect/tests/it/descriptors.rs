use motes_core::{Entity, Member, Text, World};
use motes_reflect::define_struct;
use std::mem::offset_of;

#[test]
fn the_layout_is_that_of_c() {
    #[repr(C)]
    struct Twin {
        on: bool,
        x: f64,
        y: [f64; 2],
        tint: [[u8; 3]; 2],
        grid: [[i16; 3]; 2],
        big: u64,
        label: Text,
        owner: Entity,
    }
    let text = "\u{feff}{bool on;\r\n\tdouble x, y[2]; { u8 r, g, b; } tint[2]; short[3] grid[2];
        unsigned long long int big; const char *label; ecs_entity_t owner;}";
    let mut world = World::new();
    let twin = define_struct(&mut world, "Twin", text).unwrap();
    let ty = world.type_of(twin).unwrap();
    let offsets: Vec<_> = ty.members().iter().map(Member::offset).collect();
    let expected = [
        offset_of!(Twin, on),
        offset_of!(Twin, x),
        offset_of!(Twin, y),
        offset_of!(Twin, tint),
        offset_of!(Twin, grid),
        offset_of!(Twin, big),
        offset_of!(Twin, label),
        offset_of!(Twin, owner),
    ];
    assert_eq!(offsets, expected);
    assert_eq!(ty.layout(), std::alloc::Layout::new::<Twin>());
    assert_eq!(ty.members()[4].inline_array().unwrap().1, 2);
}

#[test]
fn declaring_again_needs_the_same_members() {
    let mut world = World::new();
    let spot = define_struct(&mut world, "Spot", "{ f32 x; f32 y; }").unwrap();
    assert_eq!(define_struct(&mut world, "Spot", "{float x,y;}"), Ok(spot));
    let line = define_struct(&mut world, "Line", "{ Spot from; { u8 w; } pen; }").unwrap();
    assert_eq!(define_struct(&mut world, "Line", "{ {f32 x, y;} from; {u8 w;} pen; }"), Ok(line));
    let error = define_struct(&mut world, "Spot", "{ f32 x; f64 y; }").unwrap_err();
    assert_eq!(error.to_string(), "Spot is declared already, and differs at the member `y`");
    assert!(define_struct(&mut world, "flecs", "{ f32 x; }").is_err());
}

#[test]
fn errors_name_the_member_and_leave_nothing() {
    let mut world = World::new();
    let deep = "{".repeat(100_000);
    for (text, message) in [
        ("", "Bad:1:1: expected `{`"),
        ("{}", "Bad:1:2: expected a member's type"),
        ("{ f32 x }", "in the member `x`: expected `;`"),
        ("{ flaot x; }", "in the member `x`: the type `flaot` is unknown"),
        ("{ f32 v, w[0]; }", "in the member `w`: "),
        ("{ f32[N] w; }", "in the member `w`: expected the length"),
        ("{ int *p; }", "in the member `p`: only `char *` may be a pointer"),
        ("{ { u8 r, r; } tint; }", "in the member `r`: "),
        ("{ { u8 r; } tint[99999999]; }", "in the member `tint`: "),
        ("{ f32 x; } y", "Bad:1:12: expected the end"),
        (&deep, "nested more than 64 deep"),
    ] {
        let error = define_struct(&mut world, "Bad", text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(world.lookup("Bad"), None);
    }
}
