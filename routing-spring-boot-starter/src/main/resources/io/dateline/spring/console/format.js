// @ts-nocheck
// Times are in UTC throughout, as they are in the endpoint's own messages.

export const number = value => value.toLocaleString('en');

export const count = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;

export const words = constant => constant.toLowerCase().replaceAll('_', ' ');

export const clock = time => new Date(time).toISOString().slice(11, 19);

export const moment = time => new Date(time).toISOString().slice(0, 19).replace('T', ' ');

/** Without the date, if that is today's. */
export const recent = time => moment(time).replace(moment(Date.now()).slice(0, 11), '');

/** A time of a row, exact, and without the parts that are zero. */
export const rowTime = time => new Date(time).toISOString().replace('T', ' ').replace(/(( 00:00)?:00)?\.000Z$|Z$/, '');

export const millis = value => `${value < 10 ? value.toFixed(1) : number(Math.round(value))} ms`;

/** An ISO 8601 duration, to two units. */
export function duration(text) {
  const [hours, minutes, seconds] = ['H', 'M', 'S'].map(unit => Number(text.match(`([\\d.]+)${unit}`)?.[1] ?? 0));
  if (hours) return `${hours} h ${minutes} min`;
  return minutes ? `${minutes} min ${Math.floor(seconds)} s` : `${Math.ceil(seconds)} s`;
}
