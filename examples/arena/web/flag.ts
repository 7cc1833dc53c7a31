// Snatching the flag, and what its carrier's client must do, as in flag_system.cpp.
import {
  Authoritative,
  AuthorityChanges,
  CommandRequests,
  Interpolated,
  Parent,
  Position,
  With,
  Write,
} from '@mayfly/client';
import type { Frame, System, World } from '@mayfly/client';
import { Commands, Flag, Health, Match_Phase, Player, Steering } from './generated/arena.mayfly.js';
import { distance, gripTime, isStanding, phaseOf, reach } from './rules.js';

const betweenSnatches = 0.1;

export class FlagSystem implements System {
  readonly runsInEngineLoop = true;
  #safeUntil = 0;
  #nextSnatch = 0;

  update(world: World, { time }: Frame): void {
    if (phaseOf(world) !== Match_Phase.PLAYING) return;
    if (world.query(AuthorityChanges(Flag)).count() !== 0) this.#safeUntil = time + gripTime;
    this.#carry(world);
    this.#answer(world, time);
    if (time >= this.#nextSnatch) this.#snatch(world, time);
  }

  #carry(world: World): void {
    for (const [, flag, link] of world.query(Write(Flag), Write(Parent))) {
      if (!isStanding(world, world.entityWith(flag.carrier))) [flag.carrier.value, this.#safeUntil] = [0n, 0];
      link.entity.value = flag.carrier.value;
    }
  }

  #answer(world: World, time: number): void {
    for (const [, snatches, flag, position] of world.query(CommandRequests(Commands.Snatch), Write(Flag), Position)) {
      for (const snatch of snatches) {
        const player = world.entityWith(snatch.payload.player);
        if (!isStanding(world, player) || world.get(player, Player).name !== snatch.caller.name) {
          snatch.fail('you are not that player, or you are down');
        } else if (distance(world.get(player, Position), position) > reach || time < this.#safeUntil) {
          snatch.fail('you missed');
        } else {
          [flag.carrier.value, this.#safeUntil] = [player.id, time + gripTime];
          snatch.respond();
        }
      }
    }
  }

  #snatch(world: World, time: number): void {
    for (const [me, hand] of world.query(Interpolated(Position), Authoritative(Steering), With(Health))) {
      for (const [entity, flag, position] of world.query(Flag, Interpolated(Position))) {
        if (flag.carrier.value === me.id || distance(hand, position) > reach) continue;
        world.request(Commands.Snatch, entity, { player: { value: me.id } });
        this.#nextSnatch = time + betweenSnatches;
      }
    }
  }
}
