use crate::{ok, refused, scene, send};
use motes_core::{On, World};
use motes_remote::{Limits, import};
use serde_json::json;

#[test]
fn any_name_survives_a_url() {
    let world = &mut scene();
    let names = [
        ("a%5C%2Fb", "a/b"),
        ("v1.2", "v1.2"),
        ("x+y%2B", "x y+"),
        ("%5C%237", "#7"),
        ("%C3%A9", "é"),
    ];
    for (spelled, name) in names {
        let id = ok(world, &format!("PUT /entity/port/{spelled}"))["id"].clone();
        let wanted = json!({"parent": "port", "name": name});
        assert_eq!(ok(world, &format!("GET /entity/port/{spelled}")), wanted);
        assert_eq!(ok(world, &format!("GET /entity/%23{}", id.as_str().unwrap())), wanted);
    }
}

#[test]
fn an_assignment_is_a_patch_that_observers_see() {
    let world = &mut scene();
    let (position, docked) = (world.lookup("Position").unwrap(), world.lookup("Docked").unwrap());
    let dock = move |event: &mut motes_core::Event<'_>| {
        let entity = event.entity();
        event.commands().add(entity, docked);
    };
    world.observer(On::Set, position).run(dock).unwrap();
    ok(world, r#"PUT /component/tern?component=Position&value={"x":"7","z":1}"#);
    assert_eq!(ok(world, "GET /component/tern?component=Position"), json!({"x": 7, "y": 40}));
    assert_eq!(ok(world, "GET /entity/tern")["tags"], json!(["Docked"]));
}

#[test]
fn a_refused_request_changes_nothing() {
    let world = &mut scene();
    let before = ok(world, "GET /world");
    let name = "component=(Identifier,Name)&value";
    let wrong = [
        (r#"PUT /component/port/pier+1?component=Position&value={"x":1,"y":null}"#, 400, "f32"),
        ("PUT /component/tern?component=Docked&value={}", 400, "Docked"),
        ("PUT /component/tern?component=%230", 400, "not an id"),
        ("PUT /component/tern?component=(Escorts,*)", 400, ""),
        ("PUT /component/port?component=(ChildOf,port.pier+1)", 400, "port"),
        (&format!(r#"PUT /component/tern?{name}={{"value":"heron"}}"#), 400, "taken"),
        (&format!(r#"PUT /component/Position/x?{name}={{"value":"z"}}"#), 400, "part of a type"),
        (r#"PUT /component/Position/x?component=member&value={"type":"f64"}"#, 400, "describes"),
        ("PUT /component/tern?component=Position&value=%FF", 400, "utf-8"),
        ("DELETE /component/Position?component=Component", 400, "describes a type"),
        ("DELETE /entity/Position/x", 400, "part of a type"),
        ("DELETE /entity/flecs", 400, "built in"),
        ("PUT /entity/new//child", 400, "empty name"),
        ("PUT /toggle/tern?component=Position&enable=false", 400, "CanToggle"),
        ("GET /component/tern?component=Mass", 404, "has no Mass"),
        ("GET /entity/%230", 404, "no entity"),
        ("POST /entity/tern", 404, "no route"),
    ];
    for (request, status, cause) in wrong {
        refused(world, request, status, cause);
    }
    assert_eq!(ok(world, "GET /world"), before);
}

#[test]
fn a_panic_in_the_game_becomes_a_reply() {
    let world = &mut scene();
    let docked = world.lookup("Docked").unwrap();
    world.observer(On::Add, docked).run(|_| panic!("no berth")).unwrap();
    refused(world, "PUT /component/tern?component=Docked", 500, "no berth");
    assert_eq!(ok(world, "GET /entity/tern")["name"], "tern");
}

#[test]
fn large_replies_are_refused_with_advice() {
    let (world, mut limits) = (&mut scene(), Limits::default());
    (limits.reply_bytes, limits.world_entities) = (500, 10);
    import(world, limits).unwrap();
    refused(world, "GET /world", 400, "/query");
    refused(world, "GET /query?expr=Component", 400, "`limit`");
    refused(world, "GET /tables", 400, "500 bytes");
    assert!(ok(world, "GET /query?expr=Component&limit=1")["results"][0]["name"].is_string());
}

/// Requests are glued together from pieces of real ones, and cut anywhere.
#[test]
fn no_request_panics() {
    let routes = "entity component toggle query type_info script call shell/session stats/pipeline";
    let paths = "tern Position Position/x Freighter scene.flecs flecs/core/World %23 %231 * \\ ..";
    let params = r#"component=Position component=(IsA,tern) component=(ChildOf,tern) component=*
        component=Prefab component=(*,*) component=Local value={"x":[ value={"x":1e999} refs=* 
        expr=$this(_),!{Position},{(Escorts,$a)}||$a~="\ expr=?Mass(up),$x==tern vars=this:tern 
        limit=99999999999999999999 offset=18446744073709551615 table=true query_info=true code=a{b:"#;
    let [routes, paths, params] =
        [routes, paths, params].map(|it| Vec::from_iter(it.split_whitespace()));
    let (mut seed, mut world) = (1u64, World::new());
    let mut below = |count: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % count
    };
    let mut accepted = 0;
    for round in 0..4000 {
        if round % 500 == 0 {
            world = scene();
        }
        let (method, route) = (["GET", "PUT", "DELETE"][below(3)], routes[below(routes.len())]);
        let path = if route == "query" { "" } else { paths[below(paths.len())] };
        let [a, b, c] = [(); 3].map(|()| params[below(params.len())]);
        let mut request = format!("{method} /{route}/{path}?{a}&{b}&{c}");
        request.truncate(request.len() - below(2) * below(a.len()));
        let (status, json) = send(&mut world, &request, "");
        assert!([200, 400, 404].contains(&status), "{request}: {json}");
        accepted += usize::from(status == 200);
    }
    assert!(accepted > 200, "{accepted}");
}
