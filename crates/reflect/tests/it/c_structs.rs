//! Types from C's field lists.

use crate::common::{Position, refused};
use motes_core::{Result, Type, Value, World};
use motes_reflect::{c_struct, json};
use std::alloc::Layout;
use std::ffi::{c_char, c_long};
use std::mem::offset_of;

fn parse<T>(fields: &str) -> Result<Type> {
    let named = |name: &str| (name == "Position").then(Type::of::<Position>);
    c_struct("Ship", fields, Layout::new::<T>(), &named)
}

#[test]
fn fields_are_laid_out_as_c_does() {
    #[repr(C)]
    struct Ship {
        alive: bool,
        far: c_long,
        grid: [[u16; 3]; 2],
        label: *const c_char,
        initial: c_char,
        inner: [f64; 2],
        at: [f32; 2],
        hook: *const u8,
        owner: u64,
    }
    let fields = "\u{feff}{ bool alive; long signed int far; // é\r\n\tuint16_t grid[2][0x3u]; \
        const char *label, initial; struct { double a, /* ; */ b; } inner; Position at; \
        void (*hook)(int, void (*)(void)); ecs_entity_t owner; }";
    let ty = parse::<Ship>(fields).unwrap();
    assert_eq!(ty.members()[4].offset(), offset_of!(Ship, initial));
    assert_eq!(ty.members()[8].offset(), offset_of!(Ship, owner));
    let mut world = World::new();
    motes_reflect::type_entity(&mut world, &ty).unwrap();
    assert_eq!(
        json::value(&world, Value::default_of(&ty).unwrap().as_ref()).unwrap(),
        r##"{"alive":false,"far":0,"grid":[[0,0,0],[0,0,0]],"label":null,"initial":0,"inner":{"a":0,"b":0},"at":{"x":0,"y":0},"hook":null,"owner":"#0"}"##
    );
    assert!(parse::<()>("{}").unwrap().is_tag());
}

#[test]
fn what_is_not_understood_is_named_with_its_place() {
    for (fields, problem) in [
        ("{ float x;\n  float y }", "Ship:2:11: expected `;`, found `}`"),
        ("{ Rudder r; }", "Ship:1:10: the type `Rudder` is unknown"),
        ("{ int a[N]; }", "Ship:1:9: expected the length as a plain number, found `N`"),
        ("{ int a[0]; }", "at least 1"),
        ("{ int a[99999999999]; }", "larger than"),
        ("{ int a : 3; }", "the bit-field `a`"),
        ("{ long double a; }", "`long double` can't be reflected"),
        ("{ union { int a; } u; }", "`union`"),
        ("{ int a, a; }", "already has a member `a`"),
        ("{ int a; } b", "expected the end"),
        ("{ void (*f)(int", "the text ends"),
        ("", "Ship:1:1: expected `{`"),
        ("{ double a; }", "but it has size 4 and alignment 4"),
        (&"{ struct ".repeat(10_000), "nested more than 64 deep"),
    ] {
        refused(parse::<u32>(fields), problem);
    }
}
