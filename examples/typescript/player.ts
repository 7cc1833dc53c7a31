// Plays the arena from Node: it runs at the flag, shoots that way, and snatches it. Usage: player.js [URL [NAME]]
import { Client, EntityAdded, interpolate, localComponent, Position, predict, ReceivedEvents } from '@mayfly/client';
import { worldPose, Write, type Entity, type Init, type InputStep, type World } from '@mayfly/client';
import {
  Commands,
  Damaged,
  Flag,
  Input,
  Match,
  Match_Phase,
  Rocket,
  schema,
  Weapon,
} from './generated/arena.mayfly.js';

const Mine = localComponent('Mine');
const phaseOf = (world: World): Match_Phase => world.query(Match).first()?.[1].phase ?? Match_Phase.WAITING;
let isSnatching = false;

async function snatch(world: World, flag: Entity, me: Entity): Promise<void> {
  isSnatching = true;
  const { ok } = await world.ask(Commands.Snatch, flag, { player: { value: me.id } });
  if (ok) console.log('got the flag');
  isSnatching = false;
}

function steer(world: World, me: Entity): Init<Input> {
  const flag = world.query(Flag).first()?.[0];
  const [here, there] = [worldPose(world, me)?.position, flag && worldPose(world, flag)?.position];
  if (phaseOf(world) !== Match_Phase.PLAYING || !flag || !here || !there) return {};
  const [x, z] = [there.x - here.x, there.z - here.z];
  const distance = Math.max(Math.hypot(x, z), 1);
  if (distance < 2 && !isSnatching && !world.hasAuthority(flag, Flag)) void snatch(world, flag, me);
  return { run: { x: x / distance, z: z / distance }, target: there, fire: true, launch: true };
}

// The server's step also knows of walls, cars and guns, and corrects this one there.
function move(step: InputStep, { run, target, launch }: Readonly<Input>, position: Position, weapon: Weapon): void {
  position.x += run.x * 8 * step.dt;
  position.z += run.z * 8 * step.dt;
  weapon.rocketReloadTicks = Math.max(weapon.rocketReloadTicks - 1, 0);
  if (!launch || !target || weapon.rocketReloadTicks !== 0) return;
  weapon.rocketReloadTicks = Math.round(1.5 / step.dt);
  const angle = Math.atan2(target.z - position.z, target.x - position.x);
  const velocity = { x: 20 * Math.cos(angle), z: 20 * Math.sin(angle) };
  step.spawn(Rocket.of({ velocity }), Position.of(position), Mine.of(true));
}

const client = new Client({ url: process.argv[2], schema, joinPayload: process.argv[3] ?? 'typescript' });
interpolate(client, Position, { teleports: { fartherThan: 3 } });
predict(client, { input: Input, state: [Position, Weapon], read: steer, step: move, snapDistance: 3 });

client.addSystem((world, { dt }) => {
  // A client may write only the rockets that it has predicted.
  for (const [, position, { velocity }] of world.query(Write(Position), Rocket)) {
    position.x += velocity.x * dt;
    position.z += velocity.z * dt;
  }
  world.query(EntityAdded, Mine).each(() => console.log('a rocket was taken over'));
  for (const [, hits] of world.query(ReceivedEvents(Damaged)))
    for (const { amount } of hits) console.log(`a hit for ${amount}`);
});

await client.runUntil(() => phaseOf(client.world) === Match_Phase.OVER);
console.log(`state ${client.world.checksum().toString(16)}`);
client.disconnect();
