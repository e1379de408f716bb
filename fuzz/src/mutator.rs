//! Changes that keep the syntax of JSON and of code. Few changes of bytes get past a parser.

use serde_json::{Value, json};

struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.0 >> 32) * sides as u64) >> 32) as usize
    }
}

/// A mutator for libFuzzer, which changes JSON part by part and other text word by word. A third of
/// the time, and for what is not text, it leaves the job to libFuzzer's own.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut dice = Dice(seed.into());
    if dice.roll(3) > 0
        && let Ok(text) = str::from_utf8(&data[..size])
    {
        let text = match serde_json::from_str(text) {
            Ok(mut whole @ Value::Object(_)) => {
                change(&mut whole, &mut dice);
                whole.to_string()
            }
            _ => reword(text, &mut dice),
        };
        if (1..=max_size).contains(&text.len()) {
            data[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}

const NUMBERS: &str = "0 1 -1 2 255 65536 2147483647 -2147483648 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 0.5 1e39 1e308";
const NAMES: &str = "this _ * $ #0 i8 u8 i64 u64 f32 bool char string entity id flecs IsA ChildOf With \
    Prefab Disabled Exclusive Symmetric Transitive Singleton Sparse DontFragment CanToggle Local";

fn reword(text: &str, dice: &mut Dice) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let how = dice.roll(12);
    let mut pieces: Vec<&[u8]> = match how {
        0..4 => text.as_bytes().split_inclusive(|&byte| byte == b'\n').collect(),
        _ => text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect(),
    };
    let mut places: Vec<_> = (0..pieces.len()).collect();
    places.retain(|&at| how < 4 || is_word(&pieces[at][0]));
    if places.is_empty() {
        return String::new();
    }
    let [a, b] = [(); 2].map(|()| places[dice.roll(places.len())]);
    let is_number = pieces[a][0].is_ascii_digit();
    match how {
        0 => _ = pieces.remove(a),
        1 => pieces.swap(a, b),
        2 => pieces.insert(a, pieces[b]),
        // For a script, this is an update with nearly the same code.
        3 if !text.contains('\0') => return format!("{text}\0{}", reword(text, dice)),
        3 => pieces[a] = pieces[b],
        _ if is_number || how < 6 => {
            let all: Vec<_> = if is_number { NUMBERS } else { NAMES }.split(' ').collect();
            pieces[a] = all[dice.roll(all.len())].as_bytes();
        }
        _ => pieces[a] = pieces[b],
    }
    String::from_utf8_lossy(&pieces.concat()).into_owned()
}

/// A value and all its parts, each before its own parts.
fn parts(whole: &Value) -> Vec<&Value> {
    let mut all = vec![whole];
    for at in 0.. {
        match all.get(at) {
            Some(Value::Array(items)) => all.extend(items),
            Some(Value::Object(fields)) => all.extend(fields.values()),
            Some(_) => {}
            None => break,
        }
    }
    all
}

/// The part at a position in [`parts`].
fn part_mut(whole: &mut Value, position: usize) -> &mut Value {
    let mut open = std::collections::VecDeque::from([whole]);
    for _ in 0..position {
        match open.pop_front() {
            Some(Value::Array(items)) => open.extend(items),
            Some(Value::Object(fields)) => open.extend(fields.values_mut()),
            _ => {}
        }
    }
    open.pop_front().unwrap()
}

fn change(whole: &mut Value, dice: &mut Dice) {
    let all = parts(whole);
    let at = dice.roll(all.len());
    let mut kin = all.clone();
    kin.retain(|part| std::mem::discriminant(*part) == std::mem::discriminant(all[at]));
    let (like, any) = (kin[dice.roll(kin.len())].clone(), all[dice.roll(all.len())].clone());
    let extremes = [
        json!(null),
        json!(0),
        json!(-1),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(1e300),
        json!(""),
    ];
    match (part_mut(whole, at), dice.roll(8)) {
        (part, 0) => *part = any,
        (part, 1) => *part = extremes[dice.roll(extremes.len())].clone(),
        (Value::Bool(truth), _) => *truth ^= true,
        (Value::Number(number), 2..6) => {
            *number = number.as_i64().unwrap_or(0).wrapping_add(dice.roll(5) as i64 - 2).into();
        }
        (Value::Array(items), how @ 2..7) if !items.is_empty() => {
            let [a, b] = [(); 2].map(|()| dice.roll(items.len()));
            match how {
                2 | 3 => _ = items.remove(a),
                4 => items.swap(a, b),
                5 => items.insert(a, items[b].clone()),
                _ => items.extend(like.get(0).cloned()),
            }
        }
        (Value::Object(fields), how @ 2..7) if !fields.is_empty() => {
            let key = fields.keys().nth(dice.roll(fields.len())).unwrap().clone();
            match (how, any, like) {
                (2 | 3, ..) => _ = fields.remove(&key),
                (_, Value::String(new), _) => _ = fields.insert(new, fields[&key].clone()),
                (.., Value::Object(others)) => fields.extend(others),
                _ => {}
            }
        }
        (part, _) => *part = like,
    }
}
