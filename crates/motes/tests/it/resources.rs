use motes::ResourceFolder;
use motes::prelude::*;
use motes::shell::SessionOptions;
use std::path::PathBuf;

#[test]
fn two_worlds_share_a_folder_and_each_removes_its_own_files() {
    let home = tempfile::tempdir().unwrap();
    let [(first, ours), (second, theirs)] = ["ours", "theirs"].map(|text| {
        let mut world = World::new();
        world.set_resource_storage(ResourceFolder::new(home.path().join("a/b")));
        let session = world.open_session(&SessionOptions::default()).unwrap();
        world.add_resource(session, "text/plain", text.as_bytes()).unwrap();
        let file = PathBuf::from(world.resource_location(session, "1").unwrap());
        assert!(text != "ours" || file == home.path().join(format!("a/b/{}/1", session.index())));
        (world, file)
    });
    assert_eq!(std::fs::read(&ours).unwrap(), b"ours");
    drop(second);
    assert!(ours.exists() && !theirs.parent().unwrap().exists());
    drop(first);
    assert_eq!(std::fs::read_dir(&home).unwrap().count(), 0);
}
