/* Raiders: the types that the rules and the terminal share. */
#ifndef GAME_H
#define GAME_H

#include <motes.h>

enum { WIDTH = 40, HEIGHT = 16 };

ECS_COMPONENT_DECLARE(Position, { float x, y; });
ECS_COMPONENT_DECLARE(Velocity, { float x, y; });
ECS_COMPONENT_DECLARE(Look, { char glyph; });
ECS_COMPONENT_DECLARE(Raider, { int points; });
ECS_COMPONENT_DECLARE(Cannon, { int reload, wait; });
ECS_COMPONENT_DECLARE(Shot, {});

ECS_RESOURCE_DECLARE(Input, { int move; bool fire; });
ECS_RESOURCE_DECLARE(Score, { int points; bool won; });

/* Registers the types above. */
void register_types(void);

/* With `autopilot`, the cannon plays by itself. */
ECS_MODULE_DECLARE(Rules, { bool autopilot; });
ECS_MODULE_DECLARE(Terminal, {});

#endif
