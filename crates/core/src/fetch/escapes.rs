//! No borrow escapes a query or a system. Each misuse must fail to compile, and has a twin that
//! differs only in the misuse and must run.

/// Documents a module with both twins, each in a world that has one `ship` with a `Hull`.
macro_rules! twins {
    ($($name:ident { setup: $setup:literal, good: $good:literal, bad: $bad:literal, })*) => {$(
        #[doc = example!("", $setup, $good)]
        #[doc = example!("compile_fail", $setup, $bad)]
        mod $name {}
    )*};
}

macro_rules! example {
    ($mode:literal, $setup:literal, $code:literal) => {
        concat!(
            "```",
            $mode,
            "\nuse motes_core::*;\n",
            "#[derive(Component)] struct Hull(i32);\n",
            "let mut world = World::new();\n",
            "let ship = world.spawn(Hull(1))?;\n",
            $setup,
            $code,
            "\nOk::<(), Error>(())\n```"
        )
    };
}

twins! {
    a_loops_row_is_not_static {
        setup: "",
        good: "world.each(|hull: &mut Hull| hull.0 += 1)?;",
        bad: "world.each(|hull: &'static mut Hull| hull.0 += 1)?;",
    }
    a_systems_row_is_not_static {
        setup: "",
        good: r#"world.system("S").each(|hull: &mut Hull| hull.0 += 1)?;"#,
        bad: r#"world.system("S").each(|hull: &'static mut Hull| hull.0 += 1)?;"#,
    }
    a_singleton_is_not_static {
        setup: "",
        good: r#"world.system("S").run(|hull: &mut Hull| hull.0 += 1)?;"#,
        bad: r#"world.system("S").run(|hull: &'static mut Hull| hull.0 += 1)?;"#,
    }
    a_member_of_derived_fields_is_not_static {
        setup: "",
        good: "#[derive(Fields)] struct Ship<'a> { hull: &'a mut Hull }",
        bad: "#[derive(Fields)] struct Ship { hull: &'static mut Hull }",
    }
    a_member_of_derived_fields_lasts_no_longer_than_the_others {
        setup: "",
        good: "#[derive(Fields)] struct Ship<'a>(&'a Hull, Option<Up<&'a Hull>>);",
        bad: "#[derive(Fields)] struct Ship<'a>(&'a Hull, Option<Up<&'static Hull>>);",
    }
    the_target_of_a_pair_is_no_wildcard {
        setup: "struct Any; fn operand() -> Operand { builtin::ANY.into() }",
        good: r#"impl Variable for Any { const NAME: &str = "any"; }"#,
        bad: "impl PairTarget for Any { fn operand() -> Operand { operand() } }",
    }
    a_loop_cannot_keep_a_row {
        setup: "let mut kept = Vec::new();",
        good: "world.each(|hull: &mut Hull| kept.push(hull.0))?;",
        bad: "world.each(|hull: &mut Hull| kept.push(hull))?;",
    }
    a_system_cannot_keep_a_row {
        setup: "let mut kept = Vec::new();",
        good: r#"world.system("S").each(move |hull: &Hull| kept.push(hull.0))?;"#,
        bad: r#"world.system("S").each(move |hull: &Hull| kept.push(hull))?;"#,
    }
    a_batch_cannot_be_kept {
        setup: "let (mut query, mut kept) = (world.query::<&mut Hull>().build()?, Vec::new());",
        good: "query.rows_mut(&mut world)?.each_batch(|hulls| kept.push(hulls.len()));",
        bad: "query.rows_mut(&mut world)?.each_batch(|hulls| kept.push(hulls));",
    }
    a_singleton_cannot_be_kept {
        setup: "let mut kept = Vec::new();",
        good: r#"world.system("S").run(move |hull: &Hull| kept.push(hull.0))?;"#,
        bad: r#"world.system("S").run(move |hull: &Hull| kept.push(hull))?;"#,
    }
    rows_cannot_be_kept {
        setup: "let mut kept = Vec::new();",
        good: r#"world.system("S").run(move |rows: Rows<&Hull>| kept.push(rows.len()))?;"#,
        bad: r#"world.system("S").run(move |rows: Rows<&Hull>| kept.push(rows))?;"#,
    }
    commands_cannot_be_kept {
        setup: "let mut kept = Vec::new();",
        good: r#"world.system("S").run(move |mut queue: Commands| kept.push(queue.spawn(())))?;"#,
        bad: r#"world.system("S").run(move |mut queue: Commands| kept.push(queue))?;"#,
    }
    the_world_cannot_change_while_rows_live {
        setup: "let mut query = world.query::<&Hull>().build()?;
                let rows = query.rows(&world)?;",
        good: "assert!(world.is_alive(ship)); assert_eq!(rows.len(), 1);",
        bad: "world.despawn(ship)?; assert_eq!(rows.len(), 1);",
    }
    the_world_cannot_be_read_while_rows_write {
        setup: "let mut query = world.query::<&mut Hull>().build()?;
                let mut rows = query.rows_mut(&mut world)?;",
        good: "rows.each(|hull| hull.0 += 1);",
        bad: "rows.each(|hull| hull.0 += world.get::<Hull>(ship).unwrap().0);",
    }
    get_mut_lends_one_result_at_a_time {
        setup: "let mut query = world.query::<&mut Hull>().build()?;
                let mut rows = query.rows_mut(&mut world)?;
                let first = rows.get_mut(ship).unwrap();",
        good: "first.0 += 1;",
        bad: "first.0 += rows.get_mut(ship).unwrap().0;",
    }
    what_was_fetched_does_not_outlast_a_change {
        setup: "let hull = world.fetch::<&mut Hull>(ship)?;",
        good: "hull.0 += 1; world.despawn(ship)?;",
        bad: "world.despawn(ship)?; hull.0 += 1;",
    }
    writing_needs_the_world_exclusively {
        setup: "let mut query = world.query::<&mut Hull>().build()?;",
        good: "query.rows_mut(&mut world)?;",
        bad: "query.rows(&world)?;",
    }
    a_parallel_system_cannot_write_a_singleton {
        setup: "",
        good: r#"world.system("S").par_each(|_: Entity, _: &Hull| {})?;"#,
        bad: r#"world.system("S").par_each(|_: Entity, _: &mut Hull| {})?;"#,
    }
    a_parallel_system_cannot_change_a_capture {
        setup: "let mut total = 0;",
        good: r#"world.system("S").each(move |hull: &Hull| total += hull.0)?;"#,
        bad: r#"world.system("S").par_each(move |hull: &Hull| total += hull.0)?;"#,
    }
}
