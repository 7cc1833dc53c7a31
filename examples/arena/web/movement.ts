// The player's step function, as in movement.cpp, and the flight of predicted rockets.
import { Interpolated, Parent, Position, predict, Rotation, Write } from '@mayfly/client';
import type { Client, Init, InputStep, PredictionSystem } from '@mayfly/client';
import { ride } from './car.js';
import { Health, Input, Match_Phase, Rocket, Weapon } from './generated/arena.mayfly.js';
import * as rules from './rules.js';
import { angleOf, atMostOne, lengthOf, minus, scaled, type Point } from './rules.js';
import { followShot, slide } from './walls.js';

type Reload = 'reloadTicks' | 'rocketReloadTicks';

/** Counts a reload down, and starts the next if the player wants to shoot and can. */
function shoots(step: InputStep, wantsTo: boolean, weapon: Weapon, reload: Reload, seconds: number): boolean {
  if (weapon[reload] !== 0) weapon[reload]--;
  if (!wantsTo || weapon[reload] !== 0) return false;
  weapon[reload] = Math.round(seconds / step.dt);
  return true;
}

export function addPrediction(
  client: Client,
  read: () => Init<Input>,
  showShot: (from: Point, to: Point) => void,
): PredictionSystem {
  client.addSystem({
    runsInEngineLoop: true,
    update(world, { dt }) {
      // A client writes only its predicted rockets, which wait where they hit.
      for (const [, position, { velocity, shooter }] of world.query(Write(Position), Rocket)) {
        const owner = world.entityWith(shooter);
        Object.assign(
          position,
          followShot(world, position, scaled(velocity, dt), owner, (player) => world.find(player, Position)),
        );
      }
    },
  });

  return predict(client, {
    input: Input,
    state: [Position, Rotation, Parent, Weapon],
    snapDistance: rules.teleportDistance,
    read,
    step(step, input, position, rotation, seat, weapon) {
      const { world, entity } = step;
      if (rules.phaseOf(world) !== Match_Phase.PLAYING || !world.has(entity, Health)) return;
      if (ride(step, input, position, seat)) return;
      const here = slide(world, position, rules.playerRadius, scaled(atMostOne(input.run), rules.runSpeed * step.dt));
      Object.assign(position, here);

      const aim = input.target ? minus(input.target, here) : { x: 0, z: 0 };
      const hasAim = lengthOf(aim) > 0;
      if (hasAim) {
        weapon.aim.radians = Math.fround(angleOf(aim));
        rotation.value = rules.facing(aim);
      }
      const along = (length: number): Point => scaled(aim, length / lengthOf(aim));
      if (shoots(step, hasAim && input.launch, weapon, 'rocketReloadTicks', rules.rocketReloadTime))
        step.spawn(Rocket.of({ shooter: { value: entity.id }, velocity: along(rules.rocketSpeed) }), Position.of(here));
      if (!shoots(step, hasAim && input.fire, weapon, 'reloadTicks', rules.reloadTime)) return;
      step.once(() => {
        const end = followShot(world, here, along(rules.weaponRange), entity, (player) =>
          world.find(player, Interpolated(Position)),
        );
        showShot(here, end);
      });
    },
  });
}
