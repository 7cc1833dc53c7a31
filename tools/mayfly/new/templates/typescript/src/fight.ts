import { Changed, Client, ComponentAdded, ReceivedEvents } from '@mayfly/client';
import { Died, Health, HealthCommands, schema } from './generated/game.mayfly.js';

/** Attacks the monster until it dies. */
export async function fight(url: string | undefined, print: (line: string) => void): Promise<void> {
  const client = new Client({ url, schema });
  client.addSystem((world) => {
    if (world.query(ReceivedEvents(Died)).first()) {
      print('it dies');
      return client.disconnect();
    }
    for (const [monster, , health] of world.query(ComponentAdded(Health), Health)) {
      print(`a monster appears with ${health.current} health`);
      world.request(HealthCommands.Attack, monster, { damage: 40 });
    }
    for (const [monster, health] of world.query(Changed(Health))) {
      print(`it has ${health.current} left`);
      world.request(HealthCommands.Attack, monster, { damage: 40 });
    }
  });
  await client.run();
}
