import { fight } from './fight.js';

const print = (line: string): void => document.querySelector('#story')?.append(`${line}\n`);
fight(undefined, print).catch((error: Error) => print(error.message));
