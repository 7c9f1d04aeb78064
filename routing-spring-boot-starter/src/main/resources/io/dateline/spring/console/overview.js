// The first page: each keyspace's next step, its tables and its jobs.
import {tableTroubles} from './alerts.js';
import {chip, grid, h} from './dom.js';
import {jobsOn} from './joblist.js';
import {jobCards} from './jobs.js';
import {NEXT_TITLES, nextStep} from './next.js';
import {PHASES, phaseChip} from './phases.js';
import {groupsOf, stretchesOf} from './subjects.js';

/** @import {Overview, Table} from './types.js' */

/** @param {Overview} overview */
export function overviewPage(overview) {
  return groupsOf(overview).map(group => {
    const jobs = jobsOn(group.tables);
    return [
      h('section.full', h('div.heading', h('h2', group.label)), nextStep(group, jobs, overview.stores)),
      h(
        'section.half.tables',
        h('div.heading', h('h2', 'Tables')),
        grid(['Table', 'Rows are in', 'Next step'], group.tables.map(row)),
      ),
      h('section.half.jobs', h('div.heading', h('h2', 'Jobs')), jobCards(jobs, group, overview.writable)),
    ];
  });
}

/** @param {Table} table */
function row(table) {
  const stretches = stretchesOf([table]);
  return [
    h('a', {href: `#${new URLSearchParams({table: table.table})}`}, table.table),
    h(
      'div.buttons',
      PHASES.filter(phase => stretches.some(stretch => stretch.phase === phase)).map(phaseChip),
      stretches.some(stretch => stretch.movingTo) && chip('busy', 'moving'),
    ),
    [
      table.status ? NEXT_TITLES[table.status.next.action] : 'Unknown',
      ' ',
      tableTroubles([table]).some(({tone}) => tone === 'bad') && chip('bad', 'needs attention'),
    ],
  ];
}
