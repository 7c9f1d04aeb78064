// @ts-nocheck
import {grid, h, muted} from './dom.js';
import {count, millis, number, recent, words} from './format.js';

const PERCENTILES = ['p50', 'p90', 'p99', 'max'];
const OUTCOMES = ['MATCHED', 'MISMATCHED', 'UNCONFIRMED', 'FAILED', 'SHED'];

export function shadow({reads, legacy, target, lastFailure}) {
  const outcomes = OUTCOMES.filter(outcome => reads[outcome]);
  if (!outcomes.length) return muted('None yet. Reads are sampled and compared in SHADOW_READ.');
  const cell = (store, times, other, percentile) => h('div.latency',
    h(`span.bar.${store}`, {style: `width: ${55 * times[percentile] / Math.max(times[percentile], other[percentile], 0.001)}%`}),
    millis(times[percentile]));
  return [
    legacy.queries > 0 && grid(['Latency', 'Legacy', 'Target'], PERCENTILES.map(percentile =>
      [percentile, cell('legacy', legacy, target, percentile), cell('target', target, legacy, percentile)])),
    muted(outcomes.map(outcome => `${number(reads[outcome])} ${words(outcome)}`).join(' · ')),
    lastFailure && h('details', h('summary', 'The last failure'), h('small', lastFailure)),
  ];
}

export function mismatches({mismatches, reads}) {
  if (!mismatches.length) return muted(reads.MATCHED ? `None in ${count(reads.MATCHED, 'compared read')}.` : 'No read has been compared.');
  return grid(['Time', 'Target has', 'Key', 'Columns'], mismatches.map(({at, kind, key, partitions, columns}) =>
    [h('time', recent(at)), h('span.word', words(kind)), h('code', key || partitions), columns.join(', ')]));
}
