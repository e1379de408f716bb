// The headers' macros, from C++.
#include <motes.h>

ECS_COMPONENT(Position, { float x, y; });
ECS_COMPONENT(Tag, {});
ECS_RELATION_DECLARE(Follows);
ECS_RELATION_DEFINE(Follows, 0);
ECS_RESOURCE(Wind, { float x; });
ECS_MODULE_DECLARE(Weather, { float wind; });
ECS_MODULE_DEFINE(Weather);

static void Blow(ecs_iter_t *it) {
    static_cast<Position *>(ecs_field(it, 0))->x += ecs_get_resource_read(Wind)->x;
}

void Weather_import(const Weather_props_t *props) {
    ECS_RESOURCE_REGISTER(Wind);
    ecs_set_resource(Wind, {props->wind});
    ecs_system({"Blow", {{ecs_inout(Position), ecs_filter(Tag)}, 0}, Blow, EcsOnUpdate, {}, false});
}

int main() {
    ecs_with_features({false, 0});
    ECS_COMPONENT_REGISTER(Position);
    ECS_COMPONENT_REGISTER(Tag);
    ECS_COMPONENT_REGISTER(Follows);
    ECS_MODULE_IMPORT(world, Weather, {2});
    ecs_entity_t leaf = ecs_new();
    ecs_set(leaf, Position, {.x = 1, .y = 2});
    ecs_add(leaf, Tag);
    ecs_progress();
    bool is_right = ecs_get(leaf, Position)->x == 3 && !ecs_get(leaf, Tag) && !ecs_has(leaf, ChildOf);
    ecs_fini();
    return !is_right;
}
