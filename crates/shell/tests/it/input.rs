use crate::Console;
use serde_json::json;

const PANEL: &str = r#"
using flecs.script
export mut keys = ""
export mut slid: f32 = 0
export mut clicks = 0
template Dial {
  async { while true { const e = await on.key_down(this); keys = "{keys}[{e.key} {e.ctrl}]" } }
  async { while true { const e = await on.drag(this); slid = slid + e.delta_x } }
  async { while true { await on.click(this); clicks = clicks + 1 } }
}
Dial dial
wall {}
"#;

#[test]
fn keys_go_to_the_focus() {
    let mut console = Console::on(PANEL);
    assert_eq!(console.run("key a")["resolved"], 0);
    let keys = console.run(r#"focus dial; key ctrl++; type "é\n"; blur; key b; eval keys"#);
    assert_eq!(keys, json!({"string": "[+ true][é false][Enter false]"}));
}

#[test]
fn a_click_is_a_press_and_a_release_on_one_entity() {
    let mut console = Console::on(PANEL);
    assert_eq!(console.run("press dial; move_by 3 0; pointer")["pressed"], "dial");
    assert_eq!(console.run("release; drag dial 4 1; eval slid"), json!({"f32": 7}));
    assert_eq!(console.run("press dial; release wall; eval clicks"), json!({"i64": 2}));
}

#[test]
fn bad_input_sends_nothing() {
    let mut console = Console::on(PANEL);
    console.refuses("click dial sideways", "sideways");
    console.refuses("key hyper+a", "hyper");
    console.refuses("key ctrl+", "no key");
    console.refuses("move dial 1", "'y'");
    assert_eq!(console.run("pointer")["event"]["id"], 0);
}
