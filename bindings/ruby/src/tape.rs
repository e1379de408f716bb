//! Ruby values as a flat list of cells, each container before its contents. `ext/tape.h` has the
//! same definitions.

use crate::fault::{Class, Fault, Outcome};
use motes::Entity;

#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cell {
    pub(crate) kind: u32,
    /// The bytes of a text, the elements of an Array or the pairs of a Hash.
    pub(crate) len: u32,
    /// A number, or where a text starts among the tape's bytes.
    pub(crate) bits: u64,
}

pub(crate) const NIL: u32 = 0;
pub(crate) const BOOL: u32 = 1;
pub(crate) const INT: u32 = 2;
/// An Integer from 2**63 up to 2**64.
pub(crate) const UNSIGNED: u32 = 3;
/// Any other Integer, as the nearest Float.
pub(crate) const HUGE: u32 = 4;
pub(crate) const FLOAT: u32 = 5;
pub(crate) const TEXT: u32 = 6;
/// A String in an encoding other than UTF-8, with the encoding's name.
pub(crate) const ENCODED: u32 = 7;
pub(crate) const SYMBOL: u32 = 8;
/// A Symbol by its [number](crate::keys).
pub(crate) const KEY: u32 = 9;
pub(crate) const ARRAY: u32 = 10;
pub(crate) const HASH: u32 = 11;
// 12 is any other object, with the name of its class.
/// In a reply, a new [`Object`](crate::calls::Object) for Ruby to own.
pub(crate) const OBJECT: u32 = 13;

#[derive(Default)]
pub(crate) struct Tape {
    pub(crate) cells: Vec<Cell>,
    pub(crate) bytes: Vec<u8>,
}

impl Tape {
    pub(crate) fn clear(&mut self) {
        self.cells.clear();
        self.bytes.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, kind: u32, len: usize, bits: u64) {
        self.cells.push(Cell { kind, len: len as u32, bits });
    }

    pub(crate) fn nil(&mut self) {
        self.push(NIL, 0, 0);
    }

    pub(crate) fn bool(&mut self, truth: bool) {
        self.push(BOOL, 0, truth.into());
    }

    pub(crate) fn float(&mut self, number: f64) {
        self.push(FLOAT, 0, number.to_bits());
    }

    #[inline]
    pub(crate) fn entity(&mut self, entity: Entity) {
        self.push(INT, 0, entity.to_bits());
    }

    pub(crate) fn text(&mut self, text: &str) {
        self.push(TEXT, text.len(), self.bytes.len() as u64);
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub(crate) fn texts(&mut self, texts: &[String]) {
        self.push(ARRAY, texts.len(), 0);
        texts.iter().for_each(|text| self.text(text));
    }

    pub(crate) fn key(&mut self, name: &str) {
        self.push(KEY, 0, crate::keys::number(name).into());
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader { cells: &self.cells, bytes: &self.bytes }
    }
}

/// The rest of a tape.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub(crate) cells: &'a [Cell],
    pub(crate) bytes: &'a [u8],
}

impl<'a> Reader<'a> {
    /// C ends a tape early at a value that is too large or too deep, as one that contains itself is.
    #[inline]
    pub(crate) fn cell(&mut self) -> Outcome<Cell> {
        let ended = || Fault::new(Class::Argument, "the value is too large or too deep");
        self.cells.split_off_first().copied().ok_or_else(ended)
    }

    /// Passes over a value with all that it contains.
    pub(crate) fn skip(&mut self) {
        let mut pending = 1u64;
        while let (1.., Some(cell)) = (pending, self.cells.first()) {
            self.cells = &self.cells[1..];
            pending -= 1;
            pending += match cell.kind {
                ARRAY => u64::from(cell.len),
                HASH => u64::from(cell.len) * 2,
                _ => 0,
            };
        }
    }

    pub(crate) fn to_tape(self) -> Tape {
        Tape { cells: self.cells.to_vec(), bytes: self.bytes.to_vec() }
    }

    pub(crate) fn bytes_of(&self, cell: Cell) -> &'a [u8] {
        let rest = self.bytes.get(cell.bits as usize..).unwrap_or_default();
        rest.get(..cell.len as usize).unwrap_or_default()
    }

    /// The characters of a String or a Symbol.
    pub(crate) fn spelling(&self, cell: Cell) -> Outcome<&'a str> {
        match cell.kind {
            KEY => Ok(crate::keys::name(cell.bits as u32)),
            TEXT | SYMBOL => str::from_utf8(self.bytes_of(cell))
                .map_err(|_| Fault::new(Class::Argument, "the String is not valid UTF-8")),
            ENCODED => {
                let encoding = String::from_utf8_lossy(self.bytes_of(cell));
                let problem = format!("the String in {encoding} can't be made UTF-8");
                Err(Fault::new(Class::Argument, problem).coercible())
            }
            _ => Err(self.mismatch("a String", cell)),
        }
    }

    #[cold]
    pub(crate) fn mismatch(&self, expected: &str, found: Cell) -> Fault {
        let class = match found.kind {
            NIL => "nil".into(),
            BOOL => (found.bits != 0).to_string(),
            INT | UNSIGNED | HUGE => "Integer".into(),
            FLOAT => "Float".into(),
            TEXT | ENCODED => "String".into(),
            SYMBOL | KEY => "Symbol".into(),
            ARRAY => "Array".into(),
            HASH => "Hash".into(),
            _ => String::from_utf8_lossy(self.bytes_of(found)).into_owned(),
        };
        Fault::new(Class::Type, format!("expected {expected}, not {class}"))
    }

    pub(crate) fn text(&mut self) -> Outcome<&'a str> {
        let cell = self.cell()?;
        self.spelling(cell)
    }

    pub(crate) fn bool(&mut self) -> Outcome<bool> {
        match self.cell()? {
            Cell { kind: BOOL, bits, .. } => Ok(bits != 0),
            other => Err(self.mismatch("true or false", other)),
        }
    }

    #[inline]
    pub(crate) fn float(&mut self) -> Outcome<f64> {
        match self.cell()? {
            Cell { kind: FLOAT | HUGE, bits, .. } => Ok(f64::from_bits(bits)),
            Cell { kind: INT, bits, .. } => Ok(bits as i64 as f64),
            Cell { kind: UNSIGNED, bits, .. } => Ok(bits as f64),
            other => Err(self.mismatch("a Float or an Integer", other)),
        }
    }

    /// A Float is cut toward zero. What is out of range stays so.
    #[inline]
    pub(crate) fn integer(&mut self) -> Outcome<i128> {
        match self.cell()? {
            Cell { kind: INT, bits, .. } => Ok((bits as i64).into()),
            Cell { kind: UNSIGNED, bits, .. } => Ok(bits.into()),
            Cell { kind: FLOAT, bits, .. } if f64::from_bits(bits).is_finite() => {
                Ok(f64::from_bits(bits) as i128)
            }
            Cell { kind: FLOAT | HUGE, .. } => Ok(i128::MAX),
            other => Err(self.mismatch("an Integer or a Float", other)),
        }
    }

    /// An Integer that can be no id gives the null entity, which is never alive.
    pub(crate) fn entity(&mut self) -> Outcome<Entity> {
        Ok(u64::try_from(self.integer()?).map_or(Entity::NULL, Entity::from_bits))
    }

    /// The length of the Array whose elements follow.
    #[inline]
    pub(crate) fn array(&mut self) -> Outcome<usize> {
        match self.cell()? {
            Cell { kind: ARRAY, len, .. } => Ok(len as usize),
            other => Err(self.mismatch("an Array", other)),
        }
    }

    pub(crate) fn entities(&mut self) -> Outcome<Vec<Entity>> {
        (0..self.array()?).map(|_| self.entity()).collect()
    }
}
