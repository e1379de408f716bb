//! Implementing a trait for tuples of every supported length.

/// Calls a macro with a type name and an index for each element, for tuples of up to 12.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $crate::tuples::for_each_tuple!(
            $implement [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11
        );
    };
    ($implement:ident [$($done:tt)*]) => {
        $implement!($($done)*);
    };
    ($implement:ident [$($done:tt)*] $name:ident $at:tt $($rest:tt)*) => {
        $implement!($($done)*);
        $crate::tuples::for_each_tuple!($implement [$($done)* $name $at] $($rest)*);
    };
}

pub(crate) use for_each_tuple;
