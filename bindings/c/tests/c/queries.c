/* Queries and iterators. */
#include "harness.h"

CASE(terms_match_and_give_fields) {
    uint32_t later = ecs_query({.terms = {ecs_in(Speed)}});
    ecs_entity_t base = new_with_speed(5), heir = ecs_new(), owner = new_with_speed(6), off = new_with_speed(7);
    ecs_add(base, Abstract);
    ecs_is_a(heir, base);
    ecs_add(off, Disabled);
    ecs_set(heir, Position, {1, 0});
    ecs_set(ecs_new(), Position, {2, 0});
    CHECK(count_matches(later) == 2 && COUNT({.terms = {ecs_filter(Speed)}}) == 2);
    CHECK(COUNT({.terms = {ecs_out(Speed)}}) == 1 && COUNT({.terms = {ecs_inout(Speed), ecs_in(Speed)}}) == 1);
    CHECK(COUNT({.terms = {ecs_not(Speed)}}) == 1 && COUNT({.terms = {ecs_in_optional(Speed)}}) == 3);
    CHECK(COUNT({.terms = {ecs_filter(Disabled)}}) == 1 && COUNT({.terms = {ecs_in_optional(Disabled)}}) == 4);
    CHECK(COUNT({.terms = {ecs_filter(Abstract)}}) == 1 && COUNT({.terms = {ecs_in(Speed), ecs_in_optional(Abstract)}}) == 3);
    CHECK(COUNT({.terms = {ecs_in(Speed), {0, EcsIn}, ecs_in(Tag)}}) == 2 && ecs_is_alive(owner));

    ecs_iter_t it = ecs_query_iter(ecs_query(
        {.terms = {ecs_not(Tag), ecs_in_optional(Speed), ecs_filter(Position), ecs_inout_optional(Speed), ecs_inout(Position)}}));
    while (ecs_iter_next(&it)) {
        bool inherits = it.entities[0] == heir;
        Speed *speed = ecs_field(&it, 0);
        CHECK(it.count == 1 && (inherits ? speed->value == 5 : !speed) && !ecs_field(&it, 1));
        CHECK(ecs_field_is_shared(&it, 0) == inherits && !ecs_field_is_shared(&it, 2));
        ((Position *)ecs_field(&it, 2))->y = 3;
    }
    CHECK(ecs_get(heir, Position)->y == 3 && !ecs_iter_next(&it));
}

CASE(all_sixteen_terms_serve) {
    ecs_query_desc_t desc = {0};
    ecs_entity_t entity = ecs_new();
    for (int i = 0; i < 16; i++) {
        desc.terms[i] = (ecs_query_term_t){ecs_component({.size = sizeof i}), EcsIn};
        ecs_set_cid(entity, desc.terms[i].id, &i);
    }
    ecs_is_a(ecs_new(), entity);
    ecs_query_id_t query = ecs_query_init(&desc);
    for (ecs_iter_t it = ecs_query_iter(query); ecs_iter_next(&it);) note("%d", *(int *)ecs_field(&it, 15));
    CHECK_NOTES("15 15");
    ecs_query_fini(query);
    CHECK(ecs_query_init(&desc) == query);
}

CASE(is_a_keeps_the_heirs) {
    ecs_entity_t base = new_with_speed(1), middle = ecs_new(), leaf = ecs_new();
    ecs_is_a(middle, base);
    ecs_is_a(leaf, middle);
    ecs_add(leaf, Tag);
    new_with_speed(2);
    uint32_t heirs = ecs_query({.is_a = base});
    CHECK(count_matches(heirs) == 2 && COUNT({.terms = {ecs_in(Tag)}, .is_a = base}) == 1);
    ecs_add(base, Abstract);
    CHECK(count_matches(heirs) == 2 && COUNT({.terms = {ecs_in_optional(Abstract)}, .is_a = base}) == 2);
    ecs_kill(base);
    CHECK(count_matches(heirs) == 0);
}

CASE(every_field_can_be_indexed) {
    ecs_component_t big = ecs_component({.size = 2000});
    ecs_entity_t base = new_with_speed(4);
    ecs_set_cid(base, big, (char[2000]){[1999] = 8});
    ecs_add(base, Abstract);
    for (int i = 0; i < 300; i++) {
        ecs_entity_t unit = i % 100 == 7 ? new_named("seven") : ecs_new();
        ecs_is_a(unit, base);
        if (i % 50 > 2) ecs_set(unit, ChildOf, {base});
    }
    int rows = 0, named = 0, linked = 0;
    uint32_t query = ecs_query({.terms = {ecs_in(Speed), ecs_in_optional(Name), ecs_in_optional(ChildOf)}});
    for (ecs_iter_t it = ecs_query_iter(query); ecs_iter_next(&it);) {
        Speed *speeds = ecs_field(&it, 0);
        Name *names = ecs_field(&it, 1);
        ChildOf *parents = ecs_field(&it, 2);
        for (uint32_t i = 0; i < it.count; i++, rows++) {
            CHECK(speeds[i].value == 4 && !parents == !ecs_has(it.entities[i], ChildOf));
            named += names && strcmp(names[i].value, "seven") == 0;
            linked += parents && parents[i].target == base;
        }
    }
    CHECK(rows == 300 && named == 3 && linked == 282);
    for (ecs_iter_t it = ecs_query_iter(ecs_query({.terms = {{big, EcsIn}}})); ecs_iter_next(&it); rows -= it.count)
        CHECK(((char *)ecs_field(&it, 0))[it.count * 2000 - 1] == 8);
    CHECK(rows == 0);
}

CASE(iterators_nest_and_outlast_changes) {
    for (int i = 0; i < 6; i++) ecs_add_cid(new_with_speed(i), i % 2 ? ecs_id(Tag) : ecs_id(Position));
    uint32_t speeds = ecs_query({.terms = {ecs_inout(Speed)}}), all = ecs_query({.terms = {ecs_not(Disabled)}});
    int pairs = 0, seen = 0;
    for (ecs_iter_t outer = ecs_query_iter(speeds); ecs_iter_next(&outer);) {
        ecs_iter_t dropped = ecs_query_iter(speeds);
        CHECK(ecs_iter_next(&dropped));
        pairs += outer.count * count_matches(speeds);
    }
    CHECK(pairs == 36);

    /* ecs_new is no structural change, even in a loop that matches the new entities. */
    for (int round = 0, expected = 6; round < 3; round++, expected *= 7, seen = 0) {
        for (ecs_iter_t it = ecs_query_iter(all); ecs_iter_next(&it); count_matches(all))
            for (uint32_t i = 0; i < it.count * 6; i++, seen++) CHECK(ecs_new() && ecs_is_alive(it.entities[i / 6]));
        CHECK(seen == expected * 6);
    }
    while (count_matches(speeds) > 0)
        for (ecs_iter_t it = ecs_query_iter(speeds); ecs_iter_next(&it);) {
            ecs_entity_t first = it.entities[0];
            ecs_kill(first);
            CHECK(!ecs_is_alive(first));
        }
}

/* Random changes, against arrays that say what each entity has. */
CASE(queries_agree_with_a_model) {
    enum { N = 24 };
    ecs_entity_t entities[N];
    int speed[N] = {0}, base[N] = {0}, off[N] = {0}, tag[N] = {0};
    for (int i = 0; i < N; i++) entities[i] = ecs_new();
    uint32_t query = ecs_query({.terms = {ecs_in(Speed), ecs_not(Tag)}}), seed = 1;
    for (int step = 1; step <= 400; step++) {
        seed = seed * 1664525 + 1013904223;
        int i = (seed >> 8) % N, expected = 0, sum = 0;
        switch ((seed >> 20) % 6) {
        case 0: speed[i] = 0, ecs_remove(entities[i], Speed); break;
        case 1: (off[i] ^= 1) ? ecs_add(entities[i], Disabled) : ecs_remove(entities[i], Disabled); break;
        case 2: (tag[i] = step % 4 == 0) ? ecs_add(entities[i], Tag) : ecs_remove(entities[i], Tag); break;
        case 3: if (i > 0) base[i] = 1 + step % i, ecs_is_a(entities[i], entities[base[i] - 1]); break;
        default: speed[i] = step, ecs_set(entities[i], Speed, {step});
        }
        for (int e = 0; e < N; e++) {
            int value = 0, is_out = off[e];
            for (int at = e + 1; at; at = base[at - 1]) value = value ? value : speed[at - 1], is_out |= tag[at - 1];
            expected += is_out ? 0 : value;
        }
        for (ecs_iter_t it = ecs_query_iter(query); ecs_iter_next(&it);)
            for (uint32_t row = 0; row < it.count; row++) sum += ((Speed *)ecs_field(&it, 0))[row].value;
        CHECK(sum == expected);
    }
}
