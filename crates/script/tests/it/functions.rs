use motes_core::{Entity, Error, ErrorKind, Type, Value};
use motes_script::{Function, Scripts};

use crate::common::{Scene, check, eval, headline, world};

#[test]
fn script_functions() {
    check(
        "fn fib(k: i32) -> i32 { match k { 0: 0; 1: 1; _: fib(k - 1) + fib(k - 2) } }; Num a(fib(10))",
        "a [Num: {n: 55}]",
    );
    check(
        "struct V(x: f32) { fn twice(v: V) -> f32 { const two = 2; v.x * two } }; const v: V = {4}; Num a(v.twice())",
        "a [Num: {n: 8}]",
    );
    check("b {}; fn it() -> entity { b }; Link a(it())", "a [Link: {to: b}], b");
}

#[test]
fn rust_functions_get_converted_arguments_and_the_callers_context() {
    let mut world = world();
    let describe = Function::new(|_, call| {
        let name = call.get::<String>(0).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| Error::new(ErrorKind::Other, "no name"))?;
        Ok(Some(Value::reflect(format!("{name} {:?} {}", call.get::<u8>(1), call.context))))
    });
    let describe =
        describe.param("name", Type::of::<String>(), "").optional("count", Type::of::<u8>(), "");
    let function = world
        .define_function(Entity::NULL, "describe", describe.returns(Type::of::<String>()))
        .unwrap();
    assert_eq!(eval(&mut world, "describe(12, 3.9)"), "String \"12 Some(3) #0\"");
    assert_eq!(eval(&mut world, "describe(\"\")"), "no name");
    assert_eq!(
        eval(&mut world, "describe()"),
        "`describe` takes 1 to 2 arguments (name, count), not 0"
    );
    let result = world.call_function(function, vec![Value::new(true)], function).unwrap().unwrap();
    assert_eq!(result.downcast::<String>().unwrap(), format!("true None {function}"));
}

#[test]
fn rust_calls_a_script_function_and_sees_its_new_version() {
    let mut scene = Scene::new("fn f(n: i32) -> i32 { n + dial[Num].n }");
    let function = scene.entity("f");
    let call = |scene: &mut Scene| {
        let result = scene.world.call_function(function, vec![Value::new(2.0f64)], Entity::NULL);
        result.map(|value| format!("{:?}", value.unwrap())).unwrap_or_else(|error| headline(&error))
    };
    assert_eq!(call(&mut scene), "3");
    assert_eq!(call(scene.update("fn f(n: i32) -> i32 { n % 0 }")), "scene:1:25: division by zero");
}

#[test]
fn noise_has_fixed_values() {
    let mut world = crate::common::world();
    for (point, value) in [
        ("1.5, 2.25", 0.137939453125),
        ("-0.25, 255.5", 0.612060546875),
        ("300.75, -7.5", 0.17236328125),
    ] {
        let noise = crate::common::eval(&mut world, &format!("flecs.script.math.perlin2({point})"));
        assert_eq!(noise, format!("f64 {value}"));
    }
}
