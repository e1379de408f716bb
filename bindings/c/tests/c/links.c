/* Names, relations and inheritance. */
#include "harness.h"

ECS_RELATION_DECLARE(Follows);
ECS_RELATION_DEFINE(Follows, EcsRelationOneToOne);
ECS_RELATION_DECLARE(Bolted);
ECS_RELATION_DEFINE(Bolted, EcsRelationCascadeDelete);

CASE(names_are_copied_and_need_not_be_unique) {
    char text[] = "orc";
    ecs_entity_t a = new_named(text), b = new_named(text), c = new_named(text), camp = new_named("Position");
    text[0] = 'a';
    const char *kept = ecs_get(a, Name)->value;
    ecs_set(b, ChildOf, {camp});
    ecs_set(b, Name, {ecs_get(b, Name)->value});
    ecs_set(a, ChildOf, {camp});
    CHECK(motes_lookup("orc") == 0 && ecs_get(a, Name)->value == kept);
    CHECK_TEXT(kept, "orc");
    ecs_set(c, Name, {"orc"});
    ecs_remove(b, ChildOf);
    CHECK(motes_lookup("orc") == c && COUNT({.terms = {ecs_in(Name)}}) == 4);
    CHECK_TEXT(ecs_get(b, Name)->value, "orc");
    CHECK_TEXT(ecs_get(camp, Name)->value, "Position");

    shell("mv orc troll");
    CHECK_TEXT(ecs_get(c, Name)->value, "troll");
    ecs_remove(c, Name);
    CHECK(!ecs_has(c, Name) && COUNT({.terms = {ecs_not(Name)}}) == 1);
    ecs_add(c, Name);
    CHECK(ecs_get(c, Name)->value == NULL);
    const char *odd[] = {"", "a.b", "#1", "caf\xe9", "x~1", "~1~"};
    for (int i = 0; i < 6; i++) {
        ecs_set(a, Name, {(char *)odd[i]});
        CHECK_TEXT(ecs_get(a, Name)->value, odd[i]);
    }
}

CASE(relations_have_one_target) {
    ECS_COMPONENT_REGISTER(Follows);
    CHECK(ecs_source(Follows) == ecs_id(Follows) + 1 && ecs_component({.size = 1}) == ecs_id(Follows) + 2);
    ecs_entity_t a = ecs_new(), b = ecs_new(), fan = ecs_new(), other = ecs_new();
    ecs_set(fan, Follows, {.target = a});
    ecs_set(other, Follows, {a});
    ecs_set(a, Follows, {fan});
    ecs_set(fan, Follows, {b});
    Follows *of_fan = ecs_get(fan, Follows), *of_other = ecs_get(other, Follows);
    CHECK(of_fan->target == b && of_other->target == a && ecs_has_cid(a, ecs_source(Follows)));
    ecs_remove(other, Follows);
    CHECK(!ecs_has(other, Follows) && !ecs_has_cid(a, ecs_source(Follows)));
    CHECK(COUNT({.terms = {{ecs_source(Follows), EcsFilter}}}) == 2);
    CHECK(COUNT({.terms = {{ecs_source(Follows), EcsNot}, ecs_not(Follows)}}) == 1);
    ecs_kill(b);
    CHECK(ecs_is_alive(fan) && !ecs_has(fan, Follows) && COUNT({.terms = {ecs_in(Follows)}}) == 1);
}

CASE(deletion_cascades_to_any_depth) {
    ECS_COMPONENT_REGISTER(Bolted);
    ecs_entity_t root = new_named("root"), last = root, child = new_named("child");
    ecs_set(child, ChildOf, {root});
    CHECK(motes_lookup("root.child") == child && COUNT({.terms = {ecs_in(ChildOf)}}) == 1);
    for (int i = 0; i < 300; i++) {
        ecs_entity_t next = ecs_new();
        ecs_set_cid(next, i % 2 ? ecs_id(ChildOf) : ecs_id(Bolted), &last);
        last = next;
    }
    ecs_kill(root);
    CHECK(!ecs_is_alive(child) && !ecs_is_alive(last) && COUNT({.is_a = 0}) == 0);
}

static void note_target(ecs_observer_event_t *event) {
    const ChildOf *link = event->trigger_data;
    note("%d:%s", event->event, link && link->target ? ecs_get(link->target, Name)->value : "-");
}
static void note_name(ecs_observer_event_t *event) {
    const char *name = ((const Name *)event->trigger_data)->value;
    note("%d=%s", event->event, name ? name : "-");
}

CASE(links_and_names_send_events) {
    ecs_entity_t a = new_named("a"), b = new_named("b"), child = ecs_new();
    for (ecs_event_t on = 0; on < 3; on++) {
        ecs_observer({on, {.terms = {ecs_in(ChildOf)}}, note_target, 0});
        ecs_observer({on, {.terms = {ecs_in(Name)}}, note_name, 0});
    }
    ecs_set(child, ChildOf, {a});
    ecs_set(child, ChildOf, {b});
    ecs_remove(child, ChildOf);
    CHECK_NOTES("0:- 2:a 2:b 1:b");
    ecs_set(child, Name, {"c"});
    ecs_remove(child, Name);
    ecs_remove(child, Name);
    ecs_kill(child);
    ecs_kill(a);
    CHECK_NOTES("0=- 2=c 1=c 1=a");
    ecs_observer({EcsOnAdd, {.terms = {{ecs_source(ChildOf), EcsFilter}}}, note_target, 0});
    ecs_set(ecs_new(), ChildOf, {b});
    ecs_set(ecs_new(), ChildOf, {b});
    CHECK_NOTES("0:- 2:b 0:- 0:- 2:b");
}

CASE(instances_share_their_bases) {
    ECS_COMPONENT_REGISTER(Follows);
    ecs_entity_t far = new_with_speed(1), near = new_named("near"), unit = ecs_new(), other = new_with_speed(9);
    ecs_set(far, Position, {1, 1});
    ecs_set(near, Position, {2, 2});
    ecs_set(near, Follows, {other});
    ecs_set(near, ChildOf, {other});
    ecs_set(ecs_new(), ChildOf, {near});
    ecs_add(near, Tag);
    ecs_add(near, Disabled);
    ecs_is_a(near, far);
    ecs_add(near, Abstract);
    ecs_is_a(unit, near);
    CHECK(ecs_is(unit, unit) && ecs_is(unit, near) && ecs_is(unit, far) && !ecs_is(far, unit));
    CHECK(ecs_get(unit, Speed) == ecs_get(far, Speed) && ecs_try_get(unit, Position)->x == 2 && ecs_has(unit, Tag));
    CHECK(!ecs_has(unit, Abstract) && !ecs_has(unit, Disabled) && !ecs_has(unit, Name) && !ecs_has(unit, ChildOf));
    CHECK(!ecs_has(unit, Follows) && !ecs_has_cid(unit, ecs_source(ChildOf)));

    ecs_set(near, Position, {3, 3});
    ecs_add(unit, Speed);
    CHECK(ecs_get(unit, Speed)->value == 0 && ecs_get(unit, Position)->x == 3);
    ecs_set(unit, Position, {4, 4});
    ecs_remove(unit, Speed);
    CHECK(ecs_get(unit, Speed)->value == 1 && ecs_get(near, Position)->x == 3);
    ecs_is_a(unit, other);
    CHECK(!ecs_is(unit, near) && ecs_get(unit, Speed)->value == 9);
    ecs_kill(other);
    CHECK(ecs_is_alive(unit) && !ecs_has(unit, Speed) && !ecs_is(unit, other) && !ecs_is(near, far));
}
