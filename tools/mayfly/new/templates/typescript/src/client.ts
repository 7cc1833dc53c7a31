// Usage: client.js [URL]
import { fight } from './fight.js';

await fight(process.argv[2], console.log);
