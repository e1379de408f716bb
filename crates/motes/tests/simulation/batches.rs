//! Operations on several entities at once.

use crate::episode::Episode;
use crate::random::model::Item;
use crate::random::operation::Operation;
use crate::random::run::Run;
use crate::random::schema::*;
use crate::support::Counted;

impl Episode {
    /// Some keys, perhaps repeated or dead. Half the time they are the owners of an id in the world's
    /// order, since neighbouring rows move together.
    fn some_keys(&mut self) -> Vec<Key> {
        let Run { world, script, .. } = &mut self.run;
        if script.model.things.is_empty() {
            return Vec::new();
        }
        if self.random.one_in(2) {
            let mut chooser = script.chooser();
            return (0..self.random.below(8)).map(|_| chooser.key()).collect();
        }
        let owners = world.owners(script.handles.of(self.random.pick(&[MASS, LOAD, TINT])));
        let key_of = |entity| script.handles.0.iter().find(|it| *it.1 == entity).map(|it| *it.0);
        owners.into_iter().skip(self.random.below(3)).filter_map(key_of).collect()
    }

    pub(crate) fn batch(&mut self) -> bool {
        let (mut keys, ty) = (self.some_keys(), self.random.pick(&[MASS, LOAD, TINT, FLAG]));
        let Run { world, script, .. } = &mut self.run;
        let (model, kind) = (&mut script.model, self.random.below(8));
        if kind == 0 {
            keys.retain(|&key| model.is_alive(key));
            keys.truncate(4);
        }
        let (entities, item) = (script.handles.all(keys.iter().copied()), Item::of(ty));
        let number = self.random.below(1000) as i32;
        let (mut numbered, values) = (keys.iter().zip(number..), entities.iter().zip(number..));
        let (name, expected, outcome) = match kind {
            0 => ("despawn_batch", model.despawn(keys.clone()), world.despawn_batch(&entities)),
            1..4 => (
                "remove_batch",
                keys.iter().try_for_each(|&key| model.apply(Operation::Remove(key, item))),
                world.remove_batch(&entities, script.handles.id(item)),
            ),
            _ => (
                "set_batch",
                numbered.try_for_each(|(&key, n)| {
                    let add = Operation::Add(key, item);
                    model.apply(if ty == FLAG { add } else { Operation::Set(key, item, n) })
                }),
                match ty {
                    MASS => world.set_batch(values.map(|(&it, n)| (it, Mass(n)))),
                    LOAD => world.set_batch(values.map(|(&it, n)| (it, Load(Counted::new(n))))),
                    TINT => world.set_batch(values.map(|(&it, n)| (it, Tint(n)))),
                    _ => world.set_batch(values.map(|(&it, _)| (it, Flag))),
                },
            ),
        };
        script.note(format!("{name} of {item:?} on {keys:?}"));
        assert_eq!(outcome.is_ok(), expected.is_ok(), "{outcome:?}");
        true
    }

    pub(crate) fn reorder(&mut self) -> bool {
        let Run { world, script, .. } = &mut self.run;
        let links: Vec<_> = script.model.facts().filter(|it| it.1.first == CHILD_OF).collect();
        if links.is_empty() {
            return false;
        }
        let (child, link, _) = self.random.pick(&links);
        let (parent, of) = (link.target.unwrap(), &script.handles);
        let mut children = script.model.sources(parent, CHILD_OF);
        if self.random.one_in(2) {
            self.random.shuffle(&mut children);
            world.reorder_children(of.of(parent), &of.all(children.iter().copied())).unwrap();
        } else {
            let at = self.random.below(children.len());
            children.retain(|&key| key != child);
            children.insert(at, child);
            world.insert_child(of.of(parent), at, of.of(child)).unwrap();
        }
        script.note(format!("the children of {parent} become {children:?}"));
        for key in children {
            script.model.clock += 1;
            script.model.fact(key, link).unwrap().since = script.model.clock;
        }
        true
    }
}
