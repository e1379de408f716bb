//! `flecs.units`: quantities, units and prefixes, under Flecs' paths.
//!
//! Most units are also types: `flecs.units.Length.Meters` is an `f32`.

use super::{definition_at, is_first, module};
use crate::meta::{Quantity, Translation, Unit, UnitPrefix};
use motes_core::Primitive::{self, F32, String as Text, U32, U64};
use motes_core::{Entity, Id, Result, Type, World};

/// Names and symbols of the powers of ten from -24 to 24, and then of 1024 from 1 to 8.
#[rustfmt::skip]
const PREFIXES: [(&str, &str, i32, i32); 28] = [
    ("Yocto", "y", 10, -24), ("Zepto", "z", 10, -21), ("Atto", "a", 10, -18), ("Femto", "f", 10, -15),
    ("Pico", "p", 10, -12), ("Nano", "n", 10, -9), ("Micro", "μ", 10, -6), ("Milli", "m", 10, -3),
    ("Centi", "c", 10, -2), ("Deci", "d", 10, -1), ("Deca", "da", 10, 1), ("Hecto", "h", 10, 2),
    ("Kilo", "k", 10, 3), ("Mega", "M", 10, 6), ("Giga", "G", 10, 9), ("Tera", "T", 10, 12),
    ("Peta", "P", 10, 15), ("Exa", "E", 10, 18), ("Zetta", "Z", 10, 21), ("Yotta", "Y", 10, 24),
    ("Kibi", "Ki", 1024, 1), ("Mebi", "Mi", 1024, 2), ("Gibi", "Gi", 1024, 3), ("Tebi", "Ti", 1024, 4),
    ("Pebi", "Pi", 1024, 5), ("Exbi", "Ei", 1024, 6), ("Zebi", "Zi", 1024, 7), ("Yobi", "Yi", 1024, 8),
];

/// Where units come from. A row names only units above it.
enum Row {
    /// A unit, its symbol, and the prefixes that it comes with.
    Base(&'static str, &'static str, &'static [&'static str]),
    /// A unit, its symbol, and how many of which other unit it is.
    Times(&'static str, &'static str, i32, &'static str, &'static [&'static str]),
    /// A unit that is one unit per another.
    Per(&'static str, &'static str, &'static str),
}
use Row::{Base, Per, Times};

const LARGE: &[&str] = &["Kilo", "Mega", "Giga"];

/// Each quantity, or none, with the storage of its units.
const UNITS: &[(&str, Option<Primitive>, &[Row])] = &[
    ("Duration", Some(F32), &[Base("Seconds", "s", &["Pico", "Nano", "Micro", "Milli"])]),
    (
        "Duration",
        Some(U32),
        &[
            Times("Minutes", "min", 60, "Seconds", &[]),
            Times("Hours", "h", 60, "Minutes", &[]),
            Times("Days", "d", 24, "Hours", &[]),
        ],
    ),
    ("Time", Some(U32), &[Base("Date", "", &[])]),
    ("Mass", Some(F32), &[Base("Grams", "g", &["Kilo"])]),
    ("ElectricCurrent", Some(F32), &[Base("Ampere", "A", &[])]),
    ("Amount", Some(F32), &[Base("Mole", "mol", &[])]),
    ("LuminousIntensity", Some(F32), &[Base("Candela", "cd", &[])]),
    ("Force", Some(F32), &[Base("Newton", "N", &[])]),
    (
        "Length",
        Some(F32),
        &[
            Base("Meters", "m", &["Pico", "Nano", "Micro", "Milli", "Centi", "Kilo"]),
            Base("Miles", "mi", &[]),
            Base("Pixels", "px", &[]),
        ],
    ),
    ("Pressure", Some(F32), &[Base("Pascal", "Pa", &[]), Base("Bar", "bar", &[])]),
    (
        "Speed",
        Some(F32),
        &[
            Per("MetersPerSecond", "Meters", "Seconds"),
            Per("KiloMetersPerSecond", "KiloMeters", "Seconds"),
            Per("KiloMetersPerHour", "KiloMeters", "Hours"),
            Per("MilesPerHour", "Miles", "Hours"),
        ],
    ),
    (
        "Temperature",
        Some(F32),
        &[Base("Kelvin", "K", &[]), Base("Celsius", "°C", &[]), Base("Fahrenheit", "F", &[])],
    ),
    (
        "Data",
        Some(U64),
        &[
            Base("Bits", "bit", LARGE),
            Times("Bytes", "B", 8, "Bits", &["Kilo", "Mega", "Giga", "Kibi", "Mebi", "Gibi"]),
        ],
    ),
    (
        "DataRate",
        Some(U64),
        &[
            Per("BitsPerSecond", "Bits", "Seconds"),
            Per("KiloBitsPerSecond", "KiloBits", "Seconds"),
            Per("MegaBitsPerSecond", "MegaBits", "Seconds"),
            Per("GigaBitsPerSecond", "GigaBits", "Seconds"),
            Per("BytesPerSecond", "Bytes", "Seconds"),
            Per("KiloBytesPerSecond", "KiloBytes", "Seconds"),
            Per("MegaBytesPerSecond", "MegaBytes", "Seconds"),
            Per("GigaBytesPerSecond", "GigaBytes", "Seconds"),
        ],
    ),
    ("Angle", Some(F32), &[Base("Radians", "rad", &[]), Base("Degrees", "°", &[])]),
    ("Color", None, &[Base("Rgb", "", &[]), Base("Hsl", "", &[])]),
    ("Color", Some(Text), &[Base("Css", "", &[])]),
    ("Frequency", Some(F32), &[Base("Hertz", "Hz", LARGE)]),
    (
        "Uri",
        Some(Text),
        &[Base("Hyperlink", "", &[]), Base("Image", "", &[]), Base("File", "", &[])],
    ),
    (
        "",
        Some(F32),
        &[
            Per("Acceleration", "MetersPerSecond", "Seconds"),
            Base("Percentage", "%", &[]),
            Base("Bel", "B", &["Deci"]),
        ],
    ),
];

/// Marks a world that has the units.
#[derive(Default)]
struct Imported;

/// Adds `flecs.units` to a world, unless it is there. A type that names one of them imports them.
pub fn import(world: &mut World) -> Result<()> {
    super::import(world)?;
    if !is_first::<Imported>(world) {
        return Ok(());
    }
    module(world, "flecs.units")?;
    let quantity = world.component::<Quantity>()?;
    let mut importer = Importer { world, made: Vec::new(), quantity };
    for (name, symbol, factor, power) in PREFIXES {
        let entity = importer.make(&format!("flecs.units.prefixes.{name}"), name, symbol)?;
        let translation = Translation { factor, power };
        importer.world.set(entity, UnitPrefix { symbol: symbol.into(), translation })?;
    }
    for (quantity, storage, rows) in UNITS {
        rows.iter().try_for_each(|row| importer.row(quantity, *storage, row))?;
    }
    let percentage = importer.find("Percentage").0;
    world.add(percentage, quantity)
}

struct Importer<'a> {
    world: &'a mut World,
    /// The name, entity and symbol of each prefix and unit so far.
    made: Vec<(String, Entity, String)>,
    quantity: Entity,
}

impl Importer<'_> {
    fn make(&mut self, path: &str, name: &str, symbol: &str) -> Result<Entity> {
        let entity = definition_at(self.world, path)?;
        self.world.make_permanent(entity)?;
        self.made.push((name.to_owned(), entity, symbol.to_owned()));
        Ok(entity)
    }

    fn find(&self, name: &str) -> (Entity, &str) {
        let (_, entity, symbol) =
            self.made.iter().find(|made| made.0 == name).expect("listed above");
        (*entity, symbol)
    }

    fn row(&mut self, quantity: &str, storage: Option<Primitive>, row: &Row) -> Result<()> {
        let mut unit = Unit::default();
        let (name, symbol, prefixes) = match *row {
            Base(name, symbol, prefixes) => (name, symbol.to_owned(), prefixes),
            Times(name, symbol, factor, base, prefixes) => {
                (unit.base, unit.translation) =
                    (self.find(base).0, Translation { factor, power: 1 });
                (name, symbol.to_owned(), prefixes)
            }
            Per(name, base, over) => {
                let (base, over) = (self.find(base), self.find(over));
                (unit.base, unit.over) = (base.0, over.0);
                (name, format!("{}/{}", base.1, over.1), &[][..])
            }
        };
        let base = self.unit(quantity, storage, name, &symbol, unit)?;
        for (prefix, short, factor, power) in
            PREFIXES.into_iter().filter(|p| prefixes.contains(&p.0))
        {
            let translation = Translation { factor, power };
            let unit = Unit { prefix: self.find(prefix).0, base, translation, ..Unit::default() };
            self.unit(
                quantity,
                storage,
                &format!("{prefix}{name}"),
                &format!("{short}{symbol}"),
                unit,
            )?;
        }
        Ok(())
    }

    fn unit(
        &mut self,
        quantity: &str,
        storage: Option<Primitive>,
        name: &str,
        symbol: &str,
        unit: Unit,
    ) -> Result<Entity> {
        let scope = format!("flecs.units.{quantity}");
        let path = format!("{}.{name}", scope.trim_end_matches('.'));
        let entity = self.make(&path, name, symbol)?;
        let symbol = Some(symbol).filter(|symbol| !symbol.is_empty()).into();
        self.world.set(entity, Unit { symbol, ..unit })?;
        if !quantity.is_empty() {
            let quantity = definition_at(self.world, &scope)?;
            self.world.add(quantity, self.quantity)?;
            self.world.add(entity, Id::pair(self.quantity, quantity))?;
        }
        if let Some(storage) = storage {
            super::define(self.world, entity, Type::primitive(&path, storage))?;
        }
        Ok(entity)
    }
}
