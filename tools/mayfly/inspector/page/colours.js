const style = getComputedStyle(document.documentElement);

/** @param {'ground' | 'raised' | 'line' | 'text' | 'dim' | 'accent' | 'changed' | 'good' | 'bad'} name */
export const theme = (name) => style.getPropertyValue(`--${name}`);

const palette = [
  '#5cc8ff',
  '#ffc857',
  '#7ee0b0',
  '#ff8fa3',
  '#b9a0ff',
  '#ff9f5a',
  '#c6e85c',
  '#f08cf0',
  '#4fd6d6',
  '#7f9cff',
  '#d9b38c',
  '#58b368',
];

/** Returns a function that gives each name a stable colour. @param {Record<string, string>} [fixed] */
export function colourAssigner(fixed = {}) {
  const given = new Map(Object.entries(fixed));
  let count = 0;
  return (/** @type {string} */ name) => {
    const colour = given.get(name) ?? palette[count++ % palette.length];
    given.set(name, colour);
    return colour;
  };
}

export const colourOfType = colourAssigner();
export const colourOfPeer = colourAssigner({ server: '#7c8b9b', 'another peer': '#7c8b9b' });
