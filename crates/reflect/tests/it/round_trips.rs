//! Random types, values and worlds come back from JSON as they were.

use crate::common::*;
use motes_core::{
    Constant, Entity, Id, Kind, Member, Primitive, Result, Scalar, StructBuilder, Type, Value,
    ValueMut, World,
};
use motes_reflect::json;

const TEXTS: [&str; 8] = ["a", "a.b", "a,b", "(a,b)", "\\", "\"\n", "字", "#1x"];

struct Maker {
    state: u64,
    world: World,
    types: Vec<Type>,
    entities: Vec<Entity>,
}

impl Maker {
    fn new(seed: u64) -> Result<Self> {
        let types = Primitive::ALL.map(|primitive| primitive.ty().clone()).into();
        let mut maker = Self { state: seed, world: World::new(), types, entities: Vec::new() };
        for n in 0..12 {
            let parent = if n % 3 == 0 { Entity::NULL } else { maker.entity() };
            let name = format!("{}{}", maker.pick(&TEXTS), "'".repeat(n));
            maker.entities.push(spawn(&mut maker.world, parent, &name));
        }
        for n in 0..10 {
            let ty = maker.ty(&format!("T{n}"))?;
            maker.types.push(declare(&mut maker.world, ty)?);
        }
        Ok(maker)
    }

    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.state ^ self.state >> 32
    }

    fn below(&mut self, end: usize) -> usize {
        self.next() as usize % end
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn entity(&mut self) -> Entity {
        self.pick(&self.entities.clone())
    }

    fn known_type(&mut self) -> Type {
        self.pick(&self.types.clone())
    }

    fn ty(&mut self, name: &str) -> Result<Type> {
        use Primitive::{Bool, Char, Entity, I8, U64};
        let constants =
            |last| vec![Constant::new("A", 1), Constant::new("B", 6), Constant::new("C", last)];
        let inner = self.known_type();
        match self.below(8) {
            0 => Type::enumeration(name, U64, constants(u64::MAX.into())),
            1 => Type::bitmask(name, constants(7)),
            2 => Type::array(name, &inner, 2),
            3 => Type::vector(name, &inner),
            4 => Type::map(name, self.pick(&[Bool, Char, Entity, I8, U64]).ty(), &inner),
            _ => {
                let mut builder =
                    StructBuilder::extending(name, &inner).unwrap_or(StructBuilder::new(name));
                builder.member(Member::new(format!("{name}.a"), self.known_type()))?;
                builder.member(Member::new(format!("{name}b"), Type::inline_array(&inner, 2)?))?;
                builder.build()
            }
        }
    }

    fn value(&mut self, ty: &Type) -> Result<Value> {
        let mut value = Value::default_of(ty)?;
        self.fill(value.as_mut())?;
        Ok(value)
    }

    fn fill(&mut self, mut value: ValueMut<'_>) -> Result<()> {
        match value.ty().kind() {
            Kind::Primitive(primitive) | Kind::Enum { underlying: primitive, .. } => {
                value.set_scalar(self.scalar(primitive))
            }
            Kind::Bitmask { .. } => value.set_scalar(Scalar::Int(self.below(16) as i128)),
            Kind::Struct { members, .. } => {
                (0..members.len()).try_for_each(|i| self.fill(value.reborrow().member_at(i)?))
            }
            Kind::Map { key, .. } => (0..self.below(3)).try_for_each(|_| {
                let key = self.value(key)?;
                self.fill(value.reborrow().entry(key.as_ref())?)
            }),
            kind => {
                if matches!(kind, Kind::Vector { .. }) {
                    value.resize(self.below(3))?;
                }
                (0..value.as_ref().len()).try_for_each(|i| self.fill(value.reborrow().element(i)?))
            }
        }
    }

    fn scalar(&mut self, primitive: Primitive) -> Scalar<'static> {
        let bits = self.next();
        let float = |number: f64| Scalar::Float(if number.is_nan() { f64::NAN } else { number });
        match primitive {
            Primitive::Bool => Scalar::Bool(bits & 1 == 1),
            Primitive::Char => Scalar::Char((bits as u8).into()),
            Primitive::F32 => float(f32::from_bits(bits as u32).into()),
            Primitive::F64 => {
                float(self.pick(&[f64::from_bits(bits), bits as f64, -0.0, f64::INFINITY]))
            }
            Primitive::String => Scalar::Str(TEXTS.get(self.below(10)).copied()),
            Primitive::Entity => Scalar::Entity(self.entity()),
            Primitive::Id => {
                let (one, pair) = (Id::of(self.entity()), Id::pair(self.entity(), self.entity()));
                Scalar::Id(self.pick(&[Id::NULL, one, pair, pair.auto_override()]))
            }
            _ => {
                let (min, max) = primitive.integer_range().unwrap().into_inner();
                Scalar::Int(self.pick(&[min, max, 1, min + i128::from(bits) % (max - min)]))
            }
        }
    }
}

#[test]
fn values_come_back_equal() -> Result<()> {
    for seed in 0..60 {
        let mut maker = Maker::new(seed)?;
        for ty in maker.types.clone() {
            let value = maker.value(&ty)?;
            let text = json::value(&maker.world, value.as_ref())?;
            // Written over another value, which it must replace whole.
            let mut read = maker.value(&ty)?;
            json::patch(&maker.world, read.as_mut(), &text)?;
            assert_eq!(read.as_ref().equals(value.as_ref()), Some(true), "seed {seed}: {text}");
        }
    }
    Ok(())
}

/// The entities of a world by path, free of handles and of the order of ids and map keys.
fn contents(world: &World) -> Vec<serde_json::Value> {
    let mut document: serde_json::Value = serde_json::from_str(&dump(world)).unwrap();
    let mut entities = std::mem::take(document["results"].as_array_mut().unwrap());
    for entity in entities.iter_mut().filter_map(|entity| entity.as_object_mut()) {
        entity.remove("id");
        entity.remove("version");
        if let Some(tags) = entity.get_mut("tags").and_then(|tags| tags.as_array_mut()) {
            tags.sort_by_key(ToString::to_string);
        }
    }
    entities.sort_by_key(|entity| (entity["parent"].to_string(), entity["name"].to_string()));
    entities
}

fn random_world(seed: u64) -> Result<World> {
    let mut maker = Maker::new(seed)?;
    for _ in 0..30 {
        let (entity, other, ty) = (maker.entity(), maker.entity(), maker.known_type());
        let (component, value) = (maker.world.entity_of_type(&ty).unwrap(), maker.value(&ty)?);
        let relationship = maker.entities[0];
        match maker.below(5) {
            0 => maker.world.add(entity, other)?,
            1 => maker.world.add(entity, Id::pair(relationship, other))?,
            2 => maker.world.set_value(entity, Id::pair(relationship, component), value)?,
            _ => maker.world.set_value(entity, component, value)?,
        }
    }
    Ok(maker.world)
}

#[test]
fn worlds_come_back_with_their_types() -> Result<()> {
    for seed in 0..40 {
        let (source, mut copy) = (random_world(seed)?, World::new());
        for _ in 0..2 {
            json::load_world(&mut copy, &dump(&source))?;
            let (found, expected) = (contents(&copy), contents(&source));
            found.iter().zip(&expected).for_each(|(a, b)| assert_eq!(a, b, "seed {seed}"));
            assert_eq!(found.len(), expected.len());
        }
    }
    Ok(())
}

#[test]
fn a_damaged_document_loads_or_changes_nothing() -> Result<()> {
    let (mut random, text) = (Maker::new(1)?, dump(&random_world(1)?));
    let (mut world, mut refusals) = (World::new(), 0);
    let empty = dump(&world);
    let words: Vec<_> = text.split('"').collect();
    for _ in 0..400 {
        // One string in the place of another keeps the syntax, and breaks the sense.
        let mut damaged = words.clone();
        damaged[random.below(words.len() - 1) | 1] = words[random.below(words.len() - 1) | 1];
        match json::load_world(&mut world, &damaged.join("\"")) {
            Ok(()) => world = World::new(),
            Err(_) => refusals += 1,
        }
        assert_eq!(dump(&world), empty);
    }
    assert!(refusals > 100);
    Ok(())
}
