//! Numbers for members' names. They last as long as the process, as the Symbols that C keeps for
//! them do.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

struct Keys {
    names: Vec<&'static str>,
    numbers: BTreeMap<&'static str, u32>,
}

fn keys() -> MutexGuard<'static, Keys> {
    static KEYS: Mutex<Keys> = Mutex::new(Keys { names: Vec::new(), numbers: BTreeMap::new() });
    KEYS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn number(name: &str) -> u32 {
    let mut keys = keys();
    keys.numbers.get(name).copied().unwrap_or_else(|| {
        let (name, number) = (&*name.to_owned().leak(), keys.names.len() as u32);
        keys.names.push(name);
        keys.numbers.insert(name, number);
        number
    })
}

pub(crate) fn name(number: u32) -> &'static str {
    keys().names.get(number as usize).copied().unwrap_or_default()
}
