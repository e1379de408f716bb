// EnTT's side of each workload. Every timed loop is here, so that no call crosses languages per entity.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <entt/entity/registry.hpp>
#include <utility>
#include <vector>

namespace {

// The default handle has room for only a million entities.
enum class Id : std::uint64_t {};
using Registry = entt::basic_registry<Id>;

// By `Component::INDEX`, as in data.rs.
constexpr int COMPONENTS = 32;
constexpr int floats_of(int index) { return index < 3 ? 3 : index == 4 || index >= 20 ? 0 : 4; }

template <int Index, int Floats = floats_of(Index)> struct Component { float at[Floats]; };
template <int Index> struct Component<Index, 0> {};

using Pos = Component<0>;
using Vel = Component<1>;
template <int N> using Data = Component<5 + N>;
using Life = Data<6>;
using Tag = Component<20>;

template <int Index = 0> void with_component(int index, auto &&visit) {
    if constexpr (Index < COMPONENTS) {
        index == Index ? visit(Component<Index>{}) : with_component<Index + 1>(index, visit);
    }
}

struct World {
    Registry registry;
    std::uint64_t events = 0;
    int grouped_tag = -1;
    std::vector<std::pair<Id, Life>> found;

    void count_event() { events++; }
};

enum class Work { Light, Heavy };

constexpr auto light = [](Pos &p, const Vel &v) {
    for (int i = 0; i < 3; i++) p.at[i] += v.at[i];
};

constexpr auto heavy = [](Pos &p, const Vel &v) {
    float x = p.at[0], y = p.at[1], z = p.at[2];
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        const float k = 1.0f / std::sqrt(x * x + y * y + z * z + 1.0f);
        x += v.at[0] * k, y += v.at[1] * k, z += v.at[2] * k;
    }
    p.at[0] = x, p.at[1] = y, p.at[2] = z;
};

// A group that owns two storages keeps its rows at their fronts, so they can be walked page by page.
template <class W, class R> void by_pages(Registry &registry, std::size_t size, int part, int parts, auto kernel) {
    constexpr std::size_t page_size = entt::component_traits<W, Id>::page_size;
    const auto written = registry.storage<W>().raw();
    const auto read = registry.storage<R>().raw();
    for (std::size_t page = part; page * page_size < size; page += parts) {
        W *__restrict w = written[page];
        const R *__restrict r = read[page];
        const std::size_t rows = std::min(page_size, size - page * page_size);
        for (std::size_t row = 0; row < rows; row++) kernel(w[row], r[row]);
    }
}

Id spawn(Registry &registry, const auto &...values) {
    const Id id = registry.create();
    (registry.emplace<std::decay_t<decltype(values)>>(id, values), ...);
    return id;
}

template <class... C> void spawn_each(Registry &registry, std::size_t count, const Pos *p, const Vel *v, Id *ids, const C &...more) {
    auto storages = std::forward_as_tuple(registry.storage<Pos>(), registry.storage<Vel>(), registry.storage<C>()...);
    for (std::size_t i = 0; i < count; i++) {
        const Id id = registry.create();
        std::apply([&](auto &ps, auto &vs, auto &...others) {
            ps.emplace(id, p[i]), vs.emplace(id, v[i]), (others.emplace(id, more), ...);
        }, storages);
        if (ids) ids[i] = id;
    }
}

std::uint64_t peek(const Pos &p) {
    std::uint32_t bits;
    std::memcpy(&bits, p.at, sizeof bits);
    return bits;
}

// The game of game.rs.

void spawn_unit(Registry &registry, const Life &life) {
    const auto number = static_cast<std::size_t>(life.at[2]);
    const Pos p{float(number % 1000), float(number % 7), 1.0f};
    const Vel v{1.0f, float(number % 3), 0.5f};
    const auto with = [&]<int... N>() { spawn(registry, life, p, v, Data<N>{}...); };
    switch (static_cast<int>(life.at[1])) {
    case 0: return with.operator()<0, 1>();
    case 1: return with.operator()<0, 2, 3>();
    case 2: return with.operator()<1, 2, 4, 5>();
    default: return with.operator()<0, 1, 2, 3, 4, 5>();
    }
}

template <int W, int R, class... Tags> void rule(Registry &registry) {
    registry.view<Data<W>, const Data<R>, Tags...>().each([](Data<W> &w, const Data<R> &r) {
        const Data<R> read = r;
        for (int i = 0; i < 4; i++) w.at[i] = w.at[i] * 0.5f + read.at[i] * 0.25f + 1.0f;
    });
}

void find_aged(World &world, float age) {
    world.found.clear();
    world.registry.view<const Life>().each([&](Id id, const Life &life) {
        if (life.at[0] == age) world.found.emplace_back(id, life);
    });
}

} // namespace

extern "C" {

World *entt_new() { return new World; }
void entt_drop(World *world) { delete world; }

void entt_spawn2(World *world, std::size_t count, const Pos *p, const Vel *v, Id *ids) {
    spawn_each(world->registry, count, p, v, ids);
}

void entt_spawn4(World *world, std::size_t count, const Pos *p, const Vel *v, const Data<0> *a, const Data<1> *b, Id *ids) {
    spawn_each(world->registry, count, p, v, ids, *a, *b);
}

void entt_spawn_batch(World *world, std::size_t count, const Pos *p, const Vel *v) {
    std::vector<Id> ids(count);
    world->registry.create(ids.begin(), ids.end());
    world->registry.insert<Pos>(ids.begin(), ids.end(), p);
    world->registry.insert<Vel>(ids.begin(), ids.end(), v);
}

void entt_despawn(World *world, std::size_t count, const Id *ids) {
    for (std::size_t i = 0; i < count; i++) world->registry.destroy(ids[i]);
}

void entt_add(World *world, int component, std::size_t count, const Id *ids, const void *bytes) {
    with_component(component, [&]<class C>(C value) {
        auto &storage = world->registry.storage<C>();
        if constexpr (std::is_empty_v<C>) {
            for (std::size_t i = 0; i < count; i++) if (!storage.contains(ids[i])) storage.emplace(ids[i]);
        } else {
            std::memcpy(&value, bytes, sizeof value);
            for (std::size_t i = 0; i < count; i++) {
                if (storage.contains(ids[i])) storage.patch(ids[i], [&](C &old) { old = value; });
                else storage.emplace(ids[i], value);
            }
        }
    });
}

void entt_remove(World *world, int component, std::size_t count, const Id *ids) {
    with_component(component, [&]<class C>(C) { world->registry.storage<C>().remove(ids, ids + count); });
}

bool entt_get(World *world, int component, Id id, void *into) {
    bool has = false;
    with_component(component, [&]<class C>(C) {
        const auto &storage = world->registry.storage<C>();
        has = storage.contains(id);
        if constexpr (!std::is_empty_v<C>) if (has) std::memcpy(into, &storage.get(id), sizeof(C));
    });
    return has;
}

const Id *entt_holders(World *world, int component, std::size_t *count) {
    const Id *ids = nullptr;
    with_component(component, [&]<class C>(C) {
        const auto &storage = world->registry.storage<C>();
        ids = storage.data(), *count = storage.size();
    });
    return ids;
}

std::uint64_t entt_read(World *world, std::size_t count, const Id *ids, bool singly) {
    std::uint64_t sum = 0;
    const auto &storage = world->registry.storage<Pos>();
    if (singly) for (std::size_t i = 0; i < count; i++) sum += peek(world->registry.get<Pos>(ids[i]));
    else for (std::size_t i = 0; i < count; i++) sum += peek(storage.get(ids[i]));
    return sum;
}

void entt_write(World *world, std::size_t count, const Id *ids, const Pos *from, bool singly) {
    const Pos value = *from;
    auto &storage = world->registry.storage<Pos>();
    if (singly) for (std::size_t i = 0; i < count; i++) world->registry.get<Pos>(ids[i]) = value;
    else for (std::size_t i = 0; i < count; i++) storage.get(ids[i]) = value;
}

void entt_group(World *world) { world->registry.group<Pos, Vel>(); }

// One of `parts` shares of the work. Several threads may each run one.
void entt_iterate(World *world, Work work, int part, int parts) {
    const std::size_t size = world->registry.group<Pos, Vel>().size();
    if (work == Work::Light) by_pages<Pos, Vel>(world->registry, size, part, parts, light);
    else by_pages<Pos, Vel>(world->registry, size, part, parts, heavy);
}

// Only one group can own a storage, so only the first tag to ask gets one. Returns whether this is it.
bool entt_group_with(World *world, int tag) {
    if (world->registry.owned<Pos>()) return tag == world->grouped_tag;
    world->grouped_tag = tag;
    with_component(tag, [&]<class T>(T) {
        if constexpr (std::is_empty_v<T>) world->registry.group<Pos, Vel>(entt::get<T>);
    });
    return true;
}

void entt_iterate_with(World *world, int tag, bool is_grouped) {
    with_component(tag, [&]<class T>(T) {
        if constexpr (std::is_empty_v<T>) {
            Registry &registry = world->registry;
            if (is_grouped) by_pages<Pos, Vel>(registry, registry.group<Pos, Vel>(entt::get<T>).size(), 0, 1, light);
            else registry.view<Pos, const Vel, T>().each(light);
        }
    });
}

void entt_observe(World *world, int component, bool updates_too) {
    with_component(component, [&]<class C>(C) {
        world->registry.on_construct<C>().template connect<&World::count_event>(*world);
        if (updates_too) world->registry.on_update<C>().template connect<&World::count_event>(*world);
    });
}

std::uint64_t entt_take_events(World *world) { return std::exchange(world->events, 0); }

void entt_spawn_unit(World *world, const Life *life) { spawn_unit(world->registry, *life); }

void entt_frame(World *world) {
    Registry &r = world->registry;
    entt_iterate(world, Work::Light, 0, 1);
    rule<0, 6>(r), rule<1, 6>(r), rule<2, 6>(r), rule<3, 6>(r), rule<4, 6>(r), rule<5, 6>(r);
    rule<0, 1>(r), rule<1, 2>(r), rule<2, 3>(r), rule<3, 0>(r), rule<4, 5>(r), rule<5, 1>(r);
    rule<2, 0>(r), rule<1, 4>(r), rule<4, 2>(r), rule<3, 2>(r), rule<5, 0>(r), rule<0, 3>(r);
    rule<0, 6, Tag>(r), rule<1, 6, Tag>(r), rule<2, 6, Tag>(r), rule<1, 0, Tag>(r);
    rule<3, 2, Tag>(r), rule<5, 4, Tag>(r), rule<4, 1, Tag>(r), rule<0, 2, Tag>(r);
    r.view<Life>().each([](Life &life) { life.at[0] += 1.0f; });
    find_aged(*world, 50.0f);
    for (const auto &[id, life] : world->found) r.emplace<Tag>(id);
    find_aged(*world, 100.0f);
    for (const auto &[id, life] : world->found) {
        r.destroy(id);
        spawn_unit(r, {0.0f, life.at[1], life.at[2], 0.0f});
    }
}
}
