/** @import {Overview, Subject, Table} from './types.js' */

/**
 * @param {Table} table
 * @returns {Subject}
 */
export const ofTable = table => ({
  path: table.table,
  label: table.table,
  tables: [table],
  isGroup: false,
  next: table.status?.next,
});

/**
 * The tables of each keyspace.
 * @param {Overview} overview
 * @returns {Subject[]}
 */
export function groupsOf({groups, tables}) {
  return groups.map(group => {
    const own = tables.filter(table => group.tables.includes(table.table));
    const label = groups.length === 1 ? 'All tables' : `All tables of ${group.keyspace}`;
    return {
      path: group.path,
      label,
      tables: own,
      isGroup: true,
      next: own.every(table => table.status) ? group.next : undefined,
    };
  });
}

/**
 * @param {Overview} overview
 * @param {string} path
 */
export const subjectAt = (overview, path) =>
  [...groupsOf(overview), ...overview.tables.map(ofTable)].find(subject => subject.path === path);

/**
 * Every range of row time that some account of these tables has.
 * @param {Table[]} tables
 */
export const stretchesOf = tables =>
  tables.flatMap(table => table.status?.routes ?? []).flatMap(group => group.timeline);
