use motes_core::{
    Component, Constant, Entity, ErrorKind, Id, Member, Primitive, Reflect, Result, Scalar,
    StructBuilder, Text, Type, Value,
};

pub(crate) fn structure(name: &str, members: &[(&str, &Type)]) -> Result<Type> {
    let mut builder = StructBuilder::new(name);
    members.iter().try_for_each(|&(name, ty)| builder.member(Member::new(name, ty.clone())))?;
    builder.build()
}

fn offsets(ty: &Type) -> Vec<usize> {
    ty.members().iter().map(Member::offset).collect()
}

#[test]
fn structs_are_laid_out_as_in_c() -> Result<()> {
    let (byte, double) = (Primitive::Char.ty(), Primitive::F64.ty());
    let shorts = Type::inline_array(Primitive::U16.ty(), 3)?;
    let ty = structure("S", &[("a", byte), ("b", &shorts), ("c", double), ("d", byte)])?;
    assert_eq!((offsets(&ty), ty.layout().size()), (vec![0, 2, 8, 16], 24));
    assert_eq!(ty.members()[1].inline_array(), Some((Primitive::U16.ty(), 3)));
    assert!(ty.is_copy() && !ty.is_host() && structure("Tag", &[])?.is_tag());

    let mut derived = StructBuilder::extending("D", &ty)?;
    derived.member(Member::new("e", byte.clone()))?;
    assert_eq!(offsets(&derived.build()?), [0, 2, 8, 16, 24]);
    Ok(())
}

#[test]
fn a_derived_struct_inherits_and_overrides_defaults() -> Result<()> {
    let mut base = StructBuilder::new("Pier");
    base.member(Member::new("posts", Type::of::<i32>()).with_default(Value::new(2)))?;
    base.member(
        Member::new("label", Type::of::<Text>()).with_default(Value::new(Text::from("a"))),
    )?;
    assert!(base.member(Member::new("odd", Type::of::<u8>()).with_default(Value::new(2))).is_err());
    let base = base.build()?;
    let mut derived = StructBuilder::extending("Jetty", &base)?;
    derived.override_default("posts", Value::new(9))?;
    assert!(derived.override_default("label", Value::new(9)).is_err());

    let value = Value::default_of(&derived.build()?)?;
    assert_eq!(
        format!("{:?}", value.as_ref().upcast(&base).unwrap()),
        r#"Pier { posts: 9, label: "a" }"#
    );
    assert_eq!(format!("{:?}", Value::default_of(&base)?), r#"Pier { posts: 2, label: "a" }"#);
    assert!(Value::default_of(&base)?.as_ref().upcast(value.ty()).is_none());
    Ok(())
}

#[test]
fn wrong_definitions_are_refused() {
    let (int, float) = (Primitive::I32.ty(), Primitive::F32.ty());
    let constant = |value| vec![Constant::new("A", value)];
    let refused = [
        (structure("S", &[("a", int), ("a", int)]), "already has a member `a`"),
        (structure("S", &[("", int)]), "no name"),
        (StructBuilder::extending("S", int).and_then(StructBuilder::build), "i32 is not a struct"),
        (Type::enumeration("E", Primitive::I8, constant(128)), "i8 can't hold 128"),
        (Type::enumeration("E", Primitive::F32, constant(0)), "not an integer"),
        (Type::enumeration("E", Primitive::I8, Vec::new()), "at least one"),
        (Type::bitmask("B", [constant(1), constant(2)].concat()), "already has a constant"),
        (Type::bitmask("B", constant(-1)), "u32 can't hold -1"),
        (Type::array("A", int, 0), "at least 1"),
        (Type::map("M", float, int), "can't be the key"),
    ];
    for (result, expected) in refused {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn sizes_and_depths_are_limited() -> Result<()> {
    let limit = |result: Result<Type>| assert_eq!(result.unwrap_err().kind(), ErrorKind::Limit);
    let largest = Type::array("A", Primitive::U8.ty(), Type::MAX_SIZE)?;
    limit(Type::array("A", &largest, usize::MAX));
    limit(structure("S", &[("a", &largest), ("b", Primitive::U8.ty())]));
    let nothings = Type::array("A", &structure("Tag", &[])?, 1 << 20)?;
    limit(Type::array("A", &nothings, 1 << 20));

    let nest = |ty: Type, _| structure("S", &[("inner", &ty)]);
    let deepest = (0..Type::MAX_DEPTH).try_fold(Type::of::<Text>(), nest)?;
    let value = Value::default_of(&deepest)?;
    assert_eq!(value.as_ref().equals(value.as_ref().to_value()?.as_ref()), Some(true));
    limit(Type::vector("V", &deepest));

    let mut vector = Value::default_of(&Type::vector("V", &largest)?)?;
    assert_eq!(vector.as_mut().resize(1 << 20).unwrap_err().kind(), ErrorKind::Limit);
    Ok(())
}

#[test]
fn maps_keep_their_keys_in_order() -> Result<()> {
    let mut map = Value::default_of(&Type::map("M", Primitive::I8.ty(), Primitive::String.ty())?)?;
    for key in [3_i8, -1, 3, 2] {
        let text = key.to_string();
        map.as_mut().entry(Value::new(key).as_ref())?.set_scalar(Scalar::Str(Some(&text)))?;
    }
    assert!(map.as_mut().remove_entry(Value::new(2_i8).as_ref())?.is_some());
    assert!(map.as_ref().entry(Value::new(3_u8).as_ref()).is_err());
    assert_eq!(format!("{:?}", map.as_ref().to_value()?), r#"{-1: "-1", 3: "3"}"#);
    Ok(())
}

#[test]
fn entities_are_found_and_rewritten_at_any_depth() -> Result<()> {
    #[derive(Component, Reflect)]
    struct Crew {
        hands: Vec<(u8, Entity)>,
        duties: [Id; 2],
    }
    let [a, b, c] = [1, 2, 3].map(Entity::from_bits);
    let map = Type::map("M", Primitive::Entity.ty(), &Crew::descriptor())?;
    let mut value = Value::default_of(&map)?;
    let duties = [Id::pair(a, b).auto_override(), Id::pair(a, c)];
    let crew = Crew { hands: vec![(0, b), (0, Entity::NULL)], duties };
    value.as_mut().entry(Value::new(a).as_ref())?.replace(Value::new(crew))?;

    let mut found = Vec::new();
    value.as_ref().for_each_entity(&mut |entity| found.push(entity));
    assert_eq!(found, [a, b, a, b, a, c]);

    value.as_mut().map_entities(&mut |entity| [b, a, Entity::NULL][entity.index() as usize - 1]);
    let crew: &Crew = value.as_ref().entry(Value::new(b).as_ref())?.unwrap().downcast().unwrap();
    assert_eq!((crew.hands[0].1, crew.duties), (a, [Id::pair(b, a).auto_override(), Id::NULL]));
    Ok(())
}
