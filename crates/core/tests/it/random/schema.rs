//! The components and relationships of the random tests, as the model and as a world know them.

use crate::support::{Counted, Random};
use motes_core::{AnyEntity, Component, Entity, Reflect, Trait, Value, ValueRef, World};
use motes_core::{builtin, id};

/// The model's name for an entity. The first few are definitions.
pub(crate) type Key = u32;

#[derive(Component, Reflect, Clone, Copy)]
pub(crate) struct Mass(pub(crate) i32);
#[derive(Component, Clone, Default)]
pub(crate) struct Load(pub(crate) Counted);
#[derive(Component, Reflect, Clone, Copy)]
pub(crate) struct Tint(pub(crate) i32);
#[derive(Component, Clone, Default)]
pub(crate) struct Crew(pub(crate) Counted);
#[derive(Component)]
pub(crate) struct Flag;
#[derive(Component)]
pub(crate) struct Likes;
#[derive(Component, Clone, Default)]
pub(crate) struct Owes(pub(crate) Counted);
#[derive(Component, Reflect, Clone, Copy)]
struct Aims(i32);
#[derive(Component)]
struct Weds;
#[derive(Component)]
struct Knows;
#[derive(Component)]
struct Needs;
#[derive(Component)]
struct Guards;

/// What the model knows of a definition.
pub(crate) struct Definition {
    pub(crate) entity: fn() -> AnyEntity,
    pub(crate) traits: &'static [Trait],
}

macro_rules! definitions {
    ($($number:literal $key:ident = $entity:expr, [$($name:ident),*];)*) => {
        $(pub(crate) const $key: Key = $number;)*
        pub(crate) const DEFINITIONS: &[Definition] =
            &[$(Definition { entity: || $entity.into(), traits: &[$(Trait::$name),*] }),*];
    };
}

definitions! {
    0 MASS = id::<Mass>(), [CanToggle];
    1 LOAD = id::<Load>(), [];
    2 TINT = id::<Tint>(), [Inherit, CanToggle];
    3 CREW = id::<Crew>(), [DontInherit];
    4 FLAG = id::<Flag>(), [CanToggle];
    5 LIKES = id::<Likes>(), [CanToggle];
    6 OWES = id::<Owes>(), [];
    7 AIMS = id::<Aims>(), [Exclusive];
    8 WEDS = id::<Weds>(), [Exclusive, Symmetric, DontInherit];
    9 KNOWS = id::<Knows>(), [Symmetric];
    10 NEEDS = id::<Needs>(), [Traversable, DeleteWithTarget];
    11 GUARDS = id::<Guards>(), [Inherit];
    12 CHILD_OF = builtin::CHILD_OF, [Exclusive, Traversable, DeleteWithTarget, DontInherit];
    13 IS_A = builtin::IS_A, [Traversable, DontInherit];
    14 PREFAB = builtin::PREFAB, [DontInherit];
    15 DISABLED = builtin::DISABLED, [DontInherit];
    16 ON_DELETE = builtin::ON_DELETE, [Exclusive, DontInherit];
    17 ON_DELETE_TARGET = builtin::ON_DELETE_TARGET, [Exclusive, DontInherit];
    18 DELETE = builtin::DELETE, [];
    19 PANIC = builtin::PANIC, [];
}

/// The key of the first entity that a test spawns.
pub(crate) const FIRST_SPAWNED: Key = DEFINITIONS.len() as Key;

/// Each id with the trait `With`, and what it brings.
pub(crate) const WITH: [(Key, Key); 2] = [(CREW, MASS), (OWES, LIKES)];

pub(crate) fn is(key: Key, name: Trait) -> bool {
    DEFINITIONS.get(key as usize).is_some_and(|definition| definition.traits.contains(&name))
}

pub(crate) fn has_data(key: Key) -> bool {
    matches!(key, MASS | TINT | AIMS) || is_counted(key)
}

pub(crate) fn is_counted(key: Key) -> bool {
    matches!(key, LOAD | CREW | OWES)
}

pub(crate) fn make_value(ty: Key, number: i32) -> Value {
    match ty {
        MASS => Value::new(Mass(number)),
        LOAD => Value::new(Load(Counted::new(number))),
        TINT => Value::new(Tint(number)),
        CREW => Value::new(Crew(Counted::new(number))),
        OWES => Value::new(Owes(Counted::new(number))),
        _ => Value::new(Aims(number)),
    }
}

pub(crate) fn read_value(value: ValueRef<'_>) -> i32 {
    (value.downcast().map(|Mass(number)| *number))
        .or_else(|| value.downcast().map(|Tint(number)| *number))
        .or_else(|| value.downcast().map(|Aims(number)| *number))
        .or_else(|| value.downcast().map(|Load(counted)| counted.get()))
        .or_else(|| value.downcast().map(|Crew(counted)| counted.get()))
        .or_else(|| value.downcast().map(|Owes(counted)| counted.get()))
        .expect("the value is of one of these types")
}

/// Where a world keeps each of the types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    /// Components in tables, and pairs beside them.
    Default,
    Sparse,
    Partition,
    /// Each of the three for some.
    Mixed,
}

impl Storage {
    pub(crate) const ALL: [Self; 4] = [Self::Default, Self::Sparse, Self::Partition, Self::Mixed];

    pub(crate) fn of(self, key: Key) -> Option<Trait> {
        match self {
            _ if key == IS_A => Some(Trait::Partition),
            _ if key > GUARDS => None,
            Self::Default => None,
            Self::Sparse => Some(Trait::Sparse),
            Self::Partition => Some(Trait::Partition),
            Self::Mixed => Self::ALL[key as usize % 3].of(key),
        }
    }
}

/// Registers the types in a random order, and returns each definition's entity.
pub(crate) fn register(world: &mut World, storage: Storage, random: &mut Random) -> Vec<Entity> {
    let mut keys: Vec<_> = (MASS..=GUARDS).collect();
    random.shuffle(&mut keys);
    for key in keys {
        let Definition { entity, traits } = DEFINITIONS[key as usize];
        let mut config = world.configure(entity()).unwrap();
        for name in traits.iter().copied().chain(storage.of(key)) {
            config.add_trait(name).unwrap();
        }
    }
    let entities: Vec<_> =
        DEFINITIONS.iter().map(|d| world.find_id((d.entity)()).first()).collect();
    for (key, brought) in WITH {
        world.add(entities[key as usize], (builtin::WITH, entities[brought as usize])).unwrap();
    }
    world.add(entities[GUARDS as usize], (builtin::ON_DELETE_TARGET, builtin::PANIC)).unwrap();
    entities
}
